"""Cards that wait for the owner's yes, and the Undo under a receipt, for every front end.

Both are steps stored in state.sqlite, so they outlast a restart, and each runs at most once.
"""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from pydantic import TypeAdapter

from dormouse.agenda import reminders
from dormouse.chat.actions import CallTool, Reversal, UndoEdit
from dormouse.chat.outside.arguments import card_lines, named
from dormouse.chat.steps import Step, for_owner
from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.lang import wishes
from dormouse.lang.glossary import in_english
from dormouse.lang.translation import _, ngettext
from dormouse.lang.words import terms
from dormouse.memory import message_id
from dormouse.memory.secrets import Secrets

_LIFETIMES = {"card": timedelta(days=7), "undo": timedelta(days=60), "sent": timedelta(days=60)}
_STEPS = TypeAdapter(tuple[Step, ...])
_EXCEPT = re.compile(r"(?:yes\W+)?(?:all )?(?:except|but not|all but|without) (.+)")


@dataclass(frozen=True)
class Approval:
    """Everything that one turn proposes."""

    steps: tuple[Step, ...]
    id: str = field(default_factory=lambda: f"a{secrets.token_hex(4)}")

    def text(self, today: date, known: Secrets) -> str:
        """As the owner reads it. An outside call's arguments are exactly what would be sent."""
        return "\n".join(self.lines(lambda wish: known.reveal(for_owner(wish, today)), known))

    def lines(self, shown: Callable[[str], str] = str, known: Secrets | None = None) -> list[str]:
        count = len(self.steps)
        title = ngettext("Do {n} thing?", "Do these {n} things?", count).format(n=count)
        lines = [title] if count > 1 else []
        for number, step in enumerate(self.steps, 1):
            if isinstance(call := step.action, CallTool):
                wish = _("Run {call}").format(call=named(call))
                details = [f"  {line}" for line in card_lines(call.arguments, known or Secrets())]
            else:
                wish, *details = shown(step.wish).split("\n")
            # Translators: makes a question of a card's line, such as "Add the task “milk”".
            question = _("{wish}?").format(wish=wish)
            lines += [f"{number}. {wish}" if count > 1 else question, *details]
        return lines

    @property
    def outline(self) -> str:
        """For the model: without the later lines of a step, which may preview private text."""
        return "\n".join(f"{n}. {step.headline}" for n, step in enumerate(self.steps, 1))

    def chosen_by(self, text: str) -> tuple[Step, ...] | None:
        """The steps that a typed answer approves. None if the text is no answer to this card."""
        if found := _EXCEPT.fullmatch(in_english(text).casefold().strip()):
            left = [self._named(part) for part in re.split(r",| and | or ", found[1])]
            return tuple(s for s in self.steps if s not in left) if all(left) else None
        if self.steps[1:] and any(map(self._named, [*terms(text), *re.findall(r"\d+", text)])):
            return None  # It may be a yes to a part, in any language, which is for the model.
        return {True: self.steps, False: (), None: None}[wishes.answer(text)]

    def _named(self, words: str) -> Step | None:
        """The step with this number, or the only one that has all of these words."""
        if (number := words.strip(" .!")).isdecimal():
            return dict(enumerate(self.steps, 1)).get(int(number))
        wanted = set(terms(words))
        found = [step for step in self.steps if wanted and wanted <= set(terms(step.thing))]
        return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class Undone:
    ids: list[str]
    """Of the changes to notes."""
    lines: list[str]


def offer(home: Home, card: Approval, reply_id: str) -> None:
    _store(home, "card", card, reply_id)


def shown_with(home: Home, reply_id: str) -> Approval | None:
    """The card under a reply, if it still waits."""
    return _find(home, "card", "reply = ?", reply_id)


def undo_with(home: Home, reply_id: str) -> Approval | None:
    """What the receipt under a reply listed."""
    return _find(home, "undo", "reply = ?", reply_id)


def take(home: Home, id: str) -> Approval:
    """Use a card up, whether it is approved or declined."""
    with home.state.transaction() as db:
        card = waiting(home, id)
        db.execute("DELETE FROM cards WHERE id = ?", (id,))
    return card


