"""Pictures of shapelets and predictions. Each function returns its matplotlib figure.

`model` is a fitted estimator, `shapelet` an index into its `shapelets_`, and `x` one series. Of a
shapelet with many channels, the first six are drawn. `channels` are numbers or names.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"shapejit.plot needs matplotlib: pip install 'shapejit[plot]' ({error})", name=error.name
    ) from error

from shapejit import _captions, _drawing, _labels
from shapejit._drawing import ACCENTS, MUTED, lend_glyphs, literal, tidy, unwrapped
from shapejit._matches import Match, find_match, most_salient, smoothed

__all__ = [
    "all_shapelets",
    "best_match",
    "confusion",
    "distance_profile",
    "explanation",
    "saliency",
    "top_shapelets",
]

_MOST_CLASSES = 8
_MOST_SHAPELETS = 200


def best_match(
    model: Any,
    shapelet: int,
    x: Any,
    *,
    channels: Sequence[int | str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw a shapelet on the window of x that is nearest to it."""
    match = find_match(unwrapped(model), shapelet, x)
    figure, ax = _canvas(ax, _row_height([match], channels) + 0.8)
    _drawing.draw_match(ax, match, ACCENTS[0], channels)
    tidy(ax, f"{match.name}: {_summary(match)}")
    lend_glyphs(ax)
    return figure


def distance_profile(model: Any, shapelet: int, x: Any, *, ax: Axes | None = None) -> Figure:
    """Draw the distance from a shapelet to each window of x, with its threshold."""
    match = find_match(unwrapped(model), shapelet, x)
    figure, ax = _canvas(ax, 3)
    _drawing.draw_profile(ax, match, ACCENTS[0])
    title = f"Distance profile of {match.name.lower()}"
    if match.captions.has_channels:
        title += f" on {literal(match.captions.channels(match.shapelet.channels), 200)}"
    tidy(ax, title)
    lend_glyphs(ax)
    return figure


def top_shapelets(model: Any, X: Any, y: Any, label: object = None, *, n: int = 3) -> Figure:
    """Draw the n shapelets that speak most for a class, and their features in each class of X.

    Each lies on its best match among the series of that class. Without a label, they are the
    shapelets that matter most overall. For a regressor, the features are drawn against y.
    """
    model = unwrapped(model)
    numbers, series = model.top_shapelets(label, n), model._batch(X)
    classifies = hasattr(model, "classes_")
    y = _labels.as_column(y, len(series)) if classifies else _labels.as_targets(y, len(series))
    own = np.array([label is None or value == label for value in y])
    if not own.any():
        raise ValueError(f"y has no series of the class {label!r}")

    titles, features = zip(*(_features_of(model, i, series) for i in numbers), strict=True)
    nearest = [np.where(own, values[:, 0], np.inf).argmin() for values in features]
    matches = [find_match(model, i, series[j]) for i, j in zip(numbers, nearest, strict=True)]
    figure = plt.figure(
        figsize=(12, 0.5 + len(matches) * _row_height(matches)), layout="constrained"
    )
    widths = [2.4] + [1.0] * len(titles[0])
    rows = figure.subplots(len(matches), len(widths), squeeze=False, width_ratios=widths)
    for row, match, index, values, color in zip(rows, matches, nearest, features, cycle(ACCENTS)):
        _drawing.draw_match(row[0], match, color)
        tidy(row[0], f"{match.name} on series {index}")
        if classifies:
            _draw_by_class(row[1:], values, y, y[index], color)
        else:
            for ax, column in zip(row[1:], values.T, strict=True):
                ax.plot(column, y, ".", color=color, alpha=0.6)
            row[1].set_ylabel("target")
        for ax, name in zip(row[1:], titles[0], strict=True):
            tidy(ax)
            ax.set_xlabel(name)
    title = "The top shapelets" + ("" if label is None else f" of the class {literal(label)}")
    figure.suptitle(title, fontweight="bold")
    lend_glyphs(figure)
    return figure


