"""What the owner is told about a turn's changes. It is built from them, not by the model."""

from dormouse.assistant.agenda.events import title_of
from dormouse.dates import occasion, without_dates
from dormouse.memory import Change
from dormouse.text.negation import is_negated
from dormouse.text.words import terms

_SHORT = {"add": "Saved.", "supersede": "Updated.", "retire": "Cancelled.", "reject": "Removed."}


def receipt(change: Change, reply: str) -> str:
    """One word where the reply has said it all. An event's time is always given."""
    facts = change.facts or change.old_facts
    if change.kind not in _SHORT or not facts or facts[0].has("review"):
        return change.summary
    fact = facts[0]
    what = without_dates(fact.text)
    told = set(terms(what)) <= set(terms(reply)) and is_negated(what) <= is_negated(reply)
    when = occasion(fact.text, fact.said) if fact.done is None else None
    if when and change.kind != "retire" and (told or change.kind == "add"):
        return f"In your agenda: {when.spoken}" + (
            "." if told else f", “{title_of(fact.text, when)}”"
        )
    return _SHORT[change.kind] if told else change.summary