def leave_out(home: Home, id: str, number: int) -> None:
    """Drop the step with that number. The card gets a new id, so old buttons do nothing."""
    with home.state.transaction() as db:
        card = waiting(home, id)
        rest = Approval(card.steps[: number - 1] + card.steps[number:])
        update = "UPDATE cards SET id = ?, steps = ? WHERE id = ?"
        db.execute(update, (rest.id, _STEPS.dump_json(rest.steps).decode(), id))


def keep_undo(home: Home, reversals: Sequence[Step], reply_id: str) -> str:
    """Returns the id with which `undo` takes back a whole turn."""
    undoing = Approval(tuple(reversals), f"u{secrets.token_hex(4)}")
    _store(home, "undo", undoing, reply_id)
    return undoing.id


def undo(home: Home, ids: Sequence[str]) -> Undone:
    """Take back whole turns and single changes."""
    turns = [id for id in ids if id.startswith("u")]
    steps = [step for id in turns for step in _undoing(home, id).steps]
    edits = {step.action.id: step for step in steps if isinstance(step.action, UndoEdit)}
    # First, since only these can be refused, and then none is undone.
    undone = home.memory.undo([*edits, *(id for id in ids if id not in turns)])
    lines = [edits[c.id].deed if c.id in edits else c.summary for c in reversed(undone)]
    for step in reversed(steps):
        if isinstance(step.action, Reversal) and not isinstance(step.action, UndoEdit):
            step.action.run(home, "owner")
            lines.append(step.deed)
    with home.state.transaction() as db:
        db.executemany("UPDATE cards SET steps = '[]' WHERE id = ?", zip(turns))
    reminders.follow_events(home)
    lines = [for_owner(_("Undone: {deed}").format(deed=line), home.now().date()) for line in lines]
    return Undone([change.id for change in undone], lines or [_("That was undone already.")])


def waiting(home: Home, id: str) -> Approval:
    if card := _find(home, "card", "id = ?", id):
        return card
    gone = _("That has been answered already, or has expired. Ask for it again.")
    raise NotFoundError(already_sent(home, message_id("tap", id)) or gone)


def record_sending(home: Home, step: Step, answered: str) -> None:
    """Before an outside call leaves, since a turn that is cut short starts again."""
    _store(home, "sent", Approval((step,)), answered)


def already_sent(home: Home, answered: str) -> str:
    """A warning that names the calls made in answer to that message. Empty if there were none."""
    rows = home.state.rows("SELECT steps FROM cards WHERE kind = 'sent' AND reply = ?", (answered,))
    sent = ", ".join(_STEPS.validate_json(steps)[0].thing for (steps,) in rows)
    warning = _("Already sent, and may have run: {calls}. Check there before you ask again.")
    return sent and warning.format(calls=sent)


def _undoing(home: Home, id: str) -> Approval:
    if found := _find(home, "undo", "id = ?", id):
        return found
    raise NotFoundError(
        _("There is nothing to undo as {id}. `dormouse history` lists the changes.").format(id=id)
    )


def _find(home: Home, kind: str, where: str, value: str) -> Approval | None:
    query = f"SELECT id, steps FROM cards WHERE kind = ? AND expires > ? AND {where}"
    rows = home.state.rows(query, (kind, int(home.now().timestamp()), value))
    return Approval(_STEPS.validate_json(rows[0]["steps"]), rows[0]["id"]) if rows else None


def _store(home: Home, kind: str, card: Approval, reply_id: str) -> None:
    now = home.now()
    expires, steps = int((now + _LIFETIMES[kind]).timestamp()), _STEPS.dump_json(card.steps)
    with home.state.transaction() as db:
        db.execute("DELETE FROM cards WHERE expires <= ?", (now.timestamp(),))
        row = (card.id, kind, reply_id, expires, steps.decode())
        db.execute("INSERT INTO cards VALUES (?, ?, ?, ?, ?)", row)
