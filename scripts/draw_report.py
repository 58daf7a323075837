"""Draws docs/images/report.png. Needs the package, playwright and chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import shapejit

IMAGE = Path(__file__).parents[1] / "docs/images/report.png"
LEFT_OUT = """
#confusion, #calibration, #rejection, #channels, #errors figure:nth-child(n + 3), #patterns > p,
footer, .patterns ~ .patterns { display: none }
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        log, report = Path(folder, "log.csv"), Path(folder, "report.html")
        generate = ["generate", "--log", "--length", "32", "--channels", "2", "--count", "300"]
        subprocess.run([sys.executable, "-m", "shapejit", *generate, "-o", log], check=True)
        X, y = shapejit.load_dataset(log, layout="long", window=64, step=16)
        model = shapejit.PooledShapeletClassifier(random_state=0).fit(X[:120], y[:120])
        model.report(X[130:], y[130:], report)
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1000, "height": 600})
        page.goto(report.as_uri())
        page.add_style_tag(content=LEFT_OUT)
        page.screenshot(path=IMAGE, full_page=True)


if __name__ == "__main__":
    main()
