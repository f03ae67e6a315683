"""One turn: journal the message, recall, ask the model, journal the reply."""

import re
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

from dormouse.assistant import reminders
from dormouse.assistant.agenda import brief, listing
from dormouse.assistant.chat import session, why
from dormouse.assistant.chat.browsing import Browser, Offer, WebActivity
from dormouse.assistant.chat.prompt import Prompt, SmallPrompt
from dormouse.assistant.chat.read_tools import AFTER_A_SEARCH, UNTRUSTED_ORIGINS
from dormouse.assistant.chat.receipts import receipt
from dormouse.assistant.chat.steering import FollowUp
from dormouse.assistant.chat.tools import Toolbox
from dormouse.assistant.home import Home
from dormouse.assistant.notes import documents
from dormouse.assistant.notes.always import always
from dormouse.dates import occasion
from dormouse.llm import ModelError, Reply
from dormouse.memory import Change, Message, Origin, changes, message_id
from dormouse.text.words import fold
from dormouse.web import host_of, unlinked, without_links

NAME = "Dormouse"
_NEW_SESSION = "new session"
# Not left to the model, which might play along and promise to keep nothing.
_MEANS_INCOGNITO = re.compile(r"incognito|off the record", re.IGNORECASE)
_NOT_INCOGNITO = "Incognito is off, so that message was kept. /incognito starts it."
_LOOK_BACK = 4  # messages within which "read it" can mean a forward


@dataclass(frozen=True)
class Answer:
    message: Message
    changes: tuple[Change, ...] = ()
    """What the model's tools changed in the notes, for the owner to see and perhaps undo."""
    stopped: bool = False
    cut_off: bool = False
    web: WebActivity = field(default_factory=WebActivity)
    follow_up: FollowUp = field(default_factory=FollowUp)

    def receipts(self) -> list[str]:
        changed = (receipt(change, self.message.text) for change in self.changes)
        return [*changed, *self.follow_up.receipts]


@dataclass(frozen=True)
class Composed:
    """A reply and what went into it. None of it has been stored."""

    reply: Reply
    hits: tuple[str, ...]
    toolbox: Toolbox
    web: WebActivity
    pages: tuple[Message, ...]
    """The linked pages, as the model was shown them."""

    @property
    def medium(self) -> str:
        return AFTER_A_SEARCH if self.web.results else ""


