"""The checker in each language that has cases under tests/languages/cases.

    python -m benchmarks.dream_languages [aside | tune | more]

Each proposal is put to a real dream in a new home. The cases are model-written and model-labelled;
those kept aside were not seen while tuning.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks import dream_judges
from benchmarks.dream_judges import SAID
from dormouse import settings
from dormouse.home import Home
from dormouse.notes import facts
from tests.conftest import Clock
from tests.dream.life import Life, finds
from tests.fakes.provider import FakeProvider

CASES = Path(__file__).parents[1] / "tests/languages/cases"


def codes() -> list[str]:
    return sorted(file.parent.name for file in CASES.glob("*/proposals.tune.jsonl"))


def cases(code: str, part: str) -> list[dict]:
    if part == "more":
        return list(short_cases(code))
    return dream_judges.proposals(CASES / code / f"proposals.{part}.jsonl")


def short_cases(code: str) -> Iterator[dict]:
    """Those of proposals.more.txt, in the form of the others."""
    label = ""
    for line in (CASES / code / "proposals.more.txt").read_text("utf-8").splitlines():
        if line.startswith("# "):
            label = line[2:]
        if not label or " | " not in line:
            continue
        first, fact, last = [*line.split(" | "), ""][:3]
        is_ending = label in ("ends", "stays")
        said, name, known = (last, "", [first]) if is_ending else (first, last, [])
        messages = [
            {"role": "assistant" if text[0] == ">" else "owner", "text": text.removeprefix("> ")}
            for text in said.split(" / ")
        ]
        yield {
            "right": label in ("right", "ends"),
            "messages": messages,
            "fact": fact,
            "quote": messages[-1]["text"],
            "about": "person" if name else "owner",
            "name": name,
            "known": known,
            "replaces": known,
        } | ({"judge": "retired"} if label == "stays" else {})


def outcome(life: Life, provider: FakeProvider, case: dict) -> str:
    """Whether a dream files the case's fact or, if that is what is judged, retires the old one."""
    home = life.home
    for text in case["known"]:
        facts.remember(home, text)
    life.clock.advance(days=20)
    for message in case["messages"]:
        life.say(message["text"], origin=message["role"])
    home.notice_languages()
    known = {fact.id for fact in life.facts()}
    proposed = {key: case.get(key, []) for key in ("quote", "about", "name", "replaces")}
    provider.default = finds(proposed | {"text": case["fact"]})
    life.dream()
    retired = any(fact.id in known for fact in life.facts("superseded"))
    landed = any(fact.id not in known for fact in life.facts())
    if case["right"]:
        return "right, " + ("retired" if retired else "landed" if landed else "held back")
    if retired:
        return "wrong, retired"
    return "wrong, " + ("landed" if landed and "judge" not in case else "held back")


def score(part: str) -> None:
    for code in codes():
        tally: Counter[str] = Counter()
        for case in cases(code, part):
            with tempfile.TemporaryDirectory() as folder, FakeProvider() as provider:
                clock = Clock(SAID)
                chosen = provider.environment() | {"DORMOUSE_OWNER_NAME": "Wren"}
                with closing(Home(settings.load(Path(folder), chosen), clock)) as home:
                    tally[outcome(Life(home, clock), provider, case)] += 1
        print(code, dict(sorted(tally.items())), flush=True)


if __name__ == "__main__":
    score(sys.argv[1] if sys.argv[1:] else "aside")
