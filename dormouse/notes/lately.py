"""What the owner has said in the last day that no fact holds and no reply has acted on."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.sentences import sentences
from dormouse.lang.translation import N_
from dormouse.lang.words import terms
from dormouse.memory import Message
from dormouse.memory.secrets import MASK, PLACEHOLDER, Secrets
from dormouse.notes.facts import DICTATED

TITLE = N_("Said in the last day, and not filed yet")

_DAY = timedelta(days=1)
_LONGEST = 300


@dataclass(frozen=True)
class Remark:
    """One sentence, and the id of its message."""

    id: str
    text: str


def remarks(home: Home) -> list[Remark]:
    """Oldest first. Questions are left out, since they state nothing."""
    now, filed = home.now(), defaultdict[str, set[str]](set)
    for fact in home.memory.notes.facts():
        for source in fact.sources:
            filed[source.id].update(terms(fact.text))
    messages: list[Message] = [*home.memory.journal.messages((now - _DAY).date(), now.date())]
    found, receipts = {}, _receipts(home, messages)
    for message, text in zip(messages, Secrets().mask_messages(messages), strict=True):
        if message.by_owner and message.conversation != DICTATED and message.time > now - _DAY:
            parts, receipt = list(sentences(PLACEHOLDER.sub(MASK, text))), receipts.get(message.id)
            for sentence in parts:
                said = set(terms(sentence))
                if receipt is not None and (len(parts) == 1 or said & receipt):
                    continue
                if 2 * len(said & filed[message.id]) < len(said) and sentence[-1] not in "?？":
                    found[sentence] = Remark(message.id, shortened(sentence, _LONGEST))
    return list(found.values())


def _receipts(home: Home, messages: list[Message]) -> dict[str, set[str]]:
    """For each message whose reply changed something that stands, the terms of its receipt."""
    answered = {message.id: message.reply_to for message in messages}
    found = defaultdict[str, set[str]](set)
    query = """SELECT reply, json_extract(step.value, '$.thing') FROM cards, json_each(steps) step
        WHERE kind = 'undo'"""
    for reply, thing in home.state.rows(query):
        if asked := answered.get(reply):
            found[asked].update(terms(thing))
    return found
