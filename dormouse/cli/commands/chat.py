"""The assistant in the terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from dormouse.cli.shell import Now, open_home, printable, say, tell_notices, warn
from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.assistant import Home
    from dormouse.assistant.chat.turn import Answer
    from dormouse.memory import Message

commands = typer.Typer()

SMALL_MODEL = (
    "You are talking to the embedded model. It is free and private, but small: it makes things "
    "up and has no tools. For a better one, run `dormouse init` or set ANTHROPIC_API_KEY, "
    "OPENAI_API_KEY or DORMOUSE_MODEL."
)
HINT = "Any command works here after a slash, as in /why or /help. /new starts afresh; /quit ends."
_NOT_IN_CHAT = ("chat", "run", "mcp", "init")


@commands.command()
def chat(ctx: typer.Context, now: Now = None) -> None:
    """Chat in the terminal. With piped input, print one reply for each line."""
    from dormouse.assistant.chat import turn

    live = sys.stdin.isatty()
    failed = False
    with open_home(ctx, now) as home:
        if home.model.embedded:
            warn(SMALL_MODEL)
        if live:
            warn(HINT)
            home.recall.start()
            threading.Thread(target=_warm, args=(home,), daemon=True).start()
        for line in _typed() if live else filter(None, map(str.strip, sys.stdin)):
            words = line[1:].split() if line.startswith("/") else []
            try:
                if words[:1] in (["quit"], ["exit"]):
                    break
                if words == ["new"]:
                    turn.new_session(home)
                    say("A fresh session.")
                elif line.casefold().strip(".!") in ("dream", "consolidate memory"):
                    _command(home, ["dream"], now)
                elif not (words and _command(home, words, now)):
                    _converse(home, line, live)
            except DormouseError as error:
                warn(str(error))
                failed = not live
            tell_notices(home)
    raise typer.Exit(int(failed))


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives input() line editing)
    while True:
        try:
            if line := input("\nYou: ").strip():
                yield line
        except (EOFError, KeyboardInterrupt):
            say()
            return


def _warm(home: "Home") -> None:
    # If the model cannot load, the first reply hits the same error and reports it.
    with suppress(DormouseError):
        home.model.warm()


def _converse(home: "Home", line: str, live: bool) -> None:
    from dormouse.assistant.chat import turn

    message = turn.hear(home, line)
    answer = _streamed(home, message) if live else turn.answer(home, [message], wait=True)
    assert answer
    if not live:
        say(" ".join(answer.message.text.split()))
    for change in answer.changes:
        warn(f"{change.summary} (/undo {change.id})")


def _streamed(home: "Home", message: "Message") -> "Answer | None":
    from dormouse.assistant.chat import turn

    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        more = text[len(shown) :] if text.startswith(shown) else f"\n{text}"
        print(printable(more if shown else f"Dormouse: {more}"), end="", flush=True)
        shown = text

    try:
        answer = turn.answer(home, [message], on_text=show, wait=True)
        show(answer.message.text if answer else shown)
        return answer
    finally:
        if shown:
            say()


def _command(home: "Home", words: list[str], now: Now) -> bool:
    """Run a command of the command line. False if there is none of that name."""
    from dormouse.cli.app import application

    root = typer.main.get_group(application())
    name, *rest = ["--help"] if words == ["help"] else words
    if name in _NOT_IN_CHAT or name not in (*root.commands, "--help"):
        return False
    parameters = root.commands[name].params if name in root.commands else []
    if now and any(parameter.name == "now" for parameter in parameters):
        rest += ["--now", now.isoformat()]
    if name in ("remember", "forget", "search", "recall", "check", "who"):
        # In a chat, a sentence is typed without quotes.
        flags = next((n for n, word in enumerate(rest) if word.startswith("--")), len(rest))
        rest[:flags] = [" ".join(rest[:flags])] if flags else []
    with suppress(SystemExit):
        root.main(["--home", str(home.settings.home), name, *rest], "dormouse")
    return True
