"""Exported models that are fed a row at a time, on an emulated Cortex-M4 and an emulated AVR."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shapejit
from cortex_m4 import EXAMPLE, TOOLS, by_row, emulate, output_of, scanned

STRICT = ["-Wall", "-Wextra", "-Wdouble-promotion", "-Werror"]
NAMES = ["ax", "ay", "az", "wx", "wy", 'w"z */ @$`']


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is missing")


def movement(kind, length, random, channels=6):
    """Seven kinds of repeated movement, which are alike enough to be mixed up now and then."""
    own = np.random.default_rng(kind)
    phase = np.cumsum(random.normal(1, 0.3, length)) * random.uniform(0.07, 0.11)
    waves = sum(
        own.normal(size=(channels, 1)) / n * np.sin(n * phase + own.uniform(0, 6, (channels, 1)))
        for n in (1, 2, 3)
    )
    noise = random.normal(size=(channels, length))
    return (waves + noise.cumsum(axis=1) * 0.03 + 0.5 * noise + np.arange(channels)[:, None]).round(
        3
    )


def training(window, channels=6, count=140):
    random, y = np.random.default_rng(0), np.arange(count) % 7
    return np.array([movement(k, window, random, channels) for k in y]), y


def recording(seed, lengths, channels=6):
    random = np.random.default_rng(seed)
    return np.hstack([movement(random.integers(7), n, random, channels) for n in lengths])


@pytest.fixture(scope="module")
def full():
    return shapejit.PooledShapeletClassifier(1200, random_state=0).fit(*training(200))


@pytest.fixture(scope="module")
def watch(full):
    """As large as a model of a smartwatch: 100 shapelets on six channels of 200 points."""
    return full.prune(*training(200), 100)


@pytest.fixture(scope="module")
def small():
    X, y = training(48, 2)
    return shapejit.PooledShapeletClassifier(40, random_state=0).fit(X, y)


def check_events(model, recordings, folder, tolerance=0.03, **options):
    require(*TOOLS)
    run = emulate(model, recordings, folder, STRICT, **options)
    expected = scanned(model, recordings, **options)
    assert [event[:3] for event in run.events] == [event[:3] for event in expected]
    assert_allclose([e[3] for e in run.events], [e[3] for e in expected], atol=tolerance)
    return run


@pytest.mark.parametrize("level", ["-O2", "-Os"])
def test_a_watch_labels_the_rows_as_a_scan_does_in_6_kb(watch, level, tmp_path):
    require(*TOOLS)
    recordings = [recording(1, [700, 350, 520, 150, 900, 430] * 2), recording(2, [610, 777])]
    run = emulate(watch, recordings, tmp_path, [*STRICT, level])
    labels = by_row(scanned(watch, recordings))
    assert len(set(labels)) >= 5
    assert np.mean(by_row(run.events) == labels) >= 0.995
    stated = watch.footprint()
    assert 0.9 * stated["ram"] < run.ram <= stated["ram"] <= 6144
    assert 0.85 * stated["flash"] < run.flash <= stated["flash"]


@pytest.mark.parametrize(
    "options",
    [
        {"step": 1, "min_duration": 0},
        {"step": 70},
        {"window": 61, "step": 7, "min_duration": 100},
        {"reject": 0.3},
        {"reject": 0},
    ],
    ids=str,
)
def test_the_options_are_those_of_a_scan(small, options, tmp_path):
    dead = recording(3, [150, 200, 150], 2)
    dead[1, 150:350] = 1
    short = [recording(4, [length], 2) for length in (1, 47, 48, 61)]
    run = check_events(small, [dead, *short], tmp_path, **options)
    assert ("unknown" in by_row(run.events)[200:300]) == (options != {"reject": 0})


def test_costs_decide_events(small, tmp_path):
    recordings = [recording(5, [90] * 12, 2)]
    costly = small.with_costs({3: 40, 5: 0.1})
    assert check_events(costly, recordings, tmp_path).events != []
    assert (by_row(scanned(costly, recordings)) != by_row(scanned(small, recordings))).mean() > 0.05


def test_a_window_of_16_bits_keeps_up_with_awkward_data(small, tmp_path):
    codes, holes, quiet, steps = (recording(seed, [130] * 3, 2) for seed in range(6, 10))
    codes[0, 20::45], codes[1, 100:103] = -9999, 32767
    holes[0, :5] = holes[1, 7::24] = holes[1, 8::24] = holes[0, -2:] = np.nan
    quiet[:, 240:] *= 0.02
    recordings = [codes, holes, quiet, steps.round(0) * 0.1 + 1, steps + 500]
    require(*TOOLS)
    # Away from the ends, each row then has the class of its own window.
    options = {"reject": 0, "step": 1, "min_duration": 0}
    events = emulate(small, recordings, tmp_path, STRICT, **options).events
    same = (by_row(events) == by_row(scanned(small, recordings, **options))).reshape(5, -1)
    assert same[:, 24:-25].mean(axis=1).min() > 0.985


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit, tmp_path):
    X, y = training(48, 2, 70)
    model = shapejit.PooledShapeletClassifier(30, random_state=0).fit((X + 100) * unit, y)
    check_events(model, [(recording(10, [130] * 4, 2) + 100) * unit], tmp_path)


@pytest.mark.parametrize("precision", ["float64", "int16"])
def test_rdst_has_events_too(precision, tmp_path):
    X, y = training(48, 2)
    model = shapejit.RDSTClassifier(30, precision=precision, random_state=0).fit(X, y > 3)
    # Of two windows that are all but equally near, rounding picks the position.
    run = check_events(model, [recording(11, [130] * 6, 2)], tmp_path, tolerance=0.05)
    assert run.flash <= model.footprint()["flash"] and run.ram <= model.footprint()["ram"]


@pytest.mark.parametrize(
    "budget", [{"flash": 16_000}, {"ram": 4000}, {"flash": 20_000, "ram": 4400}]
)
def test_a_budget_is_kept_and_used(full, budget, tmp_path):
    require(*TOOLS)
    X, y = training(200)
    pruned = full.with_costs({0: 2}).prune(X, y, 150, **budget)
    run = emulate(pruned, [recording(12, [400])], tmp_path, STRICT, reject=0.01)
    for name, most in budget.items():
        assert getattr(run, name) <= pruned.footprint()[name] <= most
    assert max(pruned.footprint()[name] / most for name, most in budget.items()) > 0.85
    assert pruned.costs_[0] == 2 and pruned.score(X, y) > 0.7


def test_a_budget_that_cannot_be_kept_is_refused(watch, models, cbf):
    X, y = training(200)
    assert watch.prune(X, y, flash="1M", ram="1M").n_shapelets_ == 100
    for budget, message in (
        ({}, "needs a number of shapelets"),
        ({"ram": "1K"}, r"ram is 1024 bytes, but even a model of one shapelet needs \d+"),
        ({"flash": 2000}, "flash is 2000 bytes"),
        ({"flash": "much"}, "flash must be a number of bytes"),
    ):
        with pytest.raises(ValueError, match=message):
            watch.prune(X, y, **budget)
    with pytest.raises(ValueError, match="a regressor has no events"):
        models["pooled regressor"].prune(cbf[0], np.arange(30), ram="9K")


def test_the_header_says_what_to_feed_it(tmp_path):
    require("cc")
    rows = pd.DataFrame(recording(13, [200] * 8).T, columns=NAMES)
    rows["time"] = pd.date_range("2026", periods=1600, freq="20ms")
    rows["label"] = np.repeat(["up", "down"] * 4, 200)
    X, y = shapejit.load_dataset(rows, layout="long", window=40, step=15)
    model = shapejit.PooledShapeletClassifier(20, random_state=0).fit(X, y)
    model.export(tmp_path / "arm.c", min_duration="1.5s")
    (tmp_path / "user.c").write_text(
        '#include <stdio.h>\n#include "arm.h"\n'
        "int main(void) { const char *names[ARM_CHANNELS] = {ARM_CHANNEL_NAMES};\n"
        'printf("%d %d %d %g", ARM_WINDOW, ARM_STEP, ARM_MIN_WINDOWS, ARM_RATE_HZ);\n'
        'for (int c = 0; c < ARM_CHANNELS; ++c) printf("|%s", names[c]); }\n'
    )
    output_of(["cc", "user.c", "arm.c", "-lm"], tmp_path)
    assert output_of(["./a.out"], tmp_path) == "|".join(["40 15 5 50", *NAMES])
    lean = output_of(["cc", "-E", "-P", "-DARM_NO_DOUBLE", "arm.c"], tmp_path)
    assert not re.search(r"\b(double|sinf?|cosf?)\b", lean[lean.index("ranged_channels") :])


def test_what_has_no_events_says_why(tmp_path):
    X, y = training(48, 2, 28)
    ragged = shapejit.PooledShapeletClassifier(20).fit([X[0, :, :40], *X[1:]], y)
    huge = shapejit.PooledShapeletClassifier(20).fit(X * 1e40, y)
    for model, cause in (ragged, "no common length"), (huge, "too large or too small for floats"):
        model.export(tmp_path / "model.c")
        header = (tmp_path / "model.h").read_text()
        assert cause in header and "model_state" not in header
        with pytest.raises(ValueError, match=cause):
            model.export(tmp_path / "model.c", step=5)
    for options, message in ({"min_duration": "3s"}, "its rate"), ({"window": 900}, "takes from"):
        with pytest.raises(ValueError, match=message):
            ragged.export(tmp_path / "model.c", **{"window": 48} | options)


def test_the_guide_runs_the_example(tmp_path):
    require(*TOOLS)
    guide = (EXAMPLE.parents[1] / "docs" / "devices.md").read_text()
    commands = "".join(re.findall(r"^```sh\n(.*?)^```", guide, re.M | re.S))
    (tmp_path / "examples").symlink_to(EXAMPLE.parent)
    shell = f'python() {{ "{sys.executable}" "$@"; }}; shapejit() {{ python -m shapejit "$@"; }}\n'
    output_of(["bash", "-ec", shell + commands], tmp_path)
    device = pd.read_csv(tmp_path / "device.csv", names=["start", "end", "label"]).to_numpy()
    rows = pd.read_csv(tmp_path / "new.csv")[["sensor1", "sensor2"]].to_numpy().T
    expected = shapejit.load(tmp_path / "small.sjm").scan(rows)
    assert len(expected) > 3 and device.tolist() == [[*event[:3]] for event in expected]


AVR_MAIN = r"""
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include "model.h"
static const __flash float rows[][2] = {%s};
static model_state state;
static void put(char c) { while (!(UCSR0A & _BV(UDRE0))); UDR0 = c; }
static void put_number(uint32_t n) { if (n > 9) put_number(n / 10); put('0' + n %% 10); }
static void report(const model_event *event) {
  if (event) put('<'), put_number(event->last_row), put(':'), put_number(event->class_index);
}
int main(void) {
  UCSR0B = _BV(TXEN0);
  for (size_t t = 0; t < sizeof rows / sizeof *rows; ++t)
    report(model_push(&state, (float[]){rows[t][0], rows[t][1]}));
  report(model_finish(&state));
  put('\n');
  cli();
  sleep_mode();
}
"""


def test_a_classic_arduino_gives_the_same_events(tmp_path):
    """Its int has 16 bits, its double has 32, its libm has no rint, and its RAM is 2 kB."""
    require("avr-gcc", "simavr")
    X, y = training(48, 2)
    model = shapejit.PooledShapeletClassifier(12, random_state=0).fit(X, y % 3)
    model.export(tmp_path / "model.c", step=24)
    rows = recording(14, [100] * 4, 2)
    (tmp_path / "main.c").write_text(AVR_MAIN % ",".join(f"{{{a}, {b}}}" for a, b in rows.T))
    build = ["avr-gcc", "-mmcu=atmega328p", "-std=gnu11", "-Os", "-Wall", "-Werror"]
    build += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "model.c"]
    (tmp_path / "whole.c").write_text("int main(void) { return 0; }")
    output_of([*build, "whole.c", "-Wl,-umodel_predict,-umodel_probabilities", "-lm"], tmp_path)
    output_of([*build, "main.c", "-o", "firmware.elf", "-lm"], tmp_path)
    command = ["simavr", "-m", "atmega328p", "-f", "16000000", tmp_path / "firmware.elf"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    expected = [(str(event.end), str(event.label)) for event in model.scan(rows, step=24)]
    assert len(expected) > 1 and re.findall(r"<(\d+):(\d)", done.stdout + done.stderr) == expected
