"""One kept turn: answer a card or compose a reply, then journal it with its receipt and card."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dormouse.agenda import brief
from dormouse.chat import approvals, session
from dormouse.chat.actions import CallTool, Sending
from dormouse.chat.compose import Answer, Composed, Listener, chosen, compose
from dormouse.chat.exchange import AFTER_A_SEARCH
from dormouse.chat.outside import calls
from dormouse.chat.steps import Deeds, Step, for_owner
from dormouse.chat.tools.events import mentioned
from dormouse.chat.tools.facts import stated_rules
from dormouse.chat.tools.reminders import said_done
from dormouse.chat.tools.tallies import reported
from dormouse.errors import RefusedError, StorageError
from dormouse.home import Home
from dormouse.lang.dates import occasion
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Change, Message, changes, layout, message_id
from dormouse.memory.secrets import Secrets, reveal
from dormouse.notes import documents, why
from dormouse.notes.messages import hear
from dormouse.tallies.recording import Recorder
from dormouse.web import host_of


def answer(
    home: Home,
    messages: Sequence[Message],
    *,
    quote: str = "",
    last_shown: str | None = None,
    approved: Sequence[Step] = (),
    listener: Listener | None = None,
    outdated: Callable[[], bool] | None = None,
    wait: bool = False,
) -> Answer | None:
    """Reply to journalled messages. A second call returns the same reply from the journal.

    `last_shown` is the id of the reply that the owner saw last, or empty if that was something
    else. There is no answer, and none is journalled, if `outdated` says that more has come in.
    """
    last, deeds = messages[-1], Deeds()
    reply_id = message_id("reply", last.id)
    if given := home.memory.journal.get(reply_id, home.now().date()):
        return recorded(home, given)
    if warning := approvals.already_sent(home, last.id):
        details = {"origin": "assistant", "medium": AFTER_A_SEARCH, "reply_to": last.id}
        text = _("I was interrupted. {warning}").format(warning=warning)
        return recorded(home, hear(home, text, id=reply_id, **details))
    history = partial(session.before, home, messages[0])
    if last_shown is None:
        last_shown = session.last_reply(home, messages[0])
    card = approvals.shown_with(home, last_shown)
    if card and (typed := chosen(card, messages)) is not None:
        approvals.take(home, card.id)
        card, approved = None, typed
    deeds.do_approved(home, (s for s in approved if not isinstance(s.action, Sending)))
    requests = [step.action for step in approved if isinstance(step.action, Sending)]
    if approved and not requests:
        text = for_owner("\n".join(deeds.lines), home.now().date())
        said = hear(home, text, id=reply_id, origin="assistant", reply_to=last.id)
        return _with_receipt(home, recorded(home, said), deeds)
    composed = compose(
        home,
        messages,
        history,
        deeds=deeds,
        quote=quote,
        approved=requests,
        unanswered=card,
        listener=listener,
        wait=wait,
    )
    has_acted = deeds.lines or composed.answer.web.queries or composed.turn.calls
    if outdated and outdated() and not has_acted:
        return None
    try:
        kept = _keep(home, composed, reply_id)
        with suppress(RefusedError):  # the dream reads the message again
            for step in reported(home, messages, list(deeds.reversals), wait=wait):
                deeds.do(home, step, "assistant")
        _save_what_was_missed(composed, deeds)
        return _with_receipt(home, kept, deeds)
    except StorageError as error:
        lines = [*composed.turn.calls, *deeds.lines, not_kept(error)]
        receipt = _receipt(home, composed.answer.message, lines)
        return replace(composed.answer, receipt=receipt, card=None)


def not_kept(error: StorageError) -> str:
    return _("This was not saved. {error}").format(error=error)


def recorded(home: Home, reply: Message) -> Answer:
    """A journalled reply, with its receipt and any card that still waits."""
    secrets, done = Secrets(), approvals.undo_with(home, reply.id)
    secrets.look_up(reply.text, home.memory)
    lines = _receipt(home, reply, [step.deed for step in done.steps] if done else [])
    card = approvals.shown_with(home, reply.id)
    secrets.look_up(card.outline if card else "", home.memory)
    return Answer(reply, secrets, receipt=lines, undo=done.id if done else "", card=card)


def approve(home: Home, card_id: str) -> Answer:
    """A tap on a card. It joins the conversation as the owner's yes."""
    card = approvals.take(home, card_id)
    yes = hear(home, "Yes.", id=message_id("tap", card_id), medium="button")
    given = answer(home, [yes], last_shown="", approved=card.steps)
    assert given
    return given


