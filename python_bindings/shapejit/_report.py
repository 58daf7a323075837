"""A model's report: what it finds on labelled series, as one HTML page."""

import math
import os
from functools import cache
from typing import Any

import jinja2
import numpy as np

from shapejit import _captions, _core, _frames, _labels
from shapejit._report_classes import class_findings
from shapejit._report_evidence import Evidence
from shapejit._report_targets import target_findings
from shapejit._series import Batch


def write_report(model: Any, X: Any, y: Any, path: str | os.PathLike[str], groups: Any) -> None:
    if y is None:
        raise ValueError("a report needs the true answers, but y is None")
    series, y = model._batch(X), _frames.matched(X, y)
    evidence = Evidence(model, series, _as_groups(_frames.matched(X, groups, "groups"), series))
    classifies = model._classes is not None
    findings = (class_findings if classifies else target_findings)(evidence, y)
    page = _templates().get_template(f"_report_{'classes' if classifies else 'targets'}.jinja")
    text = page.render(
        findings,
        model=type(model).__name__,
        facts=_facts(evidence),
        channels=evidence.channels(),
        lack=evidence.lack,
        version=_core.version(),
    )
    _core.write_file(path, text.encode())


def _as_groups(groups: Any, series: Batch) -> _labels.Labels | None:
    if groups is None:
        return None
    column = _labels._as_array(groups)
    if column.shape not in ((len(series),), (len(series), 1)):
        raise ValueError(f"groups must have the shape ({len(series)},), not {column.shape}")
    return _labels._encode(column.ravel(), "groups")


def _facts(evidence: Evidence) -> dict[str, Any]:
    series, groups = evidence.series, evidence.groups
    captions = _captions.as_given(evidence.model, series[0])
    lengths = [x.shape[1] for x in (series if isinstance(series, list) else series[:1])]
    ends = sorted({min(lengths), max(lengths)})
    return {
        "shapelets": evidence.model.n_shapelets_,
        "series": len(series),
        "groups": 0 if groups is None else len(groups.classes),
        "channels": evidence.model.n_channels_,
        "points": " to ".join(f"{length:,}" for length in ends),
        "duration": captions.time_step and " to ".join(map(captions.span, ends)),
        "step": captions.time_step and _captions.duration(captions.time_step),
        "channel": captions.channel(0) if len(captions.names) == 1 else "",
    }


def _percent(share: float, decimals: int = 1) -> str:
    """Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return "\N{EN DASH}"
    text, least = f"{share:.{decimals}%}", 0.01 / 10**decimals
    if 0 < share < 1 and float(text[:-1]) in (0, 100):
        return f"<{least:.{decimals}%}" if share < 0.5 else f">{1 - least:.{decimals}%}"
    return text


def _number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "\N{EN DASH}"
    is_whole = value == 0 or 10 ** (digits - 1) <= np.round(abs(value)) < 1e9
    return (f"{value:,.0f}" if is_whole else f"{value:#.{digits}g}").replace("-", "\N{MINUS SIGN}")


def _apart(value: float, one: float, other: float) -> str:
    """With enough digits for two of the difference between two such values."""
    ratio = 1 if one == other else max(abs(one), abs(other)) / abs(one - other)
    return _number(value, max(3, 2 + math.ceil(math.log10(ratio))))


def _plain(value: float) -> str:
    return f"{value:,.6g}".replace("-", "\N{MINUS SIGN}")


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(os.path.dirname(__file__)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=_percent,
        number=_number,
        apart=_apart,
        plain=_plain,
        whole="{:,}".format,
        readable=_captions.readable,
    )
    return environment
