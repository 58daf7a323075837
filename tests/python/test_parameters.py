import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shapejit import RandomDilatedShapeletTransform, RDSTClassifier
from support import outputs, plain_profile


def fit(data, **settings):
    settings = {"max_shapelets": 200, "random_state": 0} | settings
    return RandomDilatedShapeletTransform(**settings).fit(data[0], data[1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_shapelets", 0),
        ("max_shapelets", -1),
        ("max_shapelets", 2.5),
        ("max_shapelets", True),
        ("max_shapelets", 10**12),
        ("max_shapelets", 10**30),
        ("shapelet_lengths", []),
        ("shapelet_lengths", [-3]),
        ("shapelet_lengths", [1000]),
        ("shapelet_lengths", "11"),
        ("shapelet_lengths", [[7, 9]]),
        ("shapelet_lengths_bounds", [9]),
        ("shapelet_lengths_bounds", [9, 5]),
        ("lengths_bounds_reduction", 2),
        ("proba_normalization", 1.5),
        ("proba_normalization", np.nan),
        ("proba_normalization", None),
        ("threshold_percentiles", [5]),
        ("threshold_percentiles", [5, 200]),
        ("alpha_similarity", -1),
        ("use_prime_dilations", "no"),
        ("max_channels", 0),
        ("n_samples", 0),
        ("min_length", -1),
        ("precision", "float128"),
        ("random_state", -1),
        ("random_state", "seed"),
        ("n_jobs", 0),
        ("n_jobs", 1.5),
        ("memory_limit", "plenty"),
        ("memory_limit", -1),
    ],
)
def test_a_bad_parameter_is_named(cbf, name, value):
    with pytest.raises(ValueError, match=name):
        fit(cbf, **{name: value})


def test_a_bad_estimator_is_refused_before_any_work(cbf):
    with pytest.raises(ValueError, match="estimator must be"):
        RDSTClassifier(estimator="ridge").fit(cbf[0], cbf[1])


def test_random_states(cbf):
    def features(random_state):
        return fit(cbf, max_shapelets=10, random_state=random_state).transform(cbf[0])

    assert_array_equal(features(7), features(np.int32(7)))
    assert not np.array_equal(features(7), features(8))
    assert not np.array_equal(features(None), features(None))
    for make in (np.random.RandomState, np.random.default_rng):
        assert_array_equal(features(make(7)), features(make(7)))
        shared = make(7)
        assert not np.array_equal(features(shared), features(shared))


@pytest.mark.parametrize("n_jobs", [None, 2, 7, -1, -100, np.int64(2)])
def test_threads_change_no_feature(cbf, n_jobs):
    assert_array_equal(fit(cbf, n_jobs=n_jobs).transform(cbf[2]), fit(cbf).transform(cbf[2]))


@pytest.mark.parametrize(
    ("settings", "lengths"),
    [
        ({}, {11}),
        ({"shapelet_lengths": 7}, {7}),
        ({"shapelet_lengths": np.array([7, 9])}, {7, 9}),
        ({"shapelet_lengths": (0.125, 7)}, {8, 7}),
        ({"shapelet_lengths_bounds": (7, 9), "lengths_bounds_reduction": 0}, {7, 8, 9}),
    ],
)
def test_lengths(cbf, settings, lengths):
    assert {shapelet.length for shapelet in fit(cbf, **settings).shapelets_} == lengths


def test_sampling_parameters_reach_the_library(cbf):
    def shapelets(**settings):
        return fit(cbf, **settings).shapelets_

    assert not any(shapelet.normalized for shapelet in shapelets(proba_normalization=0))
    assert {s.dilation for s in shapelets(use_prime_dilations=True)} == {1, 2, 3, 5}
    assert len({shapelet.series for shapelet in shapelets(n_samples=0.2)}) == 6
    assert max(shapelet.span for shapelet in shapelets(min_length=24)) <= 24
    low, high = (shapelets(threshold_percentiles=(p, p))[0].threshold for p in (1, 90))
    assert low < high
    loose, strict = (len(shapelets(max_shapelets=5000, alpha_similarity=a)) for a in (0.2, 1))
    assert strict < loose


def test_channel_subsets_wrapping_and_normalized_output(cbf_channels):
    x = cbf_channels[0][0]
    model = fit(cbf_channels, max_channels=2, phase_invariance=True, normalize_output=True)
    assert {len(shapelet.channels) for shapelet in model.shapelets_} == {1, 2}
    for shapelet, found in zip(model.shapelets_, model.transform([x]).reshape(-1, 3), strict=True):
        profile = plain_profile(shapelet, x, wrap=True)
        expected = profile.min(), profile.argmin() / 64, np.mean(profile < shapelet.threshold)
        assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("precision", ["float32", "int16"])
def test_lower_precisions_stay_close(cbf, precision):
    exact, rough = (fit(cbf, precision=p).transform(cbf[2])[:, ::3] for p in ("float64", precision))
    assert not np.array_equal(exact, rough)
    assert_allclose(rough, exact, atol=0.05)


@pytest.mark.parametrize("limit", ["1G", 2**30, 1e9])
def test_enough_memory_changes_nothing(any_model, cbf, limit):
    limited = type(any_model)(**any_model.get_params() | {"memory_limit": limit})
    y = cbf[0].mean(axis=(1, 2)) if type(limited).__name__.endswith("Regressor") else cbf[1]
    assert_allclose(outputs(limited.fit(cbf[0], y), cbf[2]), outputs(any_model, cbf[2]))


def test_too_little_memory_is_refused_with_the_amount_needed(cbf):
    with pytest.raises(ValueError, match=r"needs .*\d [KMG]iB"):
        RDSTClassifier(memory_limit="10K").fit(cbf[0], cbf[1])


def test_progress_is_printed_only_on_request(cbf, capfd):
    fit(cbf).transform(cbf[0])
    assert capfd.readouterr() == ("", "")
    fit(cbf, verbose=True).transform(cbf[0])
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "shapejit: sampling 100%\n" in printed.err
    assert "shapejit: transform 100%\n" in printed.err


def test_the_help_describes_every_parameter(any_model):
    for name in any_model.get_params():
        assert f"\n    {name} : " in type(any_model).__doc__


def test_the_keywords_and_the_manual_follow_the_table_of_options():
    script = runpy.run_path(Path(__file__).parents[2] / "scripts/write_options.py")
    for path, content in script["generated_files"]().items():
        assert path.read_text() == content, "run scripts/write_options.py"