def explanation(model: Any, x: Any, *, n: int = 3, label: object = None) -> Figure:
    """Draw the n shapelets that did most for the prediction of x, and what each added to it."""
    model = unwrapped(model)
    explained = model.explain(x, top=max(n, 10), label=label)
    contributions = explained.contributions
    matches = [find_match(model, part.shapelet, x) for part in contributions[:n]]
    if not matches:
        raise ValueError(f"n must be at least 1, not {n}")
    colors = [color for _, color in zip(matches, cycle(ACCENTS))]

    height = max(3, 0.6 + len(matches) * _row_height(matches))
    figure = plt.figure(figsize=(10, height), layout="constrained")
    grid = figure.add_gridspec(len(matches), 2, width_ratios=[2.6, 1])
    for row, (match, color) in enumerate(zip(matches, colors, strict=True)):
        ax = figure.add_subplot(grid[row, 0])
        cause = contributions[row].cause
        _drawing.draw_match(ax, match, color, cause=cause)
        tidy(ax, f"{match.name}, by its {cause}: {_summary(match)}")
        if row + 1 < len(matches) and matches[row + 1].shapelet.view == match.shapelet.view:
            ax.set_xlabel("")

    ax = figure.add_subplot(grid[:, 1])
    colors += [MUTED] * (len(contributions) - len(colors))
    ax.barh(
        [str(c.shapelet) for c in contributions], [c.score for c in contributions], color=colors
    )
    ax.axvline(0, color="black", linewidth=0.8)
    ax.invert_yaxis()
    ax.locator_params(axis="x", nbins=3)
    ax.set(xlabel="added to the score", ylabel="shapelet")
    tidy(ax, f"The strongest of {model.n_shapelets_:,} shapelets")
    if hasattr(model, "classes_"):
        subject = "Predicted class" if label is None else "Class"
        title = f"{subject}: {literal(explained.prediction)} (score {explained.score:.2f})"
    else:
        title = f"Prediction: {explained.score:.4g} (baseline {explained.baseline:.4g})"
    figure.suptitle(title, fontweight="bold")
    lend_glyphs(figure)
    return figure


