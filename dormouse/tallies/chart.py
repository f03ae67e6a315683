"""A selection as a chart that reads on a phone: bars for sums, and a line for readings."""

import io
from datetime import date, timedelta
from functools import cache
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from dormouse.errors import NotFoundError
from dormouse.lang.format import shortened, spoken_date, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.tallies.amounts import is_money, named, shown
from dormouse.tallies.totals import PERIODS, Interval, Selection, Series

_INK, _FAINT, _GRID, _COLOUR = "#1f2933", "#52606d", "#e4e7eb", "#2a7f8e"
# Narrow, so that the type is still legible when a phone scales it down.
_WIDTH, _PANEL, _DPI, _POINTS = 4.5, 3.4, 240, 12
_FONT = "DejaVu Sans"  # which comes with Matplotlib
_BY = {
    "day": N_("{total}, by day"),
    "week": N_("{total}, by week"),
    "month": N_("{total}, by month"),
}
_MOST_PANELS = 3
_MOST_BARS = 800  # the latest, since one mistyped year would make thousands
_MOST_DATES, _LONGEST_DATE = 4, 8
_MOST_LABELLED_BARS = 6


def chart(
    selection: Selection, by: Interval | None = None, format: Literal["png", "svg"] = "png"
) -> bytes:
    """One panel for each unit, since they share no scale."""
    if not selection.count:
        nothing = _("There is nothing to chart for {title}, {dates}.")
        raise NotFoundError(nothing.format(title=selection.title, dates=selection.dates))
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
    for text in figure.findobj(Text):
        _make_legible(text)
    figure.savefig(picture, format=format)
    return picture.getvalue()


def _make_legible(text: Text) -> None:
    """Add installed fonts for letters that the usual one lacks, and drop those that none has."""
    fonts = {letter: _font_with(letter) for letter in text.get_text()}
    text.set_fontfamily([_FONT, *sorted({*fonts.values()} - {_FONT, ""})])
    text.set_text("".join(letter if fonts[letter] else " " for letter in text.get_text()).strip())


@cache
def _font_with(letter: str) -> str:
    fonts = sorted(
        fontManager.ttflist, key=lambda f: (f.name != _FONT, "Sans" not in f.name, f.name)
    )
    usable = (font for font in fonts if "Last Resort" not in font.name and "Emoji" not in font.name)
    return next((f.name for f in usable if get_font(f.fname).get_char_index(ord(letter))), "")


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
        latest = shown(series.amounts[-1], series.unit)
        caption = _("{reading} now, {trend}").format(reading=latest, trend=series.trend())
    else:
        starts = [PERIODS[by](last).start]
        while starts[0] > first and len(starts) < _MOST_BARS:
            starts.insert(0, PERIODS[by](starts[0] - timedelta(1)).start)
        heights = [values.get(start, 0) for start in starts]
        bars = axes.bar(range(len(starts)), heights, 0.75, color=_COLOUR)
        axes.set_xlim(
            min(-0.7, len(starts) / 2 - 2.5), max(len(starts) - 0.3, len(starts) / 2 + 1.5)
        )
        if len(starts) <= _MOST_LABELLED_BARS:
            labels = [label(round(h, 0 if h >= 100 else 2)) if h else "" for h in heights]
            axes.bar_label(bars, labels, padding=2, fontsize=_POINTS - 2, color=_INK)
        ticks = dict(list(enumerate(starts))[:: -(-len(starts) // _MOST_DATES)])
        times = ngettext("{n} time", "{n} times", round(series.total))
        total = _("{sum} in all") if series.unit else times
        total = total.format(sum=shown(series.total, series.unit), n=spoken_number(series.total))
        caption = _(_BY[by]).format(total=total)
    is_long = by == "month" or span > 300
    labels = [spoken_date(day, "yMMM" if is_long else "MMMd") for day in ticks.values()]
    if max(map(len, labels)) > _LONGEST_DATE or not all(map(_font_with, "".join(labels))):
        labels = [f"{day:%Y-%m}" if is_long else f"{day:%m-%d}" for day in ticks.values()]
    axes.set_xticks(list(ticks), labels)
    name = shortened(named(series.name) or title, 26).capitalize()
    axes.set_title(name, loc="left", size=17, weight="bold", color=_INK, pad=28, parse_math=False)
    axes.text(
        0, 1.04, caption, transform=axes.transAxes, size=_POINTS, color=_FAINT, parse_math=False
    )
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=not series.is_reading, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _place: label(value))
    axes.tick_params(labelsize=_POINTS, length=0, pad=6, colors=_FAINT)
    axes.margins(y=0.12)
    axes.grid(axis="y", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(_FAINT)
