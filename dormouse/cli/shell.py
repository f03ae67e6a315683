"""What every command shares: opening the home, common options, and safe output."""

import dataclasses
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse import settings
from dormouse.errors import StorageError

if TYPE_CHECKING:
    from dormouse.assistant import Home
    from dormouse.memory import Change

# Control characters, except tab and newline, and the overrides that reverse text on screen.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")
_FIRST_PAUSE, _LONGEST_PAUSE = 3.0, 300.0  # seconds between lines of progress in a log


def parse_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is not an ISO 8601 time such as 2026-03-03T23:50:00+01:00"
        ) from None


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Now = Annotated[
    datetime | None,
    typer.Option(parser=parse_time, metavar="TIME", help="Stands in for the clock (ISO 8601)."),
]


@contextmanager
def open_home(ctx: typer.Context, now: datetime | None = None) -> Iterator["Home"]:
    """The home named by --home. A `now` with no offset is in the home's zone."""
    from dormouse.assistant import Home

    loaded = settings.load(ctx.obj)
    stopped = now and now.replace(tzinfo=now.tzinfo or loaded.zone)
    home = Home(loaded, lambda: stopped) if stopped else Home(loaded)
    try:
        yield home
    finally:
        with suppress(StorageError):
            tell_notices(home)
        home.close()


def tell_notices(home: "Home") -> None:
    for notice in home.state.notices.untold():
        warn(notice.text)
        home.state.notices.told(notice)


def update_index(home: "Home") -> None:
    with progress("Embedding") as tell:
        if not home.recall.get_ready(tell):
            warn(
                "Many messages are not embedded yet, and are found by keyword only. "
                "`dormouse run` and `dormouse chat` embed them in the background."
            )


def printable(text: str) -> str:
    """Replaces control characters, so that stored text cannot act as a terminal escape."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text), flush=True)


def warn(text: str) -> None:
    """A warning or a progress message, on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def emit_json(value: object) -> None:
    """One line of JSON. Dataclasses, dates and paths are converted."""
    line = json.dumps(value, ensure_ascii=False, default=_plain)
    print(re.sub(r"[\x7f-\x9f\u2028-\u202e]", lambda m: f"\\u{ord(m[0]):04x}", line), flush=True)


def report(as_json: bool, value: object, lines: Iterable[str]) -> None:
    """A command's result: `value` as JSON, or else `lines`."""
    if as_json:
        emit_json(value)
    else:
        say("\n".join(lines))


def report_changes(as_json: bool, changes: Sequence["Change"]) -> None:
    brief = [{"id": c.id, "kind": c.kind, "path": c.path, "summary": c.summary} for c in changes]
    lines = [f"{change.summary} ({change.path}, change {change.id})" for change in changes]
    report(as_json, {"changes": brief}, lines or ["Nothing to change."])


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, fed with (done, total). A log gets a line now and then."""
    if not sys.stderr.isatty():
        from dormouse.assistant.progress import StageProgress

        stage, logged, pause = StageProgress(label), time.monotonic(), _FIRST_PAUSE

        def log(done: int, total: int) -> None:
            nonlocal logged, pause
            stage.tell(done, total)
            if done < total and time.monotonic() > logged + pause:
                logged, pause = time.monotonic(), min(2 * pause, _LONGEST_PAUSE)
                warn(stage.line())

        yield log
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
