"""The checker in each language that has cases under tests/languages/cases.

    python -m benchmarks.dream_languages [tune | aside]   # put that part to real dreams
    python -m benchmarks.dream_languages fit [--write]    # cross-validate the judge, and fit it

The cases are model-written and model-labelled. The part that is kept aside is never fitted on.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from benchmarks import dream_judges
from benchmarks.dream_judges import SAID
from dormouse import settings
from dormouse.facts import judge
from dormouse.facts.multilingual import MultilingualSupport
from dormouse.home import Home
from dormouse.notes import facts
from tests.dream.life import Life, finds

CASES = Path(__file__).parents[1] / "tests/languages/cases"


def codes() -> list[str]:
    return sorted(file.parent.name for file in CASES.glob("*/proposals.tune.jsonl"))


def cases(code: str, part: str) -> list[dict]:
    return dream_judges.proposals(CASES / code / f"proposals.{part}.jsonl")


def short_cases(code: str) -> Iterator[dict]:
    """Those of proposals.fit.txt, in the form of the others."""
    label = ""
    for line in (CASES / code / "proposals.fit.txt").read_text("utf-8").splitlines():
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


def fit() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, closing(Home(settings.load(Path(folder), {}))) as home:
        models = judge.Judge(entailment=None, is_multilingual=True)
        for case in (one for code in codes() for one in (*cases(code, "tune"), *short_cases(code))):
            support = dream_judges.support(home, models, case)
            if isinstance(support, MultilingualSupport) and not support.disproof():
                rows.append((support.signals(), case["right"] or "judge" in case))
    fitted = {"multilingual": [dream_judges.fitted("multilingual", rows)]}
    if "--write" in sys.argv:
        dream_judges.write(fitted)


if __name__ == "__main__":
    fit()
