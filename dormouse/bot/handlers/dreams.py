"""Dreams: on request, on schedule, held for approval, and in the morning's digest."""

from functools import partial

from dormouse.bot.handlers import changes, review
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, lines, paragraphs, wrap
from dormouse.dream import Digest, DreamResult
from dormouse.dream.output.report import by_importance
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.notes import dreams

group = HandlerGroup(N_("Dreams"))

_CHANGES_SHOWN = 10
_REFUSALS_SHOWN = 3


@group.command("dream", N_("Tidy memory now; /dream preview shows the changes first"), slow=True)
def dream(home: Home, request: Request) -> Card:
    match request.text.lower().lstrip("-"):
        case "" | "now":
            return _outcome(dreams.dream(home))
        case "force":
            return _outcome(dreams.dream(home, force=True))
        case "preview" | "dry-run":
            return _outcome(dreams.preview(home))
    return Card(_("Send /dream to tidy memory now, or /dream preview to see the changes first."))


@group.command("digest", N_("Switch the morning digest on or off"))
def digest(home: Home, request: Request) -> Card:
    if request.text.lower() in {"on", "off"}:
        home.configure(digest=request.text.lower() == "on")
    if home.settings.digest and home.settings.brief:
        return Card(_("The digest is on, as part of the morning brief. /digest off ends it."))
    if home.settings.digest:
        hour = f"{home.settings.digest_time:%H:%M}"
        return Card(_("The digest is on, at {hour}. /digest off ends it.").format(hour=hour))
    return Card(_("The digest is off. /digest on brings it back."))


@group.action("dreams.force", slow=True)
def force(home: Home) -> Card:
    return _outcome(dreams.dream(home, force=True))


@group.action("dreams.approve", slow=True)
def approve(home: Home, plan: str) -> Card:
    return _outcome(dreams.approve(home, int(plan)))


@group.action("dreams.reject")
def reject(home: Home, plan: str) -> Card:
    dropped = dreams.reject(home, int(plan))
    return Card(
        _("Dropped. Memory is as it was.") if dropped else _("That plan is no longer waiting.")
    )


@group.action("dreams.held", once=False)
def show_held(home: Home) -> Card:
    held = dreams.held(home)
    return _outcome(held) if held else Card(_("No dream is waiting for approval."))


@group.action("dreams.diff", once=False)
def whole_diff(home: Home, plan: str) -> Card:
    held = dreams.held(home)
    if held is None or held.plan != int(plan):
        return Card(_("That plan is no longer waiting."))
    return Card(wrap("pre", held.diff, "diff"), [_approval_buttons(held.plan)])


@group.action("dreams.changes", once=False)
def show_changes(home: Home, run: str, start: str = "") -> Card:
    entries = dreams.changes_of(home, int(run))
    none = _("None of that dream's changes is left.")
    return page(
        bold(_("What the dream changed")) if entries else none,
        entries,
        start,
        show=lambda entry: entry.summary,
        buttons=lambda entry: [changes.undo.button(_("Undo {n}"), entry.id)],
        go_to=lambda label, start: show_changes.button(label, run, start),
    )


@group.action("dreams.confirm")
def confirm(home: Home, path: str) -> Card:
    dreams.confirm(home, path)
    return Card(_("Good. {path} counts as checked today.").format(path=path))


@group.job(N_("dream"), slow=True)
def dream_if_due(home: Home) -> None:
    dreams.dream_if_due(home)


@group.job(N_("digest"), slow=True)
def send_digest(home: Home) -> list[Delivery]:
    morning = None if home.settings.brief else dreams.digest(home)  # The brief carries it.
    if morning is None:
        return []
    questions, rows = digest_questions(morning)
    text = paragraphs(lines(*morning.sentences), questions)
    return [Delivery(Card(text, rows), partial(dreams.digest_sent, home, morning))]


def digest_questions(morning: Digest) -> tuple[Styled, list[list[Button]]]:
    """What the digest asks, and all of its buttons."""
    rows = [[show_changes.button(_("Show the changes"), morning.run)]] if morning.changes else []
    if morning.plan is not None:
        rows.append([show_held.button(_("Show the plan"))])
    if morning.pending:
        rows.append([review.show_pending.button(_("Review pending facts"))])
    questions = list(enumerate(morning.questions, 1))
    label = _("{n} is still true")
    rows += [[confirm.button(label.format(n=n), question.path)] for n, question in questions]
    return lines(*(f"{n}. {question.text}" for n, question in questions)), rows


def _outcome(outcome: DreamResult) -> Card:
    text = lines(*outcome.sentences())
    refused = (shortened(one, 200) for one in outcome.left_out[:_REFUSALS_SHOWN])
    left_out = lines(*(_("Left out {proposal}").format(proposal=proposal) for proposal in refused))
    if outcome.plan is not None:
        more = len(outcome.changes) - _CHANGES_SHOWN
        shown = by_importance(outcome.changes)[:_CHANGES_SHOWN]
        rest = _("… and {n} more").format(n=more) if more > 0 else ""
        plan = lines(*(f"• {shortened(change.summary, 200)}" for change in shown), rest)
        diff = whole_diff.button(_("Show the diff"), outcome.plan)
        return Card(paragraphs(text, plan, left_out), [_approval_buttons(outcome.plan), [diff]])
    text = paragraphs(text, left_out)
    if outcome.resting:
        return Card(text, [[force.button(_("Dream anyway"))]])
    if outcome.changes and outcome.run is not None:
        return Card(text, [[show_changes.button(_("Show the changes"), outcome.run)]])
    return Card(text)


def _approval_buttons(plan: int) -> list[Button]:
    return [approve.button(_("Approve"), plan), reject.button(_("Reject"), plan)]
