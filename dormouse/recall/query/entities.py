"""Names that are on no watch-list: spaCy's entities, URL hosts, file paths and identifiers."""

import re
from typing import TYPE_CHECKING

from dormouse.text.words import words

if TYPE_CHECKING:
    from spacy.language import Language

_NAMES = {"PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART"}
_HOST = re.compile(r"\b(?:https?://(?:[^\s/@]+@)?(?:www\.)?|www\.)([\w.-]*\w)", re.IGNORECASE)
_URL = re.compile(r"\b(?:https?://|www\.)\S+", re.IGNORECASE)
_PATH = re.compile(
    r"(?<![\w/\\.-])(?:(?:~|\.{1,2}|[A-Za-z]:)?(?:[/\\][\w.-]*\w){2,}|~/[\w.-]*\w"
    r"|[\w.-]+(?:[/\\][\w.-]+)+\.[A-Za-z]\w{0,4}\b)"
)
_CAPITAL = re.compile(r"\b[A-Z]\w+")
_LONGEST_READ = 600  # characters that spaCy reads: its time grows with them


def literals(text: str) -> list[str]:
    """Hosts, paths and identifiers, which must match exactly."""
    prose = _URL.sub(" ", text)
    paths = _PATH.findall(prose)
    prose = _PATH.sub(" ", prose)
    codes = [prose[word.start : word.end] for word in words(prose) if word.exact]
    return [*(host.lower() for host in _HOST.findall(text)), *paths, *codes]


def proper_names(nlp: "Language", text: str, known: list[str]) -> list[str]:
    text = text[:_LONGEST_READ]
    # spaCy relies on capitals, so skip it when every capitalised word is already known.
    unknown = [c for c in _CAPITAL.findall(text) if words(c) and not any(c in k for k in known)]
    if not unknown or not nlp.has_pipe("ner"):
        return []
    document = nlp.make_doc(text)
    for name, pipe in nlp.pipeline:
        if name == "ner" or "ner" in getattr(pipe, "listening_components", ()):
            document = pipe(document)
    found = (entity.text for entity in document.ents if entity.label_ in _NAMES)
    return [re.sub(r"^the |['’]s$", "", name) for name in found]
