"""A selection as a chart that reads on a phone: bars for sums, and a line for readings."""

import io
import warnings
from datetime import date, timedelta
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dormouse.errors import NotFoundError
from dormouse.lang.format import counted, shortened
from dormouse.tallies.amounts import is_money, shown
from dormouse.tallies.totals import PERIODS, Interval, Selection, Series

_INK, _FAINT, _GRID, _COLOUR = "#1f2933", "#52606d", "#e4e7eb", "#2a7f8e"
# Narrow, so that the type is still legible when a phone scales it down.
_WIDTH, _PANEL, _DPI, _POINTS = 4.5, 3.4, 240, 12
_MOST_PANELS = 3
_MOST_DATES = 4
_MOST_LABELLED_BARS = 6


def chart(
    selection: Selection, by: Interval | None = None, format: Literal["png", "svg"] = "png"
) -> bytes:
    """One panel for each unit, since they share no scale."""
    if not selection.count:
        raise NotFoundError(f"There is nothing to chart for {selection.title}, {selection.dates}.")
    measured = sum(len(series.days) for series in selection.series)
    panels = selection.series if 2 * measured >= selection.count else [selection.occurrences()]
    panels = panels[:_MOST_PANELS]
    figure = Figure((_WIDTH, _PANEL * len(panels)), _DPI)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.12)
    span = max(series.days[-1] for series in panels) - min(series.days[0] for series in panels)
    fitting: Interval = "day" if span <= 31 else "week" if span <= 180 else "month"
    for number, series in enumerate(panels, 1):
        interval = by or ("day" if series.is_reading else fitting)
        _panel(figure.add_subplot(len(panels), 1, number), series, selection.title, interval)
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a letter that the font lacks
        figure.savefig(picture, format=format)
    return picture.getvalue()


def _panel(axes: Axes, series: Series, title: str, by: Interval) -> None:
    first, last = date.fromordinal(series.days[0]), date.fromordinal(series.days[-1])
    span = (last - first).days
    currency = series.unit if is_money(series.unit) else ""

    def label(value: float) -> str:
        return shown(value, currency).replace("$", r"\$")

    values = series.by(by)
    if series.is_reading:
        days = [day.toordinal() for day in values]
        marker = "o" if len(days) <= 40 else ""
        axes.plot(days, list(values.values()), marker=marker, color=_COLOUR, linewidth=2.2)
        step = max(1, -(-span // (_MOST_DATES - 1)))
        ticks = {day: date.fromordinal(day) for day in {*range(days[0], days[-1], step), days[-1]}}
        change = series.amounts[-1] - series.amounts[0]
        caption = f"{shown(series.amounts[-1], series.unit)} now, {'up' if change > 0 else 'down'} "
        caption += shown(abs(change), series.unit)
    else:
        starts = [PERIODS[by](first).start]
        while (following := PERIODS[by](starts[-1]).end + timedelta(1)) <= last:
            starts.append(following)
        heights = [values.get(start, 0) for start in starts]
        bars = axes.bar(range(len(starts)), heights, 0.75, color=_COLOUR)
        axes.set_xlim(
            min(-0.7, len(starts) / 2 - 2.5), max(len(starts) - 0.3, len(starts) / 2 + 1.5)
        )
        if len(starts) <= _MOST_LABELLED_BARS:
            labels = [label(round(h, 0 if h >= 100 else 2)) if h else "" for h in heights]
            axes.bar_label(bars, labels, padding=2, fontsize=_POINTS - 2, color=_INK)
        ticks = dict(list(enumerate(starts))[:: -(-len(starts) // _MOST_DATES)])
        total = shown(series.total, series.unit)
        caption = f"{total} in all" if series.unit else counted(round(series.total), "time")
        caption += f", by {by}"
    is_long = by == "month" or span > 300
    labels = [f"{day:%b ’%y}" if is_long else f"{day.day} {day:%b}" for day in ticks.values()]
    axes.set_xticks(list(ticks), labels)
    name = shortened(series.name or title, 26).capitalize()
    axes.set_title(name, loc="left", size=17, weight="bold", color=_INK, pad=28, parse_math=False)
    axes.text(
        0, 1.04, caption, transform=axes.transAxes, size=_POINTS, color=_FAINT, parse_math=False
    )
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=not series.is_reading, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: label(value))
    axes.tick_params(labelsize=_POINTS, length=0, pad=6, colors=_FAINT)
    axes.margins(y=0.12)
    axes.grid(axis="y", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(_FAINT)
