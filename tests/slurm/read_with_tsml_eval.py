"""Loads every result file under some folders with tsml-eval's reader, which checks its figures.

tsml-eval needs an older aeon than the other tests do, so give it an environment of its own.
"""

import sys
from pathlib import Path

from tsml_eval.evaluation.storage import load_classifier_results, load_regressor_results
from tsml_eval.utils.results_validation import validate_results_file

paths = [path for folder in sys.argv[1:] for path in Path(folder).rglob("testResample*.csv")]
assert paths, "there are no result files"
for path in paths:
    regression = path.read_text().splitlines()[3].count(",") == 1
    load = load_regressor_results if regression else load_classifier_results
    result = load(str(path), calculate_stats=True, verify_values=not regression)
    assert validate_results_file(str(path)), path
    assert (result.dataset_name, result.estimator_name) == (path.parts[-2], path.parts[-4]), path
    assert path.name == f"testResample{result.resample_id}.csv", path
print(f"tsml-eval loaded {len(paths)} files")
