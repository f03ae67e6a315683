"""Composing a reply: read the links, recall, and ask the model. Only a tool may write."""

import re
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from dormouse.agenda.listing import WEEK
from dormouse.chat.actions import CallTool, ReadLink, Sending
from dormouse.chat.approvals import Approval
from dormouse.chat.browsing import WebActivity, asks_to_read
from dormouse.chat.exchange import AFTER_A_SEARCH, TOOL_RESULT, Exchange
from dormouse.chat.outside import calls
from dormouse.chat.prompt import Prompt, SmallPrompt
from dormouse.chat.session import last_fitting
from dormouse.chat.steps import Deeds, Step
from dormouse.chat.toolbox import Toolbox
from dormouse.chat.tools.events import agenda_lines
from dormouse.chat.trust import Effect
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.llm import Allowance, ModelError, Reply, Turn
from dormouse.memory import Change, Message, message_id
from dormouse.memory.secrets import Secrets
from dormouse.notes.always import always
from dormouse.notes.messages import new_message
from dormouse.tallies.totals import Selection
from dormouse.web import unlinked, without_links

_LOOK_BACK = 4  # messages within which "read it" can mean a forward
_UNFINISHED_PLACEHOLDER = re.compile(r"\[(?:s(?:e(?:c(?:r(?:e(?:t[:\w]*)?)?)?)?)?)?$")
_UNANSWERED = (
    "None of this card, shown under your last reply, has been done. If the owner now wants part "
    "of it, call the tools for that part.\n"
)


@dataclass(frozen=True)
class Listener:
    """Gets the whole reply so far as it is written, and can stop it."""

    on_text: Callable[[str], None]
    stop: threading.Event | None = None


@dataclass(frozen=True)
class Answer:
    message: Message
    """As it is journalled, with placeholders for secrets."""
    secrets: Secrets = field(default_factory=Secrets)
    changes: tuple[Change, ...] = ()
    receipt: tuple[str, ...] = ()
    undo: str = ""
    """The id that takes back all that the receipt lists."""
    card: Approval | None = None
    web: WebActivity = field(default_factory=WebActivity)
    stopped: bool = False
    cut_off: bool = False
    offer_brief: bool = False
    chart: Selection | None = None

    @property
    def text(self) -> str:
        """As the owner reads it."""
        return self.secrets.reveal(self.message.text)


@dataclass(frozen=True)
class Composed:
    """An answer that has not been stored, and what went into it."""

    answer: Answer
    turn: Exchange
    hits: tuple[str, ...]
    pages: tuple[Message, ...]
    """The linked pages, as the model was shown them."""
    proposed: bool
    """Whether a tool call waits on the card."""
    is_nothing: bool
    """Whether a routine ended with nothing to report."""


