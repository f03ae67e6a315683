"""Fit the models that find secrets and read wishes, and score them on tests/secrets/cases/.

python -m benchmarks.secret_models [--fit secrets wishes ...] [--part tune|aside] [--errors]
python -m benchmarks.secret_models --chat HISTORY.jsonl ...
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from benchmarks.glossed_secrets import fit_glossed_secrets
from benchmarks.secret_tagger import fit_secrets
from benchmarks.secret_values import Filler, native, other_examples, sections
from dormouse.lang import linear, wishes
from dormouse.lang.glossary import glossary
from dormouse.lang.secrets import spans
from tests.secrets import scoring

Features = list[str]
Views = Callable[[str], Iterator[Features]]
FILLS = 24
ASKING = re.compile("dont|no need|never|between|incognito|record|=")
# The log-odds at which each model says yes: lower where a false no is the worse error.
THRESHOLDS = {
    "off_the_record": 1.0,
    "link_unwanted": -0.5,
    "change_wanted": 0.75,
    "yes": 0.5,
    "no": 0.0,
    "glossed/off_the_record": 0.25,
    "glossed/link_unwanted": -1.0,
    "glossed/change_wanted": 1.0,
    "glossed/yes": 0.5,
    "glossed/no": 0.0,
}


def fit(name: str, rows: list[Features], labels: list[bool], keep: Sequence[str] = ()) -> None:
    vectoriser = CountVectorizer(analyzer=list, binary=True, min_df=3)
    model = LogisticRegression(C=0.6, solver="liblinear", dual=True, tol=0.01, random_state=0)
    matrix = vectoriser.fit_transform(rows)
    names = vectoriser.get_feature_names_out()
    # Most features matter little. Fitting again without them keeps the file small.
    used = abs(model.fit(matrix, labels).coef_[0]) > 0.08
    model.fit(matrix[:, used], labels)
    weights = {n: round(100 * w) for n, w in zip(names[used], model.coef_[0], strict=True)}
    weights[""] = round(100 * (model.intercept_[0] - THRESHOLDS[name]))
    weights |= dict.fromkeys(keep, 0)
    text = json.dumps(weights, ensure_ascii=False, sort_keys=True, indent=0, separators=(",", ":"))
    (linear.DATA / f"{name}.json").write_text(text + "\n", "utf-8")
    linear.weights.cache_clear()


def fit_wish(name: str, views: Views, yes: list[str], no: list[str], keep: Sequence[str] = ()):
    """One part of a message is enough for a yes, so later rounds learn from its best part."""
    against = [features for text in no for features in views(text)]
    parts = [found for text in yes if (found := list(views(text)))]
    chosen = [features for found in parts for features in found]
    for _ in range(3):
        fit(name, chosen + against, [True] * len(chosen) + [False] * len(against), keep)
        chosen = [max(found, key=lambda each: linear.score(name, each)) for found in parts]


def fit_wishes(*, glossed: bool = False) -> None:
    """For glosses, each folder's wishes.txt is learnt beside a share of the English examples."""
    filler, templates = Filler(0), sections("wishes")
    folder, step = ("glossed/", 11) if glossed else ("", 1)
    languages = native("wishes") if glossed else {}

    listed = [key for code in languages for key in glossary(code).own if not ASKING.search(key)]

    def jumble() -> list[str]:
        common = ["xx", "xx", "xx", ",", ".", "i", "you", "this", "of", "did", "um", "not"]
        return [filler.choice(filler.choice([listed, common])) for _ in range(filler.randrange(8))]

    def glosses(heading: str) -> list[str]:
        return [
            glossary(code).translated(own.fill(template))
            for code, (own, groups) in languages.items()
            for template in groups[heading] * 3 * FILLS
        ]

    def examples(heading: str, before: str = "", after: str = "", noise: float = 0.04) -> list[str]:
        fills = 4 * FILLS if noise else 10 * FILLS
        chosen = templates[heading] * (fills // step)
        filled = (filler.fill(before + each + after) for each in chosen)
        return [filler.vary(text, noise) for text in filled] + glosses(heading)

    opening = "{|||||||ok |btw |hey, |so |oh and |hmm |{chat}. }"
    ending = "{||||, {chat}|, {chat}|: {chat}| {chat}| but {chat}}"
    ordinary = filler.chat + other_examples()
    # Words about keeping are common, and in most surroundings they ask for nothing.
    plain = [
        text.split() for text in ordinary if not re.search(r"(?i)n'?t\b|\b(no|never|off)", text)
    ]
    mentions = []
    for _ in range(400 * FILLS // step):
        said = filler.choice(plain) + filler.choice([[], ["."], [","]]) + filler.choice(plain)
        said.insert(filler.randrange(len(said) + 1), filler.fill("{keeping}"))
        mentions.append(" ".join(said))
    # A gloss also has such words by accident, as in the middle of a longer Chinese word.
    accidents = []
    for _ in range(500 * FILLS if glossed else 0):
        before, after = jumble(), jumble()
        if "not" not in before[-2:] + after[:3]:
            accidents.append(" ".join([*before, filler.fill("{keeping}"), *after]))
    for name, views, after, chat in (
        ("off_the_record", wishes.around_keeping, ending, ordinary * 3 + mentions + accidents),
        ("link_unwanted", wishes.by_sentence, "{|||||, {chat}}", ordinary * 3),
        ("change_wanted", wishes.by_sentence, "{|||||||||, {chat}}", filler.chat * 3),
    ):
        yes, no = (examples(f"{name} {label}", opening, after) for label in ("yes", "no"))
        if glossed and name == "off_the_record":
            yes += [" ".join([*jumble(), ",", text]) for text in glosses(f"{name} yes")]
        fit_wish(folder + name, views, yes, no + chat + glosses("chat"))
    answers = {label: examples(f"answer {label}", noise=0) for label in ("yes", "no", "neither")}
    for name, other in (("yes", "no"), ("no", "yes")):
        plain = {f"plain {word}" for text in answers[name] for word in wishes.words(text + ".!,")}
        against = answers[other] + answers["neither"] + filler.chat + glosses("chat")
        fit_wish(folder + name, wishes.whole, answers[name], against, sorted(plain))


def write_parts_of_speech() -> None:
    """Sorts the embedder's whole words by their input vectors."""
    model = "intfloat/e5-small-v2"
    listed = Path(hf_hub_download(model, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(model, "model.safetensors"), "numpy") as tensors:
        table = normalize(tensors.get_tensor("embeddings.word_embeddings.weight"))
    vectors = {w: v for w, v in zip(listed, table, strict=False) if re.fullmatch("[a-z]{3,}", w)}
    known = {w: kind for kind, (line,) in sections("words").items() for w in line.split()}
    known = {word: kind for word, kind in known.items() if word in vectors}
    sorter = LogisticRegression(C=30, class_weight="balanced", max_iter=500)
    sorter.fit([vectors[word] for word in known], list(known.values()))
    found: dict[str, list[str]] = {}
    for word, kind in zip(vectors, sorter.predict(list(vectors.values())), strict=True):
        found.setdefault(kind, []).append(word)
    lines = ["# The whole words of e5-small-v2 (MIT), as benchmarks/secret_models.py sorts them."]
    for kind, group in sorted(found.items()):
        group.sort()
        lines += [f"{kind}: {' '.join(group[at : at + 12])}" for at in range(0, len(group), 12)]
    (linear.DATA / "parts_of_speech.txt").write_text("\n".join(lines) + "\n", "utf-8")


def read_chat(paths: list[Path], show: bool) -> None:
    """What ordinary chat costs, and how much of it is touched."""
    lines = [line for path in paths for line in path.read_text("utf-8").split("\n") if line]
    texts = [json.loads(line)["text"] for line in lines]
    started = time.process_time()
    found = [spans(text, previous) for previous, text in zip(["", *texts], texts, strict=False)]
    cost = 1e6 * (time.process_time() - started)
    size = sum(map(len, texts))
    print(
        f"{len(texts)} messages of {size // len(texts)} characters: {cost / len(texts):.0f} µs each"
    )
    print(f"touched: {sum(map(bool, found))}")
    for text, places in zip(texts, found, strict=True):
        for start, end in places if show else ():
            print(repr(f"{text[:start][-70:]}⟦{text[start:end]}⟧{text[end : end + 30]}"))


def main() -> None:
    fitters = {"words": write_parts_of_speech, "secrets": fit_secrets, "wishes": fit_wishes}
    fitters |= {"glossed-secrets": fit_glossed_secrets}
    fitters |= {"glossed-wishes": partial(fit_wishes, glossed=True)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", nargs="+", choices=fitters, default=[], help="replace these data")
    parser.add_argument("--part", choices=["tune", "aside"], default="tune")
    parser.add_argument("--errors", action="store_true", help="print each wrong answer")
    parser.add_argument("--chat", nargs="+", type=Path, help='lines of {"text": ...}, no secrets')
    options = parser.parse_args()
    for name in options.fit:
        fitters[name]()
    if options.chat:
        read_chat(options.chat, options.errors)
        return
    # The English secrets' tuning cases are training data now.
    names = [name for name in scoring.SETS if (name, options.part) != ("secrets", "tune")]
    scored = {name: scoring.outcomes(name, options.part) for name in names}
    for name, code in product(("secrets", "wishes"), native("secrets")):
        scored[f"{name} in {code}"] = scoring.of_language(code, name, options.part)
    for name, results in scored.items():
        print(name, dict(sorted(Counter(outcome for outcome, _ in results).items())))
        for outcome, case in results if options.errors else ():
            if outcome not in scoring.RIGHT:
                print(f"    {outcome}: {case!r}")


if __name__ == "__main__":
    main()
