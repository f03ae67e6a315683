"""Runs the model-labelled cases in cases/. None of them is training data."""

import json
from pathlib import Path

from dormouse.lang import wishes
from dormouse.lang.secrets import spans

SETS = ("secrets", "off_the_record", "link_unwanted", "answer", "change_wanted")
RIGHT = {"masked", "untouched", "right"}


def outcomes(name, part):
    """Each case's outcome, with the case."""
    lines = (Path(__file__).with_name("cases") / f"{name}.{part}.jsonl").read_text("utf-8")
    cases = map(json.loads, lines.splitlines())
    return [_secret(case) if name == "secrets" else _wish(name, case) for case in cases]


def of_language(code, name, part):
    """The same for "secrets" or "wishes" in tests/languages/cases/."""
    file = Path(__file__).parents[1] / "languages" / "cases" / code / f"{name}.{part}.jsonl"
    cases = map(json.loads, file.read_text("utf-8").splitlines())
    return [_secret(case) if name == "secrets" else _wish(case["wish"], case) for case in cases]


def _secret(case):
    text = case["text"]
    found = spans(text, case.get("previous", ""))
    shown = {**case, "found": [text[start:end] for start, end in found]}
    if not case["secrets"]:
        return "touched" if found else "untouched", shown
    hidden = {at for start, end in found for at in range(start, end) if text[at].isalnum()}
    wanted = {
        at
        for value in case["secrets"]
        for at in range(text.index(value), text.index(value) + len(value))
        if not text[at].isspace()
    }
    if not all(any(start <= at < end for start, end in found) for at in wanted):
        return "missed", shown
    return "masked with more" if hidden - wanted else "masked", shown


def _wish(name, case):
    said = getattr(wishes, name)(case["text"])
    wrong = {True: "false yes", False: "false no", None: "not understood"}
    return "right" if said is case["label"] else wrong[said], case
