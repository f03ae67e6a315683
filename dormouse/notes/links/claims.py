"""Checking a claim against what is stored. No language model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import one_line
from dormouse.lang.format import shortened, titled
from dormouse.lang.translation import N_, _, pgettext
from dormouse.memory import Fact, Message, Note, layout, mask
from dormouse.notes.links.graph import caution, is_about_owner
from dormouse.notes.links.stances import Claim, Perspective, Stance
from dormouse.recall import Hit

Verdict = Literal["supported", "contradicted", "mixed", "unconfirmed", "unknown"]

_LONGEST_CLAIM = 500
_SEARCH_LIMIT = 40
_MAX_PER_SIDE = 6
_MAX_RELATED = 4
_PENDING_IN_OWNERS_WORDS = ("contradiction", "noticed")
_VERDICTS: dict[Verdict, str] = {
    "supported": N_("What is stored supports it."),
    "contradicted": N_("What is stored speaks against it."),
    "mixed": N_("There is evidence both ways. Mind the dates."),
    "unconfirmed": N_("There is evidence, but none of it in the owner's own words."),
    "unknown": N_("I found no stored evidence for or against it."),
}


@dataclass(frozen=True)
class Finding:
    id: str
    text: str
    day: date | None
    path: str
    caution: str
    """Why it may not be reliable, if so: `superseded`, `from a document`..."""
    source: str | None = None
    """For a fact, the message that it was drawn from."""

    def describe(self) -> str:
        details = ", ".join(filter(None, [str(self.day or _("undated")), self.caution, self.path]))
        source = shortened(self.source or "", 160)
        said = (
            " " + _("Said as: “{source}”").format(source=source)
            if source and source != one_line(self.text)
            else ""
        )
        return f"{shortened(self.text, 300)} ({details}){said}"


@dataclass(frozen=True)
class Checked:
    claim: str
    verdict: Verdict
    supporting: tuple[Finding, ...]
    opposing: tuple[Finding, ...]
    related: tuple[Finding, ...]
    """On the same subject, but neither for nor against."""

    def lines(self) -> list[str]:
        parts = {
            pgettext("evidence", "For"): self.supporting,
            pgettext("evidence", "Against"): self.opposing,
            _("Related, but I cannot tell that it is for or against"): self.related,
        }
        listed = (titled(title, [f.describe() for f in found]) for title, found in parts.items())
        return [_(_VERDICTS[self.verdict]), *(line for lines in listed for line in lines)]


@dataclass(frozen=True)
class _Judged:
    finding: Finding
    stance: Stance | None
    trusted: bool
    """In the owner's own words, and not called into doubt."""
    fact: Fact | None = None


def check(home: Home, claim: str) -> Checked:
    """The evidence for and against, newest first. The assistant's replies are never evidence."""
    claim = one_line(claim)
    if not claim or len(claim) > _LONGEST_CLAIM:
        raise RefusedError(
            _("A claim is one sentence of up to {n} characters. Give one.").format(n=_LONGEST_CLAIM)
        )
    asked = Claim(claim, home.memory.notes, home.settings.owner_name)
    hits = home.recall.search(asked.text, home.now(), _SEARCH_LIMIT, wait=home.index_nearly_ready())
    filed = _judge_facts(home.memory.notes.all(), asked, {hit.id for hit in hits})
    # A message that became a fact is shown with that fact, whose status is up to date.
    cited = {source.id for w in filed if w.stance and w.fact for source in w.fact.sources}
    said = [w for w in _judge_passages(home, asked, hits) if w.finding.id not in cited]
    by_id = {w.finding.id: w for w in filed}
    judged = [*(w if asked.is_past else _as_of_today(w, by_id) for w in filed), *said]

    def side(stance: Stance) -> tuple[Finding, ...]:
        found = [w for w in judged if w.stance == stance]
        found.sort(key=lambda w: (w.trusted, w.finding.day or date.min), reverse=True)
        return tuple(_sourced(home, w) for w in found[:_MAX_PER_SIDE])

    related = _related(judged, asked, [hit.id for hit in hits])
    findings = tuple(_sourced(home, w) for w in related)
    return Checked(mask(claim), _verdict(judged), side("for"), side("against"), findings)


