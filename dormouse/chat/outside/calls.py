"""Making outside calls, and keeping their results for the turns that follow.

A result is a stranger's message. It is never journalled, so no dream and no recall reads it.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import datetime, timedelta
from typing import Any, TypeVar

from dormouse.chat import approvals
from dormouse.chat.actions import CallTool
from dormouse.chat.exchange import TOOL_RESULT, Exchange
from dormouse.chat.outside.arguments import named, revealed, written
from dormouse.chat.steps import Step
from dormouse.connect import ServerError
from dormouse.errors import DormouseError, RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import digest
from dormouse.lang.format import shortened
from dormouse.lang.translation import _
from dormouse.memory import Message, message_id
from dormouse.models.threads import in_background
from dormouse.notes.messages import CONVERSATION

T = TypeVar("T")

RESULT_CHARS = 6000
_LIFETIME = timedelta(days=7)  # as long as a card waits


def fingerprint(turn: Exchange, arguments: dict[str, object]) -> str:
    """Of what would be sent now. A secret can be edited while its card waits."""
    turn.secrets.look_up(written(arguments), turn.home.memory)
    return digest(written(revealed(arguments, turn.secrets)), length=32)


def run(turn: Exchange, call: CallTool) -> Message:
    """Returns the result as the model may see it. A failure is a result too."""
    servers, what = turn.home.servers, named(call)
    failure = _("Not run: {call}. {error}")
    try:
        tool = unless_stopped(turn, lambda: servers.current(call.server, call.tool))
        if (tool.version, fingerprint(turn, call.arguments)) != (call.version, call.shown):
            changed = _("The tool, or a secret in the call, has changed. Ask for it again.")
            raise RefusedError(changed)
        if turn.is_kept:
            approvals.record_sending(turn.home, Step(call, thing=what), turn.messages[-1].id)
        failure = _("Sent, but it may not have run: {call}. {error}")
        sent = revealed(call.arguments, turn.secrets)
        text, succeeded = unless_stopped(turn, lambda: servers.call(tool, sent))
        ran = _("Ran {call}") if succeeded else _("Ran {call}, which reported an error")
        turn.calls.append(ran.format(call=what))
    except DormouseError as error:
        text, problem = "", isinstance(error, ServerError) and servers.tell_problem(call.server)
        turn.calls.append(failure.format(call=what, error=problem or error))
    heading = f"{turn.calls[-1]}\nArguments: {shortened(written(call.arguments), 500)}"
    whole = f"{heading}\n\n{_cut(turn.secrets.mask_known(text))}"
    turn.results.append(_result(message_id(), turn.home.now(), call.server, call.request, whole))
    return turn.shown(turn.results[-1:])[0]


def unless_stopped(turn: Exchange, request: Callable[[], T]) -> T:
    """/stop ends only the wait, since ending the server could leave its work half done."""
    if not turn.stopped.done():
        running = in_background(request)
        either: list[Future[Any]] = [running, turn.stopped]
        wait(either, return_when=FIRST_COMPLETED)
        if running.done():
            return running.result()
    raise RefusedError(_("You stopped the wait."))


def keep(home: Home, results: Sequence[Message], reply_id: str) -> None:
    rows = [(r.id, r.time.timestamp(), r.speaker, r.reply_to, r.text, reply_id) for r in results]
    with home.state.transaction(durable=False) as db:
        db.execute("DELETE FROM tool_results WHERE time < ?", (_oldest(home),))
        db.executemany("INSERT INTO tool_results VALUES (?, ?, ?, ?, ?, ?)", rows)


def with_results(home: Home, messages: Sequence[Message], request: str = "") -> list[Message]:
    """The messages, each reply after the results that it was made from.

    Those for `request` come first if their reply is missing, as when a card is tapped days later.
    """
    query = "SELECT * FROM tool_results WHERE time >= ? ORDER BY rowid"
    ids, zone = {message.id for message in messages}, home.now().tzinfo
    before: dict[str, list[Message]] = {}
    for id, time, server, asked, text, reply in home.state.rows(query, (_oldest(home),)):
        if reply in ids or asked == request:
            result = _result(id, datetime.fromtimestamp(time, zone), server, asked, text)
            before.setdefault(reply if reply in ids else "", []).append(result)
    return [
        *before.get("", []),
        *(m for each in messages for m in (*before.get(each.id, []), each)),
    ]


def _result(id: str, time: datetime, server: str, request: str, text: str) -> Message:
    return Message(id, CONVERSATION, time, server, "document", text, TOOL_RESULT, request)


def _oldest(home: Home) -> float:
    return (home.now() - _LIFETIME).timestamp()


def _cut(text: str) -> str:
    if len(text) <= RESULT_CHARS:
        return text
    note = f"[Cut: these are the first {RESULT_CHARS:,} characters of {len(text):,}.]"
    return f"{text[:RESULT_CHARS]}\n{note}"
