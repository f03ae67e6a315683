"""One turn: journal the message, recall, ask the model, journal the reply."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from dormouse.assistant.chat import session, why
from dormouse.assistant.chat.prompt import Prompt, SmallPrompt
from dormouse.assistant.chat.read_tools import UNTRUSTED_ORIGINS
from dormouse.assistant.chat.tools import Toolbox
from dormouse.assistant.home import Home
from dormouse.llm import ModelError, Reply
from dormouse.memory import Change, Message, Origin, changes, message_id
from dormouse.text.words import fold

NAME = "Dormouse"
_NEW_SESSION = "new session"


@dataclass(frozen=True)
class Answer:
    message: Message
    changes: tuple[Change, ...] = ()
    """What the model's tools changed in the notes, for the owner to see and perhaps undo."""
    stopped: bool = False
    cut_off: bool = False


def hear(
    home: Home,
    text: str,
    *,
    id: str | None = None,
    time: datetime | None = None,
    origin: Origin = "owner",
    speaker: str | None = None,
    medium: str = "",
    reply_to: str | None = None,
) -> Message:
    """Journal a message. A second call with the same id adds nothing."""
    now = home.now()
    message = Message(
        id=id or message_id(),
        conversation=session.CONVERSATION,
        time=(time or now).astimezone(now.tzinfo).replace(microsecond=0),
        speaker=speaker or {"owner": home.owner, "assistant": NAME}.get(origin, "Unknown"),
        origin=origin,
        text=text,
        medium=medium,
        reply_to=reply_to,
        opens_session=origin != "assistant" and home.state.value(_NEW_SESSION) is not None,
    )
    if not home.memory.journal.add([message]):
        return home.memory.journal.get(message.id, message.day) or message
    if message.opens_session:
        home.state.set_value(_NEW_SESSION, None)
    return message


def answer(
    home: Home,
    messages: Sequence[Message],
    *,
    quote: str = "",
    on_text: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
    outdated: Callable[[], bool] | None = None,
    wait: bool = False,
) -> Answer | None:
    """Reply to journalled messages. A second call returns the same reply from the journal.

    `quote` is the text that they reply to. With `wait`, recall waits for its models. There is no
    answer, and none is journalled, if `outdated` says that more has come in meanwhile.
    """
    now, model, last = home.now(), home.model, messages[-1]
    reply_id = message_id("reply", last.id)
    if given := home.memory.journal.get(reply_id, now.date()):
        return Answer(given)

    prompt = (SmallPrompt if model.embedded else Prompt)(
        home.memory.notes.standing(), home.settings
    )
    system = prompt.system()
    room = max(0, model.context_chars - len(system) - sum(len(m.text) for m in messages))
    budget = min(home.settings.recall_budget, max(room * 2 // 3, 1000))
    earlier = session.before(home, messages[0], room - budget)
    replied = _replied_to(home, messages)
    quote = quote or (replied.text if replied else "")
    asked = "\n".join(filter(None, [*(message.text for message in messages), quote[:500]]))
    recalled = home.recall.recall(
        asked, now, budget=budget, recent=[*earlier, *messages], wait=wait
    )

    toolbox = Toolbox(
        home,
        messages,
        [*earlier, replied] if replied else earlier,
        recalled_untrusted=any(hit.origin in UNTRUSTED_ORIGINS for hit in recalled.hits),
    )
    try:
        reply = model.reply(
            system,
            prompt.turns(earlier, messages, recalled, now, quote),
            home.ledger.allowance("chat"),
            tools=() if model.embedded else toolbox.tools(),
            on_text=on_text,
            stop=stop,
        )
    except ModelError as error:
        if not toolbox.changes:
            raise
        # The owner must see what was changed, and a second try must not change it again.
        reply = Reply(f"I made a change, but could not finish my reply. {error}")
    if outdated and outdated() and not toolbox.changes:
        return None
    toolbox.save_stated_rules()
    why.record(home, reply_id, last, [hit.id for hit in recalled.hits])
    said = hear(home, reply.text or "…", id=reply_id, origin="assistant", reply_to=last.id)
    return Answer(said, tuple(toolbox.changes), reply.stopped, reply.cut_off)


def revise(home: Home, message: Message, text: str) -> tuple[Change, ...]:
    """Journal an edit. A fact whose quote is no longer in the message waits for review."""
    revised = home.memory.journal.revise(message, text, home.now().replace(microsecond=0))
    quote_gone = {
        fact.id
        for record in home.memory.history.citing(message.id)
        for evidence in record.change.evidence
        if evidence.source.id == message.id and fold(evidence.quote) not in fold(revised.text)
        for fact in record.change.new_facts
    }
    held = [
        changes.hold(fact, "edited", reason="The message that it came from was edited.")
        for fact in home.memory.notes.facts()
        if fact.id in quote_gone and fact.status == "current" and len(fact.sources) == 1
    ]
    return home.memory.apply(held, "owner", home.now()).applied


def new_session(home: Home) -> None:
    """The next message starts afresh, without the recent turns."""
    home.state.set_value(_NEW_SESSION, "1")


def _replied_to(home: Home, messages: Sequence[Message]) -> Message | None:
    ids = (message.reply_to for message in messages if message.reply_to)
    return next(filter(None, map(home.memory.journal.get, ids)), None)
