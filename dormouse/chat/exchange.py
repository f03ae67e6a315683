"""What the model can see in one turn, and whether a value of its comes from the owner."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dormouse.agenda.events import subject_of
from dormouse.chat.browsing import Browser, words_of
from dormouse.facts.evidence import claim_terms, is_quoted, matched
from dormouse.home import Home
from dormouse.lang import wishes
from dormouse.lang.dates import unsupported, without_dates
from dormouse.lang.negation import has_negation, is_negated
from dormouse.memory import Evidence, Message, Note
from dormouse.recall import Hit
from dormouse.tallies.totals import Selection

AFTER_A_SEARCH = "web"
"""The medium of a reply that may repeat text that is not journalled, such as search results."""
TOOL_RESULT = "result"
"""The medium of what an outside tool returned."""
_RECENT = 4  # of the owner's earlier messages, whose words still count as theirs for a value
_REWORDED = 2  # words that a model may add, as "appointment" to "dentist"


class Exchange:
    """`earlier` and `messages` are masked. `earlier` ends with any message that is replied to.

    `task` is the id of the earlier message whose work this turn goes on with, after a yes.
    """

    def __init__(
        self,
        home: Home,
        earlier: Sequence[Message],
        messages: Sequence[Message],
        *,
        task: str = "",
        unattended: bool = False,
        is_kept: bool = True,
    ) -> None:
        self.home = home
        self.unattended = unattended
        self.is_kept = is_kept
        self.stopped = home.servers.next_stop
        self.secrets = home.recall.secrets()
        self.outside: list[str] = []
        """All that the model has been shown of text that somebody else wrote."""
        self.chart: Selection | None = None
        """The records of which a chart goes with the reply."""
        said = [*earlier, *messages]
        self.secrets.look_up("\n".join(message.text for message in said), home.memory)
        masked = self.shown(said)
        self.earlier, self.messages = masked[: len(earlier)], masked[len(earlier) :]
        self.own_words = "\n".join(m.text for m in self.messages if m.by_owner)
        self._own_earlier = [m.text for m in self.earlier if m.by_owner][-_RECENT:]
        self.task = next((m for m in self.earlier if m.id == task), self.messages[-1])
        self.task_words = self.own_words
        if self.task.id == task:
            self.task_words = self.task.text if self.task.by_owner else ""
        self.calls: list[str] = []
        """A line of the receipt for each outside call."""
        self.results: list[Message] = []
        """What they returned, not yet masked."""
        self.browser = Browser(home.settings, self.own_words, self.outside)

    def shown(self, messages: Sequence[Message]) -> list[Message]:
        """Call with messages that the model is to see. Returns them masked."""
        texts = self.secrets.mask_messages(messages)
        masked = [replace(m, text=text) for m, text in zip(messages, texts, strict=True)]
        self.outside += (m.text for m in masked if _is_outside(m))
        return masked

    def shown_note(self, note: Note) -> str:
        text = self.secrets.mask_note(note)
        if note.is_outside or any(fact.status == "pending" for fact in note.facts):
            self.outside.append(text)
        return text

    def recalled(self, hits: Iterable[Hit]) -> None:
        """A fact that waits for review may be a stranger's claim, though it is in a note."""
        self.outside += (
            hit.text
            for hit in hits
            if hit.is_outside or "unconfirmed" in hit.label or self._repeats_outside_text(hit)
        )

    def _repeats_outside_text(self, hit: Hit) -> bool:
        journal = self.home.memory.journal
        reply = journal.get(hit.id.partition(".")[0], hit.day) if hit.by_assistant else None
        return reply is not None and reply.medium == AFTER_A_SEARCH

    def source_of(self, text: str, quote: str = "") -> Message:
        """The message that a new fact or task most likely rests on."""
        wanted = claim_terms(text)
        journalled = [m for m in self.earlier if m.medium != TOOL_RESULT]
        said = [m for m in (*journalled[-2 * _RECENT :], *self.messages) if not m.by_assistant]
        return max(
            reversed(said),
            key=lambda m: (is_quoted(quote, m.text), len(wanted & claim_terms(m.text))),
        )

    @property
    def request(self) -> Evidence:
        """The message that this turn answers."""
        return Evidence.of(self.messages[-1])

    def evidence(self, text: str, quote: str = "") -> list[Evidence]:
        """Its source, and the request too, so that what was undone can be asked for again."""
        source = self.source_of(text, quote)
        cited = Evidence.of(source, quote if is_quoted(quote, source.text) else None)
        return [cited] if source.id == self.messages[-1].id else [cited, self.request]

    def has_own_words(self, values: str, known: str = "") -> bool:
        """Whether `values` is the owner's, but for a few words that no outside text has.

        `known` is the present wording of what is being changed.
        """
        if not self.own_words:
            return False
        own = "\n".join([*self._own_earlier, self.own_words, known])
        plan = self._accepted_plan()
        wanted = claim_terms(without_dates(values))
        not_typed = wanted - matched(wanted, claim_terms(own))
        added = not_typed - matched(not_typed, claim_terms(plan))
        return (
            not_typed.isdisjoint(claim_terms("\n".join(self.outside)))
            and (not added or (added < wanted and len(added) <= max(_REWORDED, len(wanted) // 2)))
            and all(word.isalpha() for word in added)
            and (has_negation(own + plan) or not is_negated(values))
            and not unsupported(values, f"{own}\n{plan}", self.messages[-1].time)
        )

    def _accepted_plan(self) -> str:
        """The reply that the owner has just said yes to, unless it draws on outside text."""
        reply = "".join(m.text for m in self.earlier[-1:] if m.by_assistant)
        is_fresh = any(map(_is_outside, self.earlier[-2 * _RECENT :]))
        return reply if not is_fresh and wishes.answer(self.own_words) else ""

    def has_only_own_words(self, values: str) -> bool:
        """For what leaves the machine: one more word could carry something from memory."""
        return bool(self.own_words) and words_of(values) <= words_of(self.own_words)

    def asks_to_change(self, target: str) -> bool:
        """Whether the owner wants something changed, and has just named `target`, if given."""
        named = subject_of("\n".join([*self._own_earlier[-1:], self.own_words]))
        names_it = not target or bool(matched(subject_of(target), named))
        return names_it and wishes.change_wanted(self.own_words)


def _is_outside(message: Message) -> bool:
    return message.is_outside or message.medium == AFTER_A_SEARCH
