import json

import pytest

import shapejit
from support import x86_only

FIT = """
    import dataclasses, json, warnings
    import shapejit

    X, y = shapejit.generate_cbf(9, 40, random_state=0)
    model = shapejit.RandomDilatedShapeletTransform(50, random_state=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        {before}
        early = shapejit.cache_info().kernels_compiled
        total = model.fit_transform(X, y).sum()
    report = dict(total=total, early=early, warnings=[w.category.__name__ for w in caught])
    print(json.dumps(report | dataclasses.asdict(shapejit.cache_info()), default=str))
"""


@pytest.fixture
def fit(python, tmp_path):
    def fit_in_a_new_process(before="pass", **variables):
        variables = {"SHAPEJIT_CACHE_DIR": tmp_path / "cache"} | variables
        return json.loads(python(FIT.format(before=before), **variables))

    return fit_in_a_new_process


def test_a_warmed_cache_serves_the_next_process(fit, tmp_path):
    first, second = fit("shapejit.warmup(model)"), fit()
    assert first["early"] == first["kernels_compiled"] == first["entries"] > 0
    assert first["directory"] == str(tmp_path / "cache")
    assert second["kernels_compiled"] == 0 < second["kernels_loaded"]
    assert second["total"] == first["total"]


def test_switched_off_it_is_never_touched(fit, tmp_path):
    by_call = fit("shapejit.set_cache_enabled(False)")
    by_variable = fit("shapejit.set_cache_enabled(True)", SHAPEJIT_DISABLE_CACHE=1)
    for report in (by_call, by_variable):
        assert (report["enabled"], report["warnings"]) == (False, [])
        assert report["kernels_compiled"] > 0
    assert not (tmp_path / "cache").exists()


def test_a_fault_is_one_warning_and_changes_no_result(fit, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    report = fit()
    assert report["warnings"] == ["CacheWarning"]
    assert report["cache_faults"] > 0
    assert report["problem"]
    X, y = shapejit.generate_cbf(9, 40, random_state=0)
    model = shapejit.RandomDilatedShapeletTransform(50, random_state=0)
    assert report["total"] == model.fit_transform(X, y).sum()


@x86_only
def test_warming_up_a_fitted_model_for_other_cpus(models):
    first, again = (shapejit.warmup(models["ensemble"], cpus="x86-64-v2") for _ in range(2))
    assert first.kernels_compiled > 0 == again.kernels_compiled
    with pytest.raises(ValueError, match="no-such-cpu"):
        shapejit.warmup(cpus=["no-such-cpu"])
    with pytest.raises(ValueError, match="estimator"):
        shapejit.warmup("model.bin")
