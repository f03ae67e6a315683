"""What every command shares: opening the home, common options, and safe output."""

import dataclasses
import inspect
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import date, datetime
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

from dormouse.errors import StorageError, UnreadableError

if TYPE_CHECKING:
    from dormouse.home import Home
    from dormouse.memory import Change

# Control characters, except tab and newline, and the overrides that reverse text on screen.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")
_FIRST_PAUSE, _LONGEST_PAUSE = 3.0, 300.0  # seconds between lines of progress in a log
_LARGEST_INPUT = 20 * 2**20
_IN_OWNERS_LANGUAGE = ("chat", "brief")  # the bot and the view page see to it themselves
_USE_A_MODEL = ("chat", "run", "dream", "score-model")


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


Output = tuple[object, Iterable[str]]
"""A command's result, for --json and as lines of text."""


class Described(Protocol):
    def lines(self) -> list[str]: ...


def on_home(app: typer.Typer, name: str | None = None) -> Callable[[Callable[..., Output]], None]:
    """Add a command whose first argument is the open home. It gains --now and --json."""

    def register(operation: Callable[..., Output]) -> None:
        def command(
            ctx: typer.Context, now: Now = None, as_json: Json = False, **own: object
        ) -> None:
            with open_home(ctx, now) as home:
                report(as_json, *operation(home, **own))

        context, *common, _ = inspect.signature(command).parameters.values()
        _, *own = inspect.signature(operation).parameters.values()
        signature = inspect.Signature([context, *own, *common])
        vars(command)["__signature__"] = signature
        command.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
        app.command(name or operation.__name__, help=inspect.getdoc(operation))(command)

    return register


@contextmanager
def open_home(
    ctx: typer.Context,
    now: datetime | None = None,
    *,
    attended: bool = True,
    read_only: bool = False,
) -> Iterator["Home"]:
    """The home named by --home. Unless `attended`, nobody reads the log, so notices are kept."""
    from dormouse.home import Home
    from dormouse.lang.translation import speaking

    home = Home.at(ctx.obj, now, read_only=read_only)
    speaks = ctx.find_root().invoked_subcommand in _IN_OWNERS_LANGUAGE
    try:
        offer_provider(ctx, home)
        with speaking(lambda: home.language) if speaks else nullcontext():
            yield home
    finally:
        if home.settings.caldav_url:
            from dormouse.agenda import phone

            phone.finish(home)
        if attended:
            with suppress(StorageError):
                tell_notices(home)
        home.close()


def offer_provider(ctx: typer.Context, home: "Home") -> None:
    """Ask before a key from the environment is used. With nobody to ask, say how to choose."""
    from dormouse.settings import DEFAULT_MODELS, EMBEDDED_MODEL

    command, providers = ctx.find_root().invoked_subcommand, home.settings.unchosen_providers
    if not providers or command not in (*_USE_A_MODEL, "status"):
        return
    if command == "status" or not (sys.stdin.isatty() and sys.stderr.isatty()):
        warn(
            f"{providers[0].upper()}_API_KEY is set, but no model is chosen, so the embedded one "
            f"answers. To choose, run `dormouse init` or set "
            f"DORMOUSE_MODEL={DEFAULT_MODELS[providers[0]]}.",
        )
        return
    for provider in providers:
        question = (
            f"{provider.upper()}_API_KEY is set. Use {DEFAULT_MODELS[provider]}? Your messages "
            "and what is recalled for them would go to that provider, at your cost"
        )
        if typer.confirm(question, default=False, err=True):
            home.configure(model=DEFAULT_MODELS[provider])
            return
    home.configure(model=EMBEDDED_MODEL)
    warn("Staying with the embedded model. `dormouse init` changes that.")


def tell_notices(home: "Home") -> None:
    for notice in home.state.notices.untold():
        warn(notice.text)
        home.state.notices.told(notice)


def read_input(name: str) -> str:
    """The text of a file however it was saved, or of standard input if `name` is a dash."""
    from dormouse.lang.encoding import decode

    called = "The input" if name == "-" else name
    try:
        if name != "-":
            with Path(name).open("rb") as file:
                data = file.read(_LARGEST_INPUT + 1)
        elif sys.stdin.isatty():
            raise UnreadableError("There is nothing to read. Name a file, or pipe the text in.")
        elif hasattr(sys.stdin, "buffer"):
            data = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
        else:
            data = sys.stdin.read().encode()
    except OSError as error:
        raise UnreadableError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    if len(data) > _LARGEST_INPUT:
        raise UnreadableError(f"{called} is over {_LARGEST_INPUT >> 20} MB. Split it.")
    return decode(data, called)


def printable(text: str) -> str:
    """Replaces control characters, so that stored text cannot act as a terminal escape."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str = "") -> None:
    """A result, on standard output."""
    from dormouse.memory.secrets import ITS_SOURCE

    print(printable(ITS_SOURCE.sub("", text)), flush=True)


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
    elif text := "\n".join(lines):
        say(text)


def shown(result: Described) -> Output:
    return result, result.lines()


def changed(changes: Sequence["Change"]) -> Output:
    brief = [{"id": c.id, "kind": c.kind, "path": c.path, "summary": c.summary} for c in changes]
    lines = [f"{change.summary} ({change.path}, change {change.id})" for change in changes]
    return {"changes": brief}, lines or ["Nothing to change."]


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        shown = (field for field in dataclasses.fields(value) if field.repr)
        return {field.name: getattr(value, field.name) for field in shown}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, fed with (done, total). A log gets a line now and then."""
    if not sys.stderr.isatty():
        from dormouse.progress import StageProgress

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
