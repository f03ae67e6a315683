"""Names that are on no watch-list: spaCy's entities, URL hosts, file paths and identifiers."""

import re
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from dormouse.text.words import words

if TYPE_CHECKING:
    from spacy.language import Language

BLANK = "blank"
_NAMES = {"PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART"}
_HOST = re.compile(r"\b(?:https?://(?:[^\s/@]+@)?(?:www\.)?|www\.)([\w.-]*\w)", re.IGNORECASE)
_URL = re.compile(r"\b(?:https?://|www\.)\S+", re.IGNORECASE)
_PATH = re.compile(
    r"(?<![\w/\\.-])(?:(?:~|\.{1,2}|[A-Za-z]:)?(?:[/\\][\w.-]*\w){2,}|~/[\w.-]*\w"
    r"|[\w.-]+(?:[/\\][\w.-]+)+\.[A-Za-z]\w{0,4}\b)"
)
_CAPITAL = re.compile(r"\b[A-Z]\w+")
_LONGEST_READ = 600  # characters that spaCy reads: its time grows with them
_loading = threading.Lock()


def literals(text: str) -> list[str]:
    """What has to be found as it was written."""
    prose = _URL.sub(" ", text)
    paths = _PATH.findall(prose)
    prose = _PATH.sub(" ", prose)
    codes = [prose[word.start : word.end] for word in words(prose) if word.exact]
    return [*(host.lower() for host in _HOST.findall(text)), *paths, *codes]


def proper_names(nlp: "Language", text: str, known: list[str]) -> list[str]:
    text = text[:_LONGEST_READ]
    # spaCy goes by capitals, so it is not worth its milliseconds where all are accounted for.
    unknown = [c for c in _CAPITAL.findall(text) if words(c) and not any(c in k for k in known)]
    if not unknown or not nlp.has_pipe("ner"):
        return []
    document = nlp.make_doc(text)
    for name, pipe in nlp.pipeline:
        if name == "ner" or "ner" in getattr(pipe, "listening_components", ()):
            document = pipe(document)
    found = (entity.text for entity in document.ents if entity.label_ in _NAMES)
    return [re.sub(r"^the |['’]s$", "", name) for name in found]


def load_pipeline(name: str) -> tuple["Language", bool]:
    """The pipeline, and whether it is the one asked for and not a blank in its place."""
    with _loading:
        return _load(name)


@lru_cache(maxsize=2)
def _load(name: str) -> tuple["Language", bool]:
    import spacy

    if name != BLANK:
        try:
            return spacy.load(name), True
        except OSError:
            if folder := _makers_copy(name):
                try:
                    return spacy.load(folder), True
                except (OSError, ValueError):
                    pass
    blank = spacy.blank("en")
    blank.add_pipe("sentencizer")
    return blank, name == BLANK


def _makers_copy(name: str) -> str | None:
    import httpx2
    from huggingface_hub import snapshot_download

    for cached in (True, False):
        try:
            folder = snapshot_download(
                f"spacy/{name}", ignore_patterns=["*.whl"], local_files_only=cached
            )
        except (OSError, ValueError, httpx2.HTTPError):
            continue
        return str(folder)
    return None
