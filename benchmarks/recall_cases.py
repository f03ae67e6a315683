"""Labelled histories for the recall benchmarks: reading them, and scoring a block."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

from dormouse import settings
from dormouse.home import Home
from dormouse.lang.words import terms
from dormouse.memory import Message, message_id
from dormouse.recall import Hit
from dormouse.recall.rank.score import RankedQuery
from dormouse.recall.searcher import Searcher

# LoCoMo's fifth category is of questions that have no answer.
_KINDS = {1: "multi-hop", 2: "temporal", 3: "inference", 4: "single-hop"}
_ENOUGH_SHOWN = 600  # characters that count as showing a longer message


@dataclass(frozen=True)
class Case:
    text: str
    now: datetime
    kind: str
    evidence: tuple[str, ...]
    answer: str = ""


@dataclass(frozen=True)
class History:
    name: str
    messages: list[Message]
    cases: list[Case]

    def shown(self, case: Case, hits: Iterable[Hit]) -> float:
        """The share of the case's evidence that is among `hits`, whole or in a fair part."""
        seen: dict[str, int] = defaultdict(int)
        for hit in hits:
            seen[hit.id.partition(".")[0]] += len(hit.text)
        needed = (m for m in self.messages if m.id in case.evidence)
        return mean(seen[m.id] >= min(len(m.text.strip()), _ENOUGH_SHOWN) for m in needed)


def read_locomo(file: Path) -> list[History]:
    """locomo10.json, as published by Maharana et al. (2024). A photo is its caption."""
    return [_conversation(sample) for sample in json.loads(file.read_bytes())]


def _conversation(sample: dict) -> History:
    name, talk = sample["sample_id"], sample["conversation"]
    messages: dict[str, Message] = {}
    for key in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        began = datetime.strptime(talk[f"{key}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
        for number, turn in enumerate(talk[key]):
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            messages[turn["dia_id"]] = Message(
                *(message_id(name, turn["dia_id"]), name, began + timedelta(seconds=30 * number)),
                speaker=turn["speaker"],
                origin="owner" if turn["speaker"] == talk["speaker_a"] else "other",
                text=turn["text"] + photo,
            )
    now = max(message.time for message in messages.values()) + timedelta(days=1)
    cases = []
    for asked in sample["qa"]:
        labels = re.findall(r"D\d+:\d+", " ".join(asked.get("evidence", ())))
        evidence = tuple(messages[label].id for label in labels if label in messages)
        if evidence and (kind := _KINDS.get(asked["category"])):
            cases.append(Case(asked["question"], now, kind, evidence, str(asked["answer"])))
    return History(name, list(messages.values()), cases)


def read_folder(folder: Path) -> list[History]:
    """NAME.chat.jsonl in chat lines, and NAME.questions.jsonl.

    A question is {"text", "now", "kind", "evidence"}; its evidence is line numbers, from 1.
    """
    histories = []
    for chat in sorted(folder.glob("*.chat.jsonl")):
        name = chat.name.removesuffix(".chat.jsonl")
        messages = [
            Message(
                *(message_id(name, number), line.get("conversation", name)),
                *(
                    datetime.fromisoformat(line["time"]),
                    line["speaker"],
                    line["role"],
                    line["text"],
                ),
            )
            for number, line in enumerate(json_lines(chat))
        ]
        cases = read_cases(folder / f"{name}.questions.jsonl", messages)
        histories.append(History(name, messages, cases))
    return histories


def read_cases(file: Path, messages: list[Message]) -> list[Case]:
    return [
        Case(
            *(line["text"], datetime.fromisoformat(line["now"]), line["kind"]),
            tuple(messages[number - 1].id for number in line["evidence"]),
        )
        for line in json_lines(file)
    ]


def json_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def as_texting(history: History) -> History:
    """The same talk as people text it: lower case, and a message for each sentence.

    The evidence becomes those sentences that share a word with the question or its answer.
    """
    pieces = {
        message.id: [
            replace(message, id=message_id(message.id, n), text=text.lower().rstrip(".!") or text)
            for n, text in enumerate(re.split(r"(?<=[.!?]) +(?=\S)", message.text.strip()))
        ]
        for message in history.messages
    }
    names = set(terms(" ".join({message.speaker for message in history.messages})))

    def evidence(case: Case) -> Iterator[str]:
        telling = set(terms(f"{case.text} {case.answer}")) - names
        for whole in case.evidence:
            found = [piece for piece in pieces[whole] if telling & set(terms(piece.text))]
            yield from (m.id for m in found or [max(pieces[whole], key=lambda m: len(m.text))])

    cases = [replace(case, evidence=tuple(evidence(case))) for case in history.cases]
    return History(f"{history.name}-texted", [m for ms in pieces.values() for m in ms], cases)


@contextmanager
def home_of(history: History, homes: Path, **changed: str) -> Iterator[Home]:
    """A home that holds the history, indexed. One that is there already is used again."""
    chosen = {"timezone": "UTC", "spacy_model": "en_core_web_sm"} | changed
    loaded = replace(settings.load(homes / history.name, {}), **chosen)
    home = Home(loaded, lambda: datetime.now(UTC))
    try:
        home.memory.journal.add(history.messages)
        home.recall.sync()
        yield home
    finally:
        home.close()


def ranked_cases(history: History, homes: Path) -> Iterator[tuple[Case, RankedQuery]]:
    """Each case ranked, so that the caller can try other weights."""
    with home_of(history, homes) as home:
        searcher = Searcher(home.memory, home.settings, home.state, home.embedder)
        searcher.models.pipeline().result()
        for case in history.cases:
            with searcher.rank(case.text, case.now) as ranked:
                yield case, ranked
        searcher.index.close()


def percent(shares: Iterable[float]) -> float:
    return round(100 * mean(shares), 1)