def compose(
    home: Home,
    messages: Sequence[Message],
    history: Callable[[int], list[Message]],
    *,
    deeds: Deeds,
    quote: str = "",
    approved: Sequence[Sending] = (),
    unanswered: Approval | None = None,
    listener: Listener | None = None,
    wait: bool = False,
    instructions: str = "",
    effects: Collection[Effect] = tuple(Effect),
    unattended: Allowance | None = None,
) -> Composed:
    """`history` gives the session so far, in so many characters. `quote` is the text that the
    messages reply to. With `wait`, recall waits for its models. A routine's run is
    `unattended`, and spends that allowance."""
    now, model = home.now(), home.model
    known, rules = always(home, wait=wait), home.memory.notes.standing().rules
    prompt = (SmallPrompt if model.small else Prompt)(known, rules, home.settings)
    system = "\n\n".join(filter(None, [prompt.system(), instructions]))
    room = max(0, model.reply_chars - len(system) - sum(len(m.text) for m in messages))
    replied = _replied_to(home, messages)
    to_call = [each for each in approved if isinstance(each, CallTool)]
    task = to_call[0].request if to_call else ""
    earlier = calls.with_results(home, history(room), task)
    if task and all(message.id != task for message in earlier):
        earlier[:0] = filter(None, [home.memory.journal.get(task)])
    in_view = [*earlier, replied] if replied else earlier
    kept = Effect.CHANGES in effects  # Incognito may change nothing.
    turn = Exchange(home, in_view, messages, task=task, unattended=bool(unattended), is_kept=kept)
    quote = turn.secrets.mask(quote or (turn.earlier[-1].text if replied else ""))

    previous = [replied] if replied else [m for m in earlier if not m.by_assistant][-_LOOK_BACK:]
    on_the_web = [each for each in approved if not isinstance(each, CallTool)]
    sources = turn.browser.gather(messages, previous, on_the_web, room // 3)
    if unanswered:
        sources.append(("Dormouse", _UNANSWERED + unanswered.outline))
    pages = turn.shown([_document(messages[-1], *source) for source in sources])
    results = [calls.run(turn, call) for call in to_call]
    room = max(0, room - sum(len(page.text) for page in (*pages, *results)))
    agenda = agenda_lines(turn, now.date(), now.date() + timedelta(WEEK - 1), room // 6)
    room -= sum(map(len, agenda))

    budget = min(home.settings.recall_budget, max(room * 2 // 3, 1000))
    recent = last_fitting(turn.earlier[: len(earlier)], room - budget)
    if turn.task.id == task and turn.task not in recent:
        recent.insert(0, turn.task)
    said = [turn.task] if task else turn.messages
    asked = "\n".join(filter(None, [*(message.text for message in said), quote[:500]]))
    subject = turn.browser.subject
    recalled = home.recall.recall(
        without_links(asked) if subject else asked,
        now,
        budget=budget,
        recent=[*recent, *turn.messages],
        always=known,
        page=subject,
        wait=wait,
    )
    turn.recalled(recalled.hits)

    toolbox = Toolbox(turn, deeds)
    turns = prompt.turns(recent, [*pages, *results, *turn.messages], recalled, now, quote, agenda)
    tools = () if model.embedded else toolbox.offered(effects)
    reply = _ask(turn, system, turns, tools, listener, unattended or home.ledger.allowance("chat"))
    text, web = turn.secrets.mask_known(reply.text), turn.browser.activity
    if turn.outside:
        # Outside text could have the model put memory into a link, for the owner to tap.
        text = unlinked(text, "\n".join([system, *(each.text for each in turns), *turn.outside]))
    saw_results = web.results or turn.results or any(m.medium == TOOL_RESULT for m in recent)
    medium = AFTER_A_SEARCH if saw_results else ""
    waiting = (*toolbox.waiting, *turn.browser.unread)
    answer = Answer(
        new_message(home, text or "…", origin="assistant", medium=medium),
        turn.secrets,
        receipt=tuple(turn.calls),
        card=Approval(waiting) if waiting else None,
        web=web,
        stopped=reply.stopped,
        cut_off=reply.cut_off,
        chart=turn.chart or recalled.chart,
    )
    hits = tuple(hit.id for hit in recalled.relevant)
    return Composed(answer, turn, hits, tuple(pages), bool(toolbox.waiting), reply.is_nothing)


def chosen(card: Approval, messages: Sequence[Message]) -> tuple[Step, ...] | None:
    """The steps that the owner's message approves. None unless it is only an answer to the card."""
    if len(messages) > 1 or not messages[0].by_owner:
        return None
    only_links = all(isinstance(step.action, ReadLink) for step in card.steps)
    text = messages[0].text
    return card.steps if only_links and asks_to_read(text) else card.chosen_by(text)


def _ask(
    turn: Exchange,
    system: str,
    turns: Sequence[Turn],
    tools: Sequence[Callable[..., str]],
    listener: Listener | None,
    allowance: Allowance,
) -> Reply:
    home, secrets = turn.home, turn.secrets
    whole = "\n".join([system, *(each.text for each in turns)])
    secrets.look_up(secrets.mask_known(whole), home.memory)
    # The embedded model runs in this process, and cannot copy a placeholder.
    prepared = secrets.reveal if home.model.embedded else secrets.mask_known

    def show(text: str) -> None:
        if listener:
            secrets.look_up(text, home.memory)
            listener.on_text(secrets.reveal(_UNFINISHED_PLACEHOLDER.sub("", text)))

    try:
        reply = home.model.reply(
            prepared(system),
            [replace(each, text=prepared(each.text)) for each in turns],
            allowance,
            tools=tools,
            on_text=show if listener else None,
            stop=listener.stop if listener else None,
        )
    except ModelError as error:
        if turn.calls:  # a second try must not call again
            return Reply(_("I could not finish my reply. {error}").format(error=error))
        if not turn.browser.activity.queries:
            raise
        # The owner must see what was searched for, and a second try must not search again.
        return Reply(
            _("I searched the web, but could not finish my reply. {error}").format(error=error)
        )
    secrets.look_up(secrets.mask_known(reply.text), home.memory)
    return reply


def _document(beside: Message, source: str, text: str) -> Message:
    """A message for this turn's prompt only. It is never journalled."""
    return Message(message_id(), beside.conversation, beside.time, source, "document", text)


def _replied_to(home: Home, messages: Sequence[Message]) -> Message | None:
    ids = (message.reply_to for message in messages if message.reply_to)
    return next(filter(None, map(home.memory.journal.get, ids)), None)
