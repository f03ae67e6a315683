"""The size of a model's context, and estimating and cutting text to fit it."""

import re
from dataclasses import dataclass

from dormouse.llm.endpoint import Endpoint
from dormouse.llm.probe import ServerInfo

# Far below what hosted models can take, because every token of a long prompt is paid for.
_LARGEST = 40_000
_OLLAMA_DEFAULT = 4_096
_UNKNOWN_SERVER = 16_384
_PROMPT_SHARE = 0.8
TOOLS_SHARE = 0.4  # of the prompt, at most
# In a context below this, tools are shortened and there is little room for memories.
_SMALL = 8_192

_ASCII_TOKEN = re.compile(r"[A-Za-z]{1,5}|[!-/:-@\[-`{-~]{1,2}|[0-9\n]| (?=[ 0-9])")
_TOKENS_PER_OTHER_BYTE = 0.6
_TAG_LINE = re.compile(r"^</?[a-z]+\b[^<>\n]{0,200}>$", re.MULTILINE)
_MOST_TAGS = 6
_OMISSION = "[… left out here, to fit the model's context …]"
_HOW_TO_RAISE = {
    "Ollama": "raise Context length in Ollama's settings, or start it with "
    "OLLAMA_CONTEXT_LENGTH=16384",
    "llama.cpp": "start llama-server with -c 16384",
    "vLLM": "start vLLM with --max-model-len 16384",
}


@dataclass(frozen=True)
class ContextWindow:
    tokens: int
    exact: bool
    """True if prompt and answer together must fit. Otherwise it only limits the prompt."""

    @classmethod
    def of(cls, endpoint: Endpoint, server: ServerInfo, setting: int | None) -> "ContextWindow":
        """The setting can lower what the server reports, but not raise it."""
        if server.context_tokens:
            return cls(min(server.context_tokens, setting or _LARGEST), exact=True)
        if endpoint.api == "ollama":
            return cls(setting or _OLLAMA_DEFAULT, exact=True)
        if setting:
            return cls(setting, exact=not endpoint.hosted)
        return cls(_LARGEST if endpoint.hosted else _UNKNOWN_SERVER, exact=False)

    @property
    def prompt_tokens(self) -> int:
        return int(self.tokens * _PROMPT_SHARE)

    @property
    def small(self) -> bool:
        return self.tokens < _SMALL

    def answer_lengths(self, wanted: range, prompt_tokens: int) -> range:
        """`wanted`, less the lengths that would not fit after the prompt."""
        if not self.exact:
            return wanted
        longest = min(wanted[-1], self.tokens - prompt_tokens)
        return range(min(wanted.start, longest), longest + 1)

    def advice(self, endpoint: Endpoint, server: ServerInfo) -> str:
        """For a small context, its cost and how to raise it."""
        if not self.small:
            return ""
        how = "raise DORMOUSE_CONTEXT_TOKENS along with the server's own limit"
        if self.tokens == (server.context_tokens or _OLLAMA_DEFAULT):
            how = _HOW_TO_RAISE.get("Ollama" if endpoint.api == "ollama" else server.program, how)
        return (
            f"Its context is only {self.tokens:,} tokens, so it gets fewer memories and tools. "
            f"For more, {how}."
        )


def estimate_tokens(text: str) -> int:
    """A count for any tokenizer, which errs high on English. Digits and other scripts cost more."""
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return len(_ASCII_TOKEN.findall(text)) + int(other_bytes * _TOKENS_PER_OTHER_BYTE)


def cut_to_fit(text: str, tokens: int, *, head_share: float) -> str:
    """`text` without its middle. Tags on lines of their own stay, so that blocks still close."""
    kept, cut = len(text), text
    while kept and (size := estimate_tokens(cut)) > tokens:
        kept = int(kept * min(0.95, max(tokens, 0) / size))
        start = int(kept * head_share)
        end = len(text) - (kept - start)
        tags = [tag for tag in _TAG_LINE.finditer(text) if tag.end() > start and tag.start() < end]
        if tags:
            start, end = min(start, tags[0].start()), max(end, tags[-1].end())
        middle = [_OMISSION, *(tag[0] for tag in tags[-_MOST_TAGS:])]
        cut = "\n".join([text[:start], *middle, text[end:]]).strip()
    return cut
