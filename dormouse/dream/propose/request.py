"""What a model is shown of a batch, and the short ids by which it answers."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import chain, zip_longest

from dormouse.dream.gather import SHOWN_OF_OTHERS, Batch, is_citable, shown
from dormouse.dream.inputs import DreamContext
from dormouse.dream.orient import Overview
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.threads import OPEN
from dormouse.memory import Change, Fact, Message, mask
from dormouse.memory.secrets import Secrets

_RELATED = 4
_LATEST = 30


@dataclass(frozen=True)
class Briefing:
    """A request's text, and the messages and facts behind the short ids in it."""

    text: str
    messages: dict[str, Message]
    facts: dict[str, Fact]


def instructions(name: str) -> str:
    return (files("dormouse.dream") / "prompts" / f"{name}.md").read_text(encoding="utf-8")


def line(**fields: object) -> str:
    """One item as JSON, so that no text can pass for another line. Secrets are masked."""
    shown = {k: mask(v) if isinstance(v, str) else v for k, v in fields.items() if v}
    return json.dumps(shown, ensure_ascii=False)


def within(room: int, lines: Iterable[str]) -> list[str]:
    """The first lines that fit."""
    kept = []
    for text in lines:
        if (room := room - len(text) - 1) < 0:
            break
        kept.append(text)
    return kept


def brief(
    batch: Batch,
    context: DreamContext,
    known: ExistingFacts,
    made: Sequence[Change],
    overview: Overview,
    room: int,
    secrets: Secrets,
) -> Briefing:
    """`room` is for the notes: the messages of a batch always go in."""
    messages = {f"m{n}": m for n, m in enumerate(batch.messages, 1) if is_citable(m)}
    facts = {
        f"f{n}": fact for n, fact in enumerate(_related(batch, context, known, made, overview), 1)
    }
    # A value that any of these, or an earlier batch, shows to be a secret is masked in all.
    notes = known.notes
    masked = {fact.id: secrets.mask(fact.text, fact.id) for fact in facts.values()}
    for part in batch.slices:
        session = part.earlier + part.messages
        masked.update(zip((m.id for m in session), secrets.mask_messages(session), strict=True))
    masked = {id: secrets.mask_known(text) for id, text in masked.items()}
    on_file = within(
        room * 3 // 4,
        (
            line(
                id=id,
                note=notes[f.path].name,
                said=f.said and str(f.said),
                open=f.has(OPEN),
                text=masked[f.id],
            )
            for id, f in facts.items()
        ),
    )
    sections = {
        "Notes on file": within(room // 5, (line(note=text) for text in overview.index)),
        "Recent dreams (not evidence)": within(room // 20, (line(did=t) for t in overview.reports)),
        "Facts on file": on_file,
        "Messages": list(_conversation(batch, {m.id: id for id, m in messages.items()}, masked)),
    }
    text = "\n\n".join(
        "\n".join([f"# {title}", *lines]) for title, lines in sections.items() if lines
    )
    return Briefing(text, messages, dict(list(facts.items())[: len(on_file)]))


def _conversation(batch: Batch, ids: dict[str, str], masked: dict[str, str]) -> Iterator[str]:
    for part in batch.slices:
        yield line(session=f"{part.messages[0].time:%A %Y-%m-%d %H:%M}")
        for message in part.earlier + part.messages:
            text = masked[message.id][: shown(message) if message.id in ids else SHOWN_OF_OTHERS]
            speaker = None if message.by_assistant else message.speaker
            yield line(id=ids.get(message.id), **{"from": message.origin}, name=speaker, text=text)


def _related(
    batch: Batch,
    context: DreamContext,
    known: ExistingFacts,
    made: Sequence[Change],
    overview: Overview,
) -> list[Fact]:
    """The current facts that the messages could bear on, the likeliest first."""
    said = [message.text[:1000] for message in batch.messages if message.by_owner]
    recalled = zip_longest(*(context.recall.related_facts(text, _RELATED) for text in said))
    named = known.names.named_in(" ".join(said), "person", "project")
    notes = filter(None, (known.notes.get(known.place_of(subject).path) for subject in named))
    candidates = chain(
        overview.standing,
        filter(None, chain.from_iterable(recalled)),
        # Recall cannot have seen what a preview has filed so far.
        (fact for change in reversed(made[-_LATEST:]) for fact in change.new_facts),
        (fact for fact in known.current() if fact.has(OPEN)),
        (fact for note in notes for fact in reversed(note.facts[-_LATEST:])),
    )
    current = {fact.id: fact for fact in known.current()}
    return list({fact.id: current[fact.id] for fact in candidates if fact.id in current}.values())