def always_allow(home: Home, card_id: str) -> Answer:
    """A tap on Always allow, which is also a yes to the card's one call."""
    call = approvals.waiting(home, card_id).steps[0].action
    assert isinstance(call, CallTool)
    if (tool := home.servers.current(call.server, call.tool)).version != call.version:
        return approve(home, card_id)  # which says that the tool has changed
    home.servers.allow(tool)
    given = approve(home, card_id)
    command = f"/tools ask {call.server} {call.tool}"
    allowed = _("Always allowed from now on. To end that: {command}").format(command=command)
    return replace(given, receipt=(*given.receipt, allowed))


def revise(home: Home, message: Message, text: str) -> tuple[Change, ...]:
    """Journal an edit. Its records follow it, and a fact whose quote is gone waits for review."""
    revised = home.memory.journal.revise(message, text, home.now().replace(microsecond=0))
    quote_gone = {
        fact.id
        for record in home.memory.history.citing(message.id)
        for evidence in record.change.evidence
        if evidence.source.id == message.id and fold(evidence.quote) not in fold(revised.text)
        for fact in record.change.new_facts
    }
    held = [
        changes.hold(fact, "edited", reason=_("The message that it came from was edited."))
        for fact in home.memory.notes.facts()
        if fact.id in quote_gone and fact.status == "current" and len(fact.sources) == 1
    ]
    recounted = Recorder(home.recall.tallies, home.memory.notes).read(revised)
    return home.memory.apply([*held, *filter(None, [recounted])], "owner", home.now()).applied


def _keep(home: Home, composed: Composed, reply_id: str) -> Answer:
    given, last = composed.answer, composed.turn.messages[-1]
    # Only now, so that this turn's recall is not filled with the page itself.
    for page in given.web.pages:
        text = documents.save_page(home, page, last.time)
        source = {"origin": "document", "speaker": host_of(page.url), "medium": "document"}
        hear(home, text, id=message_id("link", last.id, page.url), time=last.time, **source)
    calls.keep(home, composed.turn.results, reply_id)
    why.record(home, reply_id, last, composed.hits)
    if given.card:
        approvals.offer(home, given.card, reply_id)
    details = {"origin": "assistant", "medium": given.message.medium, "reply_to": last.id}
    return replace(given, message=hear(home, given.message.text, id=reply_id, **details))


def _save_what_was_missed(composed: Composed, deeds: Deeds) -> None:
    """Plans and rules in the owner's own words, where the model used no tool for them."""
    turn = composed.turn
    facts = [fact for change in deeds.changes for fact in change.facts]
    if composed.proposed or any(occasion(f.text, f.said) or f.done is not None for f in facts):
        return
    # If one is refused, the reply stands and the dream reads the message again.
    with suppress(RefusedError):
        for step in mentioned(turn, " ".join(f.text for f in facts if layout.is_tally(f.path))):
            deeds.do(turn.home, step, "assistant")
        for plan in () if deeds.lines else [*stated_rules(turn), *said_done(turn)]:
            deeds.do(turn.home, plan.step, "assistant")


def _with_receipt(home: Home, given: Answer, deeds: Deeds) -> Answer:
    reply = given.message
    return replace(
        given,
        changes=tuple(deeds.changes),
        receipt=_receipt(home, reply, [*given.receipt, *deeds.lines, *deeds.consequences(home)]),
        undo=approvals.keep_undo(home, deeds.reversals, reply.id) if deeds.reversals else "",
        offer_brief=not given.card and brief.take_offer(home),
    )


def _receipt(home: Home, reply: Message, lines: Sequence[str]) -> tuple[str, ...]:
    """Without the lines that the reply is made of, as it is when the model added nothing."""
    said = dict.fromkeys(for_owner(line, home.now().date()) for line in lines)
    return tuple(reveal(line, home.memory) for line in said if line not in reply.text)
