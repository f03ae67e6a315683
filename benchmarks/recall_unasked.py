"""How often the fact that a request needs, but does not ask for, reaches the model.

    python benchmarks/recall_unasked.py FOLDER [--budget 4000] [--always 1500]

FOLDER has NAME.questions.jsonl, beside NAME.chat.jsonl or a folder of notes, NAME.memory. A
question gives what it needs as `texts`, or as line numbers in `evidence`. Each home dreams once,
with no model. Figures are given for each half of the data: settings were tuned on one only.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import mean

from recall_cases import json_lines, percent

from dormouse import settings
from dormouse.home import Home
from dormouse.lang.words import spelling

RUN = 4  # words
ENOUGH = 0.8  # of a text's runs of words


def runs(text: str) -> set[tuple[str, ...]]:
    words = [word.term for word in spelling(text)]
    return {tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}


def prepare(home: Path, stem: Path, now: str) -> None:
    command = [sys.executable, "-m", "dormouse", "--home", str(home)]
    if (notes := stem.with_suffix(".memory")).exists():
        for file in notes.rglob("*.md"):
            target = home / "memory" / file.relative_to(notes)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    if (chat := stem.with_suffix(".chat.jsonl")).exists():
        subprocess.run([*command, "import", str(chat)], check=True, capture_output=True)
    subprocess.run([*command, "dream", "--force", "--now", now], check=True, capture_output=True)


def answers(
    file: Path, homes: Path, options: argparse.Namespace
) -> Iterator[tuple[str, float, int]]:
    """For each question: its kind, the share of what it needs that is shown, and block size."""
    stem = file.with_name(file.name.removesuffix(".questions.jsonl"))
    questions, chat = json_lines(file), stem.with_suffix(".chat.jsonl")
    said = [line["text"] for line in json_lines(chat)] if chat.exists() else []
    if not (folder := homes / f"{file.parent.name}-{stem.name}").exists():
        prepare(folder, stem, questions[0]["now"])
    home = Home(settings.load(folder, {}))
    for question in questions:
        now = datetime.fromisoformat(question["now"])
        always = home.recall.always(options.always, now, wait=True)
        recalled = home.recall.recall(
            question["text"], now, budget=options.budget, always=always, wait=True
        )
        shown = runs(f"{always.text}\n{recalled.block}")
        needed = map(runs, question.get("texts") or [said[n - 1] for n in question["evidence"]])
        share = mean(len(each & shown) >= ENOUGH * len(each) for each in needed)
        yield question["kind"], share, len(recalled.block)
    home.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=4000)
    parser.add_argument("--always", type=int, default=1500)
    parser.add_argument("--homes", type=Path, help="keep the homes here, to embed only once")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.questions.jsonl"))
    shares, sizes = defaultdict(list), []
    with tempfile.TemporaryDirectory() as scratch:
        for number, file in enumerate(files):
            for line, (kind, share, size) in enumerate(
                answers(file, options.homes or Path(scratch), options)
            ):
                # The later histories are held out, or with only one, every other question.
                held_out = 2 * number >= len(files) if len(files) > 1 else line % 2 == 0
                for group in ("all", kind, "held out" if held_out else "tuned on"):
                    shares[group].append(share)
                sizes.append(size)
    figures = {group: percent(values) for group, values in sorted(shares.items())}
    print(json.dumps(figures | {"mean characters": round(mean(sizes))}))


if __name__ == "__main__":
    main()