def _verdict(judged: Sequence[_Judged]) -> Verdict:
    trusted = {w.stance for w in judged if w.stance and w.trusted}
    if not trusted:
        return "unconfirmed" if any(w.stance for w in judged) else "unknown"
    return "mixed" if len(trusted) > 1 else "supported" if "for" in trusted else "contradicted"


def _judge_facts(notes: Sequence[Note], claim: Claim, found: set[str]) -> list[_Judged]:
    judged = []
    for note in notes:
        for fact in note.facts:
            if fact.has("merged") or not (
                fact.id in found or claim.share(f"{note.name} {fact.text}")
            ):
                continue
            # An open task or a lesson says what should happen, not what is so.
            states = fact.done is not False and not fact.has("lesson")
            stance = claim.stance(fact.text, _perspective(note)) if states else None
            owners = fact.status != "pending" or fact.mark("review") in _PENDING_IN_OWNERS_WORDS
            trusted = note.by_owner and owners
            finding = Finding(fact.id, mask(fact.text), fact.said, fact.path, caution(note, fact))
            judged.append(_Judged(finding, stance, trusted, fact))
    return judged


def _as_of_today(judged: _Judged, others: dict[str, _Judged]) -> _Judged:
    """A superseded fact counts against the claim, unless its successor supports it too."""
    fact = judged.fact
    if fact is None or fact.status != "superseded":
        return judged
    successor = others.get(fact.successor.id) if fact.successor else None
    ended = judged.stance == "for" and not (successor and successor.stance == "for")
    return replace(judged, stance="against" if ended else None)


def _judge_passages(home: Home, claim: Claim, hits: Sequence[Hit]) -> Iterator[_Judged]:
    for hit in hits:
        if hit.kind == "message":
            message = home.memory.journal.get(hit.id.partition(".")[0], hit.day)
            if message is None or message.by_assistant:
                continue
            perspective, doubt = _speaker(message)
        elif hit.kind != "fact" and (note := home.memory.notes.get(hit.path)):
            if note.generated or (hit.kind == "card" and not note.description):
                continue
            perspective, doubt = _perspective(note), caution(note)
        else:
            continue
        stance = claim.stance(hit.text, perspective)
        text = hit.preview(claim.text, 300)
        yield _Judged(Finding(hit.id, text, hit.day, hit.path, doubt), stance, not doubt)


def _related(judged: Sequence[_Judged], claim: Claim, ranked: list[str]) -> list[_Judged]:
    cited = {source.id for w in judged if w.fact for source in w.fact.sources}
    by_id = {w.finding.id: w for w in judged if not w.stance and w.finding.id not in cited}
    near = [by_id[id] for id in ranked if id in by_id]
    return [w for w in near if claim.share(w.finding.text) >= 1 / 3][:_MAX_RELATED]


def _sourced(home: Home, judged: _Judged) -> Finding:
    message = home.memory.source(judged.fact) if judged.fact else None
    return replace(judged.finding, source=mask(message.text)) if message else judged.finding


def _perspective(note: Note) -> Perspective:
    if note.by_owner and (note.is_person or note.is_project):
        return Perspective(note.place)
    if note.by_owner and not is_about_owner(note):
        return Perspective(layout.topic("project", note.name))
    return Perspective(None, note.by_owner)


def _speaker(message: Message) -> tuple[Perspective, str]:
    if message.by_owner:
        return Perspective(), ""
    forwarded = message.is_passed_on and not message.is_document
    doubt = _("forwarded from {name}") if forwarded else _("from {name}")
    doubt = (_("said by {name}") if message.by_other else doubt).format(name=mask(message.speaker))
    return Perspective(layout.person(message.speaker), False), doubt
