"""What the model is shown. The stable part comes first, so that providers can cache it."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from dormouse.lang.format import language_name
from dormouse.lang.translation import spoken
from dormouse.llm import Turn
from dormouse.memory import Fact, Message, mask
from dormouse.notes.messages import REPORTER
from dormouse.settings import Settings

if TYPE_CHECKING:
    from dormouse.recall import Always, Hit, Recollection

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:memory|quoted|now|agenda)\b)", re.IGNORECASE)
_SECOND_PERSON = {
    "i am": "you are",
    "i was": "you were",
    "i'm": "you're",
    "i've": "you've",
    "i": "you",
    "my": "your",
    "me": "you",
    "mine": "yours",
    "we": "you",
    "our": "your",
}
_FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(_SECOND_PERSON)})\b", re.IGNORECASE | re.ASCII)
_OUTDATED = re.compile(r"superseded|\(no longer true")
_FEW_HITS = 4


class Prompt:
    def __init__(self, always: "Always", rules: Sequence[Fact], settings: Settings) -> None:
        self._always = always
        self._standing_rules = rules
        self._settings = settings

    def system(self) -> str:
        """Instructions, the facts always known and the standing rules. It holds no clock."""
        settings = self._settings
        about = [
            f"Name: {settings.owner_name}" if settings.owner_name else "",
            f"Languages: {', '.join(settings.languages)}" if settings.languages else "",
            self._always.text,
        ]
        profile = _section("The owner, in their own words", about)
        return _paragraphs(
            template("system"), _answer_in(settings.language), profile, self._rules()
        )

    def turns(
        self,
        earlier: Sequence[Message],
        messages: Sequence[Message],
        recalled: "Recollection",
        now: datetime,
        quote: str,
        agenda: Sequence[str],
    ) -> list[Turn]:
        """The session so far, then the time, agenda, block and new messages as one turn."""
        history = []
        for message in earlier:
            if message.speaker == REPORTER:
                history.append(
                    Turn("user", f"(A routine ran on {message.time:%A %Y-%m-%d %H:%M}.)")
                )
            history.append(Turn("assistant" if message.by_assistant else "user", _shown(message)))
        latest = _paragraphs(
            self._context(recalled, now, agenda),
            quote and _quoted("the earlier message that this one replies to", quote),
            *(_delay_note(message, now) + _shown(message) for message in messages),
        )
        return [*history, Turn("user", latest)]

    def _context(self, recalled: "Recollection", now: datetime, agenda: Sequence[str]) -> str:
        week = _escape_tags(mask("\n".join(agenda)))
        return _paragraphs(
            f"<now>{now:%A %Y-%m-%d %H:%M} ({now.tzinfo})</now>",
            week and f"<agenda>\n{week}\n</agenda>",
            recalled.block,
        )

    def _rules(self) -> str:
        rules = [f"- {rule.text}" for rule in self._standing_rules]
        return _section("The owner's standing rules, which you follow", rules)


class SmallPrompt(Prompt):
    """A short prompt for the embedded model, which cannot follow the full one.

    It gets a few plain lines, best last, in the second person because it copies what it reads.
    It is not told to say "I don't know": it would then say so even when given the answer.
    """

    def system(self) -> str:
        code = self._settings.language or (None if spoken() == "en" else spoken())
        return _paragraphs(template("small_system"), _answer_in(code), self._rules())

    def _context(self, recalled: "Recollection", now: datetime, agenda: Sequence[str]) -> str:
        # The model cannot compare dates, so superseded facts are left out.
        hits = [hit for hit in recalled.relevant if not _OUTDATED.search(hit.label)][:_FEW_HITS]
        about = [line.removeprefix("- ") for line in self._always.text.splitlines()]
        about += (f"Coming up: {line}" for line in agenda[:_FEW_HITS])
        about.append(f"It is now {now:%A %Y-%m-%d %H:%M}")
        lines = dict.fromkeys(
            [*map(_hit_line, hits), *(_second_person(mask(x)) for x in about if x)]
        )
        notes = "\n".join(f"- {_escape_tags(line)}" for line in reversed(lines))
        return template("small_memory").format(notes=notes)


def _answer_in(code: str | None) -> str:
    return f"Answer in {language_name(code) or code}." if code else ""


def _hit_line(hit: "Hit") -> str:
    text = hit.preview(length=400)
    own = hit.by_owner and "unconfirmed" not in hit.label
    return _second_person(text) if own else f"{hit.label} said: {text}"


def _second_person(text: str) -> str:
    return _FIRST_PERSON.sub(lambda found: _SECOND_PERSON[found[0].lower()], text)


@cache
def template(name: str) -> str:
    return (files("dormouse.chat") / "prompts" / f"{name}.md").read_text("utf-8").strip()


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _section(title: str, lines: Sequence[str]) -> str:
    body = "\n".join(filter(None, lines))
    return body and f"# {title}\n{_escape_tags(mask(body))}"


def _shown(message: Message) -> str:
    if message.origin in ("owner", "assistant"):
        return _escape_tags(message.text)
    return _quoted(f"{message.medium or message.origin}, from {message.speaker}", message.text)


def _delay_note(message: Message, now: datetime) -> str:
    late = now.timestamp() - message.time.timestamp() > 3600
    return f"(sent {message.time:%A %Y-%m-%d %H:%M}) " if late else ""


def _quoted(source: str, text: str) -> str:
    source = re.sub(r'["<>]', "'", source)
    return f'<quoted source="{source}">\n{_escape_tags(text)}\n</quoted>'


def _escape_tags(text: str) -> str:
    """No message can open or close one of our tags."""
    return _OUR_TAGS.sub("&lt;", text)
