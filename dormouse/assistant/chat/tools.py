"""The model's tools for one turn. Their docstrings are the tool descriptions.

The model only proposes: each write goes through the fact checker, and waits for review if it
could have come from text that somebody else wrote.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from dormouse.assistant.agenda.reminder_tools import ReminderTools
from dormouse.assistant.agenda.tools import AgendaTools
from dormouse.assistant.chat.read_tools import AFTER_A_SEARCH, UNTRUSTED_ORIGINS, ReadTools
from dormouse.assistant.chat.steering import SteeringTools
from dormouse.assistant.home import Home
from dormouse.assistant.notes import facts, tasks
from dormouse.errors import NotFoundError, RefusedError
from dormouse.facts.check import check_now
from dormouse.facts.evidence import claim_terms, matched
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.llm import example
from dormouse.memory import (
    Change,
    Evidence,
    Fact,
    Message,
    Place,
    changes,
    digest,
    layout,
    mask,
    one_line,
    quoted,
)
from dormouse.text.sentences import sentences
from dormouse.text.words import fold

# A cheap first filter, so that an ordinary turn does not run the checker.
_RULE_WORDS = re.compile(
    r"\b(always|never|from now on|going forward|in (the )?future|stop|call me)\b", re.IGNORECASE
)
_LONGEST_RULE = 300


class Toolbox:
    def __init__(
        self,
        home: Home,
        messages: Sequence[Message],
        earlier: Sequence[Message],
        *,
        recalled_untrusted: Sequence[str],
    ) -> None:
        """`earlier` ends with the message that the owner is replying to, if there is one."""
        self.changes: list[Change] = []
        self._home = home
        self._messages = messages
        self._earlier = earlier
        self.reading = ReadTools(home)
        self.reading.untrusted += recalled_untrusted
        self.reading.untrusted += (
            m.text
            for m in (*earlier, *messages)
            if m.origin in UNTRUSTED_ORIGINS or m.medium == AFTER_A_SEARCH
        )
        self.agenda = AgendaTools(
            home, messages, earlier, self.reading.untrusted, save=self._save, apply=self._apply
        )
        self.steering = SteeringTools(home, messages, self._apply)

    def tools(self) -> list[Callable[..., str]]:
        """The most needed first, since a small context drops the last ones."""
        reading, reminders = self.reading, ReminderTools(self._home)
        return [
            *(reading.search_memory, self.remember, reminders.set_reminder, self.add_task),
            *(reading.read_memory, reading.read_journal, reading.whats_open),
            *(self.correct, self.tick_task),
            *self.agenda.tools(),
            *reminders.for_existing(),
            *(self.add_rule, self.save_reply),
            *self.steering.tools(),
        ]

    @example("remember that i like rainy days", fact="I like rainy days", quote="i like rainy days")
    def remember(self, fact: str, quote: str, about: str = "") -> str:
        """Save a fact now, when the owner asks you to. Other facts are filed overnight.

        Args:
            fact: One sentence that stands alone, in the owner's language and close to their words.
            quote: The owner's exact words that say it.
            about: The person or project that it is about. Empty for the owner.
        """
        place = facts.placement(self._home, fact, about).place if about else None
        return self._save(fact, quote, place, marks=("important",))

    def correct(self, old: str, fact: str, quote: str) -> str:
        """Replace a saved fact at once, when the owner says that it is wrong or has changed.

        Args:
            old: The saved fact's text, or its id.
            fact: What is true now, as one sentence with names in place of pronouns.
            quote: The owner's exact words that say it.
        """
        wrong = self._find_current(old)
        place = facts.place_of(self._home, wrong) if wrong else None
        return self._save(fact, quote, place, (wrong,) if wrong else ())

    def add_rule(self, quote: str) -> str:
        """Keep a standing instruction of the owner's, such as "always answer in German".

        Args:
            quote: The instruction, in the owner's exact words.
        """
        return self._save(quote, quote, layout.RULES)

    def save_reply(self, title: str) -> str:
        """File your previous reply as a note, when the owner asks to keep it ("save that plan").

        Args:
            title: A few words that name it.
        """
        reply = next((m for m in reversed(self._earlier) if m.origin == "assistant"), None)
        if reply is None:
            raise NotFoundError("There is no earlier reply of yours in this session to save.")
        title = mask(one_line(title))[:100] or "Saved reply"
        place = layout.topic("note", title)
        if self._home.memory.notes.get(place.path):
            place = layout.topic("note", f"{title} {digest(reply.id, length=4)}")
        evidence = [Evidence.of(self._owner_message()), Evidence.of(reply)]
        if self._could_be_from_outside(reply.text):
            # Only a fact can be pending, so save the reply as one fact and not as a note.
            return self._apply(
                self._held_if_untrusted(changes.add(place, mask(reply.text), evidence))
            )
        note = changes.create(place.path, f"{place.skeleton()}\n{quoted(mask(reply.text))}", "")
        entry = changes.add(place, f"Saved from the assistant's reply: {title}", evidence)
        edits = note.edits + entry.edits
        return self._apply(replace(entry, summary=f"Saved “{title}”", edits=edits))

    @example("add candles to my list", text="candles")
    def add_task(self, text: str, due: date | None = None, list_name: str = "") -> str:
        """Add a task, or an item to a list. For a nudge at a set time use set_reminder.

        Args:
            text: What there is to do, in the owner's language.
            due: The day that it is due, as YYYY-MM-DD, if the owner gave one.
            list_name: A list such as Shopping, or a project. Empty for the general list.
        """
        task = tasks.planned(self._home, text, list_name, due, [Evidence.of(self._owner_message())])
        return self._apply(self._held_if_untrusted(task))

    def tick_task(self, task: str) -> str:
        """Mark a task as done.

        Args:
            task: Its words, as whats_open gives them.
        """
        if any(message.origin != "owner" for message in self._messages):
            raise RefusedError("Only the owner's own message can tick a task. They can use /todo.")
        ticked = tasks.tick(self._home, task, "assistant")
        self.changes += ticked
        return ticked[0].summary if ticked else "It was ticked already."

    def save_stated_rules(self) -> None:
        """Save a plain standing instruction as a rule, even if the model called no tool."""
        for message in self._messages:
            if message.origin != "owner" or len(message.text) > _LONGEST_RULE or self.changes:
                continue
            for sentence in filter(_RULE_WORDS.search, sentences(message.text)):
                if facts.placement(self._home, sentence).is_rule:
                    try:
                        self._save(sentence, sentence, layout.RULES)
                    except RefusedError:
                        continue  # A repeat or a question: the reply stands without a new rule.

    def _save(
        self,
        text: str,
        quote: str,
        place: Place | None = None,
        replaces: tuple[Fact, ...] = (),
        marks: tuple[str, ...] = (),
    ) -> str:
        said = [m for m in (*self._earlier, *self._messages) if m.origin != "assistant"]
        cited = [m for m in said if fold(quote).strip(".") in fold(m.text)] or [said[-1]]
        session = (*self._earlier, *self._messages)
        proposal = Proposal(text, quote, cited[-1], place, replaces, marks, session=session)
        verdict = check_now(self._home.memory, proposal, self._home.settings.owner_name)
        if isinstance(verdict, Refusal):
            raise RefusedError(verdict.reason)
        return self._apply(self._held_if_untrusted(verdict))

    def _held_if_untrusted(self, change: Change) -> Change:
        fact = change.facts[0]
        if fact.status != "current" or not self._could_be_from_outside(fact.text):
            return change
        replaced = change.old_facts[0] if change.kind == "supersede" else None
        return changes.propose(replace(change, edits=change.edits[:1]), "hearsay", replaced)

    def _could_be_from_outside(self, text: str) -> bool:
        """Whether others' text came with this turn, or has words that the owner's lacks."""
        if any(message.origin != "owner" for message in self._messages):
            return True
        wanted = claim_terms(text)
        foreign = wanted - matched(wanted, claim_terms(" ".join(m.text for m in self._messages)))
        return not foreign.isdisjoint(claim_terms(" ".join(self.reading.untrusted)))

    def _apply(self, change: Change) -> str:
        saved = facts.saved(self._home, facts.apply(self._home, [change], "assistant"))
        self.changes += saved.changes
        waits = ["Not saved yet: it waits for approval in /pending."]
        return "\n".join(saved.lines() + waits * (change.kind == "propose"))

    def _owner_message(self) -> Message:
        asking = [message for message in self._messages if message.origin == "owner"]
        if not asking:
            raise RefusedError("The owner has not asked for that in this turn.")
        return asking[-1]

    def _find_current(self, wording: str) -> Fact | None:
        """The current fact with this id, or the one that has most of these words."""
        wanted = set(re.findall(r"\w+", fold(wording)))

        def overlap(fact: Fact) -> float:
            words = set(re.findall(r"\w+", fold(fact.text)))
            return 1 if fact.id == wording else len(wanted & words) / max(len(wanted | words), 1)

        current = (fact for fact in self._home.memory.notes.facts() if fact.status == "current")
        best = max(current, key=overlap, default=None)
        return best if best and overlap(best) >= 0.5 else None
