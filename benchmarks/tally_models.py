"""How well messages are read as records, on examples that the models were not fitted on.

With --fit, it first writes both default embedders' weights into the package.
"""

import argparse
import shutil
from collections import Counter
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from dormouse.home import Home
from dormouse.lang.folders import ROOT
from dormouse.models import classifier
from dormouse.models.embedder import load_embedder
from dormouse.settings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, load
from dormouse.tallies.reading import MessageReader, Sense, labelled
from dormouse.tallies.topics import Topics
from tests.languages import totals

HELD_OUT = Path(__file__).with_name("examples") / "tallies.txt"


def fit(embedders):
    for folder in (classifier.DATA, user_cache_path("dormouse")):
        for stale in folder.glob("tally-*.npy"):
            stale.unlink()
    for name, embedder in embedders.items():
        MessageReader.load(embedder, name)
        Topics(embedder, name)
    for weights in user_cache_path("dormouse").glob("tally-*.npy"):
        shutil.move(weights, classifier.DATA)


def measure(name, embedder, verbose):
    reader, counts = MessageReader.load(embedder, name), Counter()
    for line in HELD_OUT.read_text("utf-8").splitlines()[1:]:
        for stretch, spot in labelled(line):
            read = next((s for s in reader.read(stretch.message) if s.start == spot.start), None)
            if spot.sense is Sense.NOTHING:
                outcome = "junk" if read else "left out"
            elif not read or read.sense is not spot.sense:
                outcome = "wrong sense" if read else "missed"
            else:
                is_named = not spot.what or set(read.what.split()) & set(spot.what.split())
                outcome = "right" if is_named else "wrong name"
            counts[spot.model, outcome] += 1
            if verbose and outcome not in ("right", "left out"):
                print(outcome, line, read and (read.sense.name, read.what), sep=" / ")
    for (model, outcome), count in sorted(counts.items()):
        print(f"{model}: {outcome} {count}")


def measure_languages(part, verbose):
    with TemporaryDirectory() as folder:
        home = Home(load(Path(folder), {"DORMOUSE_EMBEDDER": MULTILINGUAL_EMBEDDER}))
        for file in sorted(ROOT.glob("*/totals.txt")):
            results = totals.outcomes(home, file.parent.name, part)
            print(file.parent.name, dict(Counter(outcome for outcome, _ in results)))
            for result in results:
                if verbose and result[0] not in totals.RIGHT:
                    print(*result)
        home.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--part", choices=["tune", "aside"], default="tune")
    options = parser.parse_args()
    loaded = {name: load_embedder(name) for name in (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER)}
    for each in loaded.values():
        each.question = lru_cache(maxsize=None)(each.question)
    if options.fit:
        fit(loaded)
    for pair in loaded.items():
        print(pair[0])
        measure(*pair, options.verbose)
    measure_languages(options.part, options.verbose)
