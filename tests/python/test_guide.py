"""Runs the blocks of docs/guide.md, and checks what the page says of them."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PAGE = Path(__file__).parents[2] / "docs/guide.md"
PROGRAM = 'shapejit() { "$PYTHON" -m shapejit "$@"; }\n'


def shell(commands):
    arguments = ["bash", "-eo", "pipefail", "-c", PROGRAM + commands]
    environment = os.environ | {"PYTHON": sys.executable}
    return subprocess.check_output(arguments, env=environment, text=True, timeout=300)


def labels_by_row(events):
    rows = [row for row in csv.reader(events.splitlines()) if row[0] != "start"]
    return np.repeat([row[2] for row in rows], [int(row[1]) - int(row[0]) + 1 for row in rows])


@pytest.mark.skipif(not shutil.which("cc"), reason="cc is missing")
def test_the_guide_goes_from_a_log_to_firmware(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```$", PAGE.read_text(), re.M | re.S):
        if language == "sh":
            shell(code)
        elif language == "python":
            exec(code, variables)
        else:
            Path(re.match(r"/\* (\w+\.c) \*/", code)[1]).write_text(code)

    truth = np.array(shell("tail -n +2 february.csv | cut -d, -f4").split())
    scanned = shell("cut -d, -f2,3 february.csv | shapejit scan first.sjm - --reject 0.05")
    is_unknown = labels_by_row(scanned) == "unknown"
    assert is_unknown[truth == "funnel"].mean() > 0.5
    assert is_unknown[truth != "funnel"].mean() < 0.15
    assert "not in the model" in Path("report.html").read_text()
    for model in "second.sjm", "small.sjm":
        scores = json.loads(shell(f"shapejit evaluate {model} march.csv --json"))
        assert len(scores["classes"]) == 3
        assert scores["accuracy"] > 0.85
    device, desktop = (labels_by_row(Path(f"{n}.csv").read_text()) for n in ("device", "desktop"))
    assert len(device) == 60 * 32
    assert device.tolist() == desktop.tolist()