def saliency(
    model: Any,
    x: Any,
    label: object = None,
    *,
    channels: Sequence[int | str] | None = None,
    smooth: int | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Colour x by how much each point speaks for a class, by default the predicted one.

    The colours are averaged over `smooth` points, by default a fortieth of the series. Of many
    channels it draws the six that say most, and into a given `ax` only one.
    """
    model = unwrapped(model)
    series = model._single(x)
    ((amounts, rest, index),) = model._ridge().saliency(
        model._run(), [series], model._class_index(label)
    )
    score = amounts.sum() + rest
    amounts, captions = smoothed(amounts, smooth), _captions.as_given(model, series)
    if channels is None:
        channels = most_salient(amounts, _drawing.MOST_CHANNELS if ax is None else 1)
    lanes = captions.indices(channels)
    if ax is not None and len(lanes) > 1:
        raise ValueError(f"ax has room for one channel, not {len(lanes)}")
    if ax is None:
        figure = plt.figure(figsize=(8, 1.5 + 1.1 * len(lanes)), layout="constrained")
        axes = list(figure.subplots(len(lanes), squeeze=False, sharex=True)[:, 0])
    else:
        figure, axes = _canvas(ax, 0)[0], [ax]
    limit = np.abs(amounts).max() or 1.0
    for own, channel in zip(axes, lanes, strict=True):
        image = _drawing.draw_saliency(own, series[channel], amounts[channel], limit)
        tidy(own)
        own.set_ylabel(literal(captions.channel(channel, 16)) if captions.has_channels else "")
    axes[-1].set_xlabel(_drawing.time_label(captions))
    subject = "the prediction" if index is None else literal(model.classes_[index])
    tidy(axes[0], f"What speaks for {subject} (score {score:.3g})")
    words = ["lowers", "0", "raises"] if index is None else ["against", "0", "for"]
    figure.colorbar(image, ax=axes, pad=0.015).set_ticks([-limit, 0, limit], labels=words)
    lend_glyphs(figure if ax is None else ax)
    return figure


def all_shapelets(model: Any) -> Figure:
    """Draw every shapelet of a small model, by what it speaks for, the strongest first."""
    model = unwrapped(model)
    core, count = model._ridge(), model.n_shapelets_
    if not count:
        raise ValueError("the model has no shapelets")
    if count > _MOST_SHAPELETS:
        raise ValueError(
            f"a figure has room for {_MOST_SHAPELETS} shapelets, not {count}: prune the model first"
        )
    if hasattr(model, "classes_"):
        names = [literal(name, 16) for name in _labels.class_names(model.classes_)]
        votes = np.array([core.presence(k) for k in range(len(names))])
    else:
        names, votes = ["more", "less"], np.outer([1, -1], core.presence(0))
    sides, strengths = votes.argmax(axis=0), votes.max(axis=0).clip(0)
    columns = min(count, max(5, round(count**0.5)))
    rows = -(-count // columns)
    figure = plt.figure(figsize=(max(5, 1.7 * columns), 0.7 + 1.25 * rows), layout="constrained")
    for place, number in enumerate(np.lexsort((-strengths, sides))):
        ax, shapelet = figure.add_subplot(rows, columns, place + 1), model.shapelets_[number]
        color, share = (
            ACCENTS[sides[number] % len(ACCENTS)],
            strengths[number] / (strengths.max() or 1),
        )
        for values in shapelet.values[: _drawing.MOST_CHANNELS]:
            ax.plot(
                shapelet.dilation * np.arange(shapelet.length),
                values,
                color=color,
                linewidth=0.8 + 2.2 * share,
            )
        captions = _captions.as_seen(model).in_view_of(shapelet)
        notes = captions.span(shapelet.span, shapelet.view)
        if shapelet.view not in ("raw", "periodogram"):
            notes += f", {shapelet.view}"
        if captions.has_channels:
            longest = 24 // min(len(shapelet.channels), 3)
            notes += f"\n{literal(captions.channels(shapelet.channels, 3, longest))}"
        ax.set(xticks=[], yticks=[])
        ax.set_xlabel(notes, fontsize="x-small", labelpad=2)
        ax.set_title(f"{number}: for {names[sides[number]]}", loc="left", fontsize="small", pad=2)
        ax.spines[:].set_color(MUTED)
    figure.suptitle(f"All {count} shapelets; thicker ones weigh more", fontweight="bold")
    lend_glyphs(figure)
    return figure


def confusion(model: Any, X: Any, y: Any, *, ax: Axes | None = None) -> Figure:
    """Draw how many series of each true class the model puts in each class."""
    model = unwrapped(model)
    predicted = model._predict_indices(X)
    size = model.n_classes_
    counts = np.zeros((size, size), dtype=int)
    np.add.at(counts, (_labels.indices_among(model.classes_, y, len(predicted)), predicted), 1)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    if ax is None:
        ax = plt.subplots(figsize=(min(3 + 0.45 * size, 16),) * 2, layout="constrained")[1]
    ax.imshow(shares, "Blues", vmin=0, vmax=1)
    names = [literal(name) for name in _labels.class_names(model.classes_)]
    ax.set_xticks(range(size), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(size), names)
    ax.set(xlabel="predicted", ylabel="true")
    for (row, column), count in np.ndenumerate(counts):
        if count or size <= _MOST_CLASSES:
            color = "white" if shares[row, column] > 0.6 else "black"
            ax.text(column, row, str(count), ha="center", va="center", color=color)
    ax.set_title(f"Accuracy {np.trace(counts) / counts.sum():.3f}", loc="left", fontsize="medium")
    lend_glyphs(ax)
    return _canvas(ax, 0)[0]


def _canvas(ax: Axes | None, height: float) -> tuple[Figure, Axes]:
    if ax is None:
        return plt.subplots(figsize=(8, height), layout="constrained")
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure, ax


def _row_height(matches: list[Match], channels: Sequence[int | str] | None = None) -> float:
    lanes = max(len(_drawing.lanes_of(match, channels)) for match in matches)
    return 1.4 + 0.35 * lanes


def _summary(match: Match) -> str:
    count = int(match.occurs.sum())
    return (
        f"dilation {match.shapelet.dilation}, distance {match.profile.min():.3g} at "
        f"{match.position}, {count} occurrence{'' if count == 1 else 's'}"
    )


def _features_of(model: Any, number: int, series: Any) -> tuple[list[str], NDArray[np.float64]]:
    """The titles and values of one shapelet's features, without paying for all the others."""
    profiles = (model.distance_profile(number, x) for x in series)
    rows = [model._fitted().statistics_of(number, profile) for profile in profiles]
    return list(rows[0]), np.array([list(row.values()) for row in rows])


def _draw_by_class(
    axes: Sequence[Axes], features: NDArray[Any], y: NDArray[Any], own: object, color: str
) -> None:
    classes, indices = _labels.as_labels(y, len(y))
    place = _labels.class_index(classes, own)
    names = [literal(name) for name in _labels.class_names(classes)]
    if len(classes) > _MOST_CLASSES:
        names, indices, place = [names[place], "all others"], (indices != place).astype(np.intp), 0
    colors = [color if i == place else MUTED for i in range(len(names))]
    for ax, column in zip(axes, features.T, strict=True):
        _drawing.draw_distributions(ax, [column[indices == i] for i in range(len(names))], colors)
        ax.set_yticklabels(names if ax is axes[0] else [""] * len(names))
