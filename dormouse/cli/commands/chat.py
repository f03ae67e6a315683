"""The assistant in the terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Now, open_home, say, tell_notices, warn
from dormouse.errors import DormouseError
from dormouse.lang.translation import N_, _

if TYPE_CHECKING:
    from dormouse.cli.conversation import TerminalConversation
    from dormouse.home import Home

commands = typer.Typer()

SMALL_MODEL = N_(
    "You are talking to the embedded model. It is free and private, but small: it makes "
    "things up and has no tools. For a better one, run `dormouse init` or set "
    "DORMOUSE_MODEL."
)
HINT = N_(
    "Any command works here after a slash, as in /why or /help. /new starts afresh, "
    "/incognito goes off the record, and /quit ends."
)
_NOT_IN_CHAT = ("chat", "run", "mcp", "init")


@commands.command()
def chat(
    ctx: typer.Context,
    incognito: Annotated[
        bool, typer.Option("--incognito", help="Recall as usual, and keep nothing but the cost.")
    ] = False,
    now: Now = None,
) -> None:
    """Chat in the terminal. With piped input, print one reply for each line."""
    from dormouse.agenda import phone
    from dormouse.cli.conversation import TerminalConversation

    live = sys.stdin.isatty()
    failed = False
    with open_home(ctx, now) as home:
        conversation = TerminalConversation(home, live=live)
        if home.model.embedded:
            warn(_(SMALL_MODEL))
        if live:
            warn(_(HINT))
            home.recall.start()
            threading.Thread(target=_warm, args=(home,), daemon=True).start()
        if incognito:
            conversation.switch(True)
        for line in _typed() if live else filter(None, map(str.strip, sys.stdin)):
            if conversation.timed_out():
                # Going on would journal a line that was meant to be incognito.
                warn(_("This chat was idle for an hour, so it ends here. That line was not sent."))
                break
            if line.split()[0] in ("/quit", "/exit"):
                break
            try:
                _handle(home, conversation, line, now)
            except DormouseError as error:
                warn(str(error))
                failed = not live
            tell_notices(home)
            if not conversation.incognito:
                phone.send_changes(home)
                home.backups.make_if_due()
        if conversation.incognito:
            conversation.switch(False)
    raise typer.Exit(int(failed))


def _handle(home: "Home", conversation: "TerminalConversation", line: str, now: Now) -> None:
    from dormouse.chat.incognito import check_command, is_asked_by_meaning, switch_in

    words = line[1:].split() if line.startswith("/") else []
    if line.casefold().strip(".!") in ("dream", "consolidate memory"):
        words = ["dream"]
    if switch := switch_in(line, conversation.incognito is not None):
        conversation.switch(*switch)
    elif not (words or conversation.incognito) and is_asked_by_meaning(home, line):
        conversation.switch(True, line)
    elif words == ["new"]:
        conversation.new_session()
    elif words in ([], ["yes"], ["no"]):
        conversation.reply("".join(words) or line)
    else:
        conversation.last_shown = ""
        if conversation.incognito:
            check_command(words[0])
        if words == ["undo"]:
            conversation.undo_last()
        elif not _command(home, words, now):
            conversation.reply(line)


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives input() line editing)
    while True:
        try:
            if line := input("\n" + _("You:") + " ").strip():
                yield line
        except (EOFError, KeyboardInterrupt):
            say()
            return


def _warm(home: "Home") -> None:
    # If the model cannot load, the first reply hits the same error and reports it.
    with suppress(DormouseError):
        home.model.warm()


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
