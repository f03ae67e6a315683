"""Cross-validate the dream's two fitted judges on benchmarks/cases, and write their weights.

    python benchmarks/dream_judges.py [--write]

The cases are model-written and model-labelled. It takes a few minutes.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from dormouse import settings
from dormouse.facts import judge
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.proposal import Proposal
from dormouse.facts.support import Support
from dormouse.facts.threads import OPEN
from dormouse.facts.updates import Update
from dormouse.home import Home
from dormouse.lang.cues import cues_for
from dormouse.memory import Fact, Message, Place, changes, layout, message_id
from dormouse.models.classifier import Classifier

CASES = Path(__file__).with_name("cases")
SAID = datetime(2026, 3, 10, 12, tzinfo=UTC)
PEOPLE = (
    "Bas",
    "Lenka",
    "Lou",
    "Pavel",
    "Rhea",
    "Sim",
    "Teodor",
    "Una",
)  # not in the list of names
FOLDS = 5
FREEDOM = 0.3

Row = tuple[dict[str, float], bool]


def place_of(text: str, known: ExistingFacts) -> Place:
    """As a model would file it: under the person whom it opens with, if any."""
    first = text.split()[0]
    is_person = first.istitle() and (first in PEOPLE or known.names.is_surely_somebody(first))
    return known.placement(text, first if is_person else None).place


def on_file(home: Home, models: judge.Judge, texts: list[str]) -> tuple[ExistingFacts, list[Fact]]:
    """Notes that hold only these facts. A leading ? marks an open thread."""
    draft, facts = home.memory.draft(), []
    for text in texts:
        marks = [OPEN] if text.startswith("?") else []
        place = place_of(text, ExistingFacts(draft, "Wren", models))
        change = changes.add(place, text.removeprefix("?"), said=SAID.date(), marks=marks)
        draft.apply(change)
        facts += change.facts
    return ExistingFacts(draft, "Wren", models), facts


def proposals(file: Path = CASES / "proposals.jsonl") -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def support(home: Home, models: judge.Judge, case: dict) -> Support:
    known, facts = on_file(home, models, case.get("known", []))
    session = tuple(
        Message(message_id(n), "chat", SAID + timedelta(minutes=n), "Wren", m["role"], m["text"])
        for n, m in enumerate(case["messages"])
    )
    proposal = Proposal(
        case["fact"],
        case["quote"],
        [m for m in session if m.by_owner and case["quote"] in m.text][-1],
        layout.RULES if case["about"] == "rule" else None,
        tuple(fact for fact in facts if fact.text in case.get("replaces", [])),
        session=session,
    )
    return Support(proposal, known.names, models)


def support_rows(home: Home, models: judge.Judge) -> Iterator[Row]:
    """Less the proposals that code refuses outright, which the judge never sees."""
    for case in proposals():
        in_english = not cues_for(case["fact"])
        if in_english and not (one := support(home, models, case)).disproof():
            yield one.signals(), case["right"] or "judge" in case


def endings() -> Iterator[tuple[str, str, str, bool]]:
    """The old fact, the new one, the owner's words, and whether the old one has ended."""
    label = ""
    for line in (CASES / "endings.txt").read_text("utf-8").splitlines():
        if line.startswith("# "):
            label = line[2:]
        elif " | " in line and label:
            old, new, *words = line.split(" | ")
            yield old, new, words[0] if words else new, label == "ends"
    for case in proposals():
        if case.get("replaces") and (case["right"] or "judge" in case):
            yield case["replaces"][0], case["fact"], case["quote"], case["right"]


def ending_row(home: Home, models: judge.Judge, old: str, new: str, words: str, ends: bool) -> Row:
    known, (fact,) = on_file(home, models, [old])
    update = Update(new, words, place_of(new, known), known)
    return update.signals(fact) | update.inferred(fact) if update.could_end(fact) else {}, ends


def fitted(name: str, rows: list[Row]) -> tuple[float, dict[str, float]]:
    """Prints what cross-validation gives. Rows that lack a model's signals are left out."""
    names = list(max((signals for signals, _ in rows), key=len))
    rows = [row for row in rows if len(row[0]) == len(names)]
    features = np.array([[signals[name] for name in names] for signals, _ in rows], float)
    # On one scale, or a rare but telling signal would get too little weight.
    centre, scale = features.mean(axis=0), features.std(axis=0).clip(0.05)
    features = (features - centre) / scale
    labels = np.array([label for _, label in rows])
    folds, passed = np.arange(len(rows)) % FOLDS, np.zeros_like(labels)
    for held in (folds == fold for fold in range(FOLDS)):
        classifier = Classifier.fit(features[~held], labels[~held], FREEDOM)
        passed[held] = classifier(features[held])[:, 1] >= 0.5
    print(
        f"{name}, {len(names)} signals: passes {passed[labels].sum()} of {labels.sum()} right,"
        f" {passed[~labels].sum()} of {(~labels).sum()} wrong"
    )
    row = Classifier.fit(features, labels, FREEDOM).weights[1]
    weights = row[:-1] / scale
    bias = round(float(row[-1] - weights @ centre), 3)
    return bias, dict(zip(names, weights.round(3).tolist(), strict=True))


def main() -> None:
    fits: dict[str, list[object]] = {"support": [], "ending": []}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Home(settings.load(Path(folder), {}))) as home,
    ):
        # The fullest set of signals comes first: both models, either one, then neither.
        embed, name = home.recall.embed, None
        for chosen in ((embed, name), (None, name), (embed, "none"), (None, "none")):
            models = judge.Judge(*chosen)
            fits["support"].append(fitted("support", list(support_rows(home, models))))
            rows = [ending_row(home, models, *pair) for pair in endings()]
            fits["ending"].append(fitted("ending", rows))
    if "--write" in sys.argv:
        judge.WEIGHTS.write_text(json.dumps(fits, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