def new_message(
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
    now = home.now()
    return Message(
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


def hear(home: Home, text: str, **details: Any) -> Message:
    """Journal a `new_message`. A second call with the same id adds nothing."""
    message = new_message(home, text, **details)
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
    accepted: Offer | None = None,
    on_text: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
    outdated: Callable[[], bool] | None = None,
    wait: bool = False,
) -> Answer | None:
    """Reply to journalled messages. A second call returns the same reply from the journal.

    There is no answer, and none is journalled, if `outdated` says that more has come in meanwhile.
    """
    last = messages[-1]
    reply_id = message_id("reply", last.id)
    if given := home.memory.journal.get(reply_id, home.now().date()):
        return Answer(given)
    composed = compose(
        home,
        messages,
        partial(session.before, home, messages[0]),
        quote=quote,
        accepted=accepted,
        on_text=on_text,
        stop=stop,
        wait=wait,
    )
    reply, toolbox, web = composed.reply, composed.toolbox, composed.web
    if outdated and outdated() and not (toolbox.changes or web.queries):
        return None
    toolbox.agenda.save_mentioned(toolbox.changes)
    toolbox.save_stated_rules()
    # Only now, so that this turn's recall is not filled with the page itself.
    for page in web.pages:
        text = documents.save_page(home, page, last.time)
        source = {"origin": "document", "speaker": host_of(page.url), "medium": "document"}
        hear(home, text, id=message_id("link", last.id, page.url), time=last.time, **source)
    why.record(home, reply_id, last, composed.hits)
    details = {"origin": "assistant", "medium": composed.medium, "reply_to": last.id}
    said = hear(home, reply.text or "…", id=reply_id, **details)
    if any(m.origin == "owner" and _MEANS_INCOGNITO.search(m.text) for m in messages):
        toolbox.steering.follow_up.receipts.append(_NOT_INCOGNITO)
    return Answer(
        said, tuple(toolbox.changes), reply.stopped, reply.cut_off, web, _follow_up(home, toolbox)
    )


def compose(
    home: Home,
    messages: Sequence[Message],
    history: Callable[[int], list[Message]],
    *,
    quote: str = "",
    accepted: Offer | None = None,
    on_text: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
    wait: bool = False,
    instructions: str = "",
    only_tools: Collection[str] | None = None,
) -> Composed:
    """Read the links, recall, and ask the model. Only a tool may write: incognito relies on it.

    `history` gives the session so far, in so many characters. `quote` is the text that the
    messages reply to, and `accepted` what the owner has just approved. With `wait`, recall waits
    for its models.
    """
    now, model = home.now(), home.model
    known, rules = always(home, wait=wait), home.memory.notes.standing().rules
    prompt = (SmallPrompt if model.small else Prompt)(known, rules, home.settings)
    system = "\n\n".join(filter(None, [prompt.system(), instructions]))
    room = max(0, model.reply_chars - len(system) - sum(len(m.text) for m in messages))
    replied = _replied_to(home, messages)
    quote = quote or (replied.text if replied else "")

    browser = Browser(home, messages)
    previous = [m for m in history(room) if m.origin != "assistant"][-_LOOK_BACK:]
    pages = browser.gather([replied] if replied else previous, accepted, room // 3)
    room = max(0, room - sum(len(page.text) for page in pages))

    week = listing.ahead(home)
    agenda = listing.for_model(week, now, room // 6)
    room -= sum(map(len, agenda))

    budget = min(home.settings.recall_budget, max(room * 2 // 3, 1000))
    earlier = history(room - budget)
    asked = "\n".join(filter(None, [*(message.text for message in messages), quote[:500]]))
    recalled = home.recall.recall(
        without_links(asked) if browser.subject else asked,
        now,
        budget=budget,
        recent=[*earlier, *messages],
        always=known,
        page=browser.subject,
        wait=wait,
    )

    toolbox = Toolbox(
        home,
        [*pages, *messages],
        [*earlier, replied] if replied else earlier,
        recalled_untrusted=[hit.text for hit in recalled.hits if hit.origin in UNTRUSTED_ORIGINS],
    )
    toolbox.reading.untrusted += (item.title for item in week if item.calendar)
    offered = [*browser.tools(toolbox.reading), *toolbox.tools()]
    tools = [tool for tool in offered if only_tools is None or tool.__name__ in only_tools]
    turns = prompt.turns(earlier, [*pages, *messages], recalled, now, quote, agenda)
    try:
        reply = model.reply(
            system,
            turns,
            home.ledger.allowance("chat"),
            tools=() if model.embedded else tools,
            on_text=on_text,
            stop=stop,
        )
    except ModelError as error:
        if not browser.activity.queries:
            raise
        # The owner must see what was searched for, and a second try must not search again.
        reply = Reply(f"I searched the web, but could not finish my reply. {error}")
    if untrusted := toolbox.reading.untrusted:
        # Outside text could have the model put memory into a link, for the owner to tap.
        shown = "\n".join([system, *(turn.text for turn in turns), *untrusted])
        reply = replace(reply, text=unlinked(reply.text, shown))
    hits = tuple(hit.id for hit in recalled.relevant)
    return Composed(reply, hits, toolbox, browser.activity, tuple(pages))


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


def _follow_up(home: Home, toolbox: Toolbox) -> FollowUp:
    """Reminders that followed an event, clashes, and the one offer of the morning brief."""
    follow_up = toolbox.steering.follow_up
    added = (f for change in toolbox.changes for f in change.new_facts if f.done is None)
    days = {when.first for fact in added if (when := occasion(fact.text, fact.said))}
    if moved := {f.id for c in toolbox.changes if c.kind != "add" for f in c.facts}:
        reminders.follow_events(home)
        tied = reminders.tied_to(home, moved)
        follow_up.receipts += (f"Its reminder: {reminder.describe()}" for reminder in tied)
    follow_up.receipts += (line for day in sorted(days) for line in listing.clashes_on(home, day))
    if not (follow_up.review or follow_up.forget):
        follow_up.offer_brief = brief.take_offer(home, saved_an_event=bool(days))
    return follow_up


def _replied_to(home: Home, messages: Sequence[Message]) -> Message | None:
    ids = (message.reply_to for message in messages if message.reply_to)
    return next(filter(None, map(home.memory.journal.get, ids)), None)
