"""A model behind an HTTP API. The provider libraries are imported at its first request."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic

from dormouse.lang.format import spoken_number
from dormouse.lang.translation import N_, _
from dormouse.llm import probe
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError
from dormouse.llm.fallbacks import Fallbacks
from dormouse.llm.ledger import Allowance
from dormouse.llm.model import CHARS_PER_TOKEN, Model, OnText, Reply, Schema, Tool, Turn
from dormouse.llm.prices import Price, price_of
from dormouse.llm.probe import ServerInfo
from dormouse.setting_types import PROVIDERS
from dormouse.settings import Settings
from dormouse.state import Notices

# A local server can be restarted with another model or context at any time.
INSPECT_SECONDS = 60
_ALL_TOOLS_TOKENS = 3_000  # roughly, with their full descriptions
# Far below what hosted models can take, because every token of a long prompt is paid for.
_LARGEST = 40_000
_OLLAMA_DEFAULT = 4_096
_UNKNOWN_SERVER = 16_384
_PROMPT_SHARE = 0.8
TOOLS_SHARE = 0.4  # of the prompt, at most
# In a context below this, tools are shortened and there is little room for memories.
_SMALL = 8_192
_HOW_TO_RAISE = {
    "Ollama": N_(
        "For more, raise Context length in Ollama's settings, or start it with "
        "OLLAMA_CONTEXT_LENGTH=16384."
    ),
    "llama.cpp": N_("For more, start llama-server with -c 16384."),
    "vLLM": N_("For more, start vLLM with --max-model-len 16384."),
}


def open_model(name: str, settings: Settings, notices: Notices | None = None) -> Model:
    """The model called `provider:name`. A missing key or price shows at its first use.

    If the server rejects part of a request, such as tools, that is posted to `notices`.
    """
    provider, _colon, model = name.partition(":")
    if model and provider == "local":
        from dormouse.llm.embedded import EmbeddedModel

        return EmbeddedModel(model, settings.context_tokens)
    if model and provider in PROVIDERS:
        return ServedModel(Endpoint.of(provider, model, settings), settings, notices)
    problem = _(
        "{model} is not a model's name. Set DORMOUSE_MODEL to anthropic:NAME, openai:NAME, "
        "google:NAME, openrouter:NAME, ollama:NAME, compatible:NAME or local:HUB_ID_OR_FOLDER."
    )
    raise ModelError(problem.format(model=repr(name)))


@dataclass(frozen=True)
class Limits:
    """What a request must keep to, as last reported."""

    endpoint: Endpoint
    server: ServerInfo
    tokens: int
    exact: bool
    """True if prompt and answer together must fit in `tokens`. Otherwise only the prompt must."""

    @classmethod
    def of(cls, endpoint: Endpoint, server: ServerInfo, setting: int | None) -> "Limits":
        """The setting can lower the context that the server reports, but not raise it."""
        if server.context_tokens:
            tokens, exact = min(server.context_tokens, setting or _LARGEST), True
        elif endpoint.hosted:
            tokens, exact = setting or _LARGEST, False
        elif endpoint.api == "ollama":
            tokens, exact = setting or _OLLAMA_DEFAULT, True
        else:
            tokens, exact = setting or _UNKNOWN_SERVER, bool(setting)
        return cls(endpoint, server, tokens, exact)

    @property
    def prompt_tokens(self) -> int:
        return int(self.tokens * _PROMPT_SHARE)

    @property
    def small(self) -> bool:
        return self.tokens < _SMALL


class ServedModel(Model):
    embedded = False

    def __init__(self, endpoint: Endpoint, settings: Settings, notices: Notices | None) -> None:
        self.name = endpoint.name
        self.fallbacks = Fallbacks(self.name, notices)
        self.starts_thinking: bool | None = None
        """Whether an answer has begun with thinking that had only a closing tag."""
        self._settings = settings
        self._limits = Limits.of(endpoint, ServerInfo(), settings.context_tokens)
        self._inspect_at = 0.0

    @property
    def limits(self) -> Limits:
        if monotonic() >= self._inspect_at:
            endpoint = self._limits.endpoint
            server = probe.inspect(endpoint)
            # Ollama unloads an idle model, and then no longer reports its context.
            tokens = server.context_tokens or self._limits.server.context_tokens
            self._limits = Limits.of(
                replace(endpoint, cloud=endpoint.cloud or server.cloud),
                replace(server, context_tokens=tokens),
                self._settings.context_tokens,
            )
            self._inspect_at = monotonic() + INSPECT_SECONDS
        return self._limits

    @property
    def context_chars(self) -> int:
        return self.limits.prompt_tokens * CHARS_PER_TOKEN

    @property
    def reply_chars(self) -> int:
        tokens = self.limits.prompt_tokens
        return (tokens - min(int(tokens * TOOLS_SHARE), _ALL_TOOLS_TOKENS)) * CHARS_PER_TOKEN

    @property
    def small(self) -> bool:
        return self.limits.server.small

    def advice(self) -> str:
        limits, notes = self.limits, []
        server = limits.server
        if limits.endpoint.cloud:
            notes.append(_("It is hosted: your messages and what is recalled go to ollama.com."))
        if limits.small:
            how = N_("For more, raise DORMOUSE_CONTEXT_TOKENS along with the server's own limit.")
            if limits.tokens == (server.context_tokens or _OLLAMA_DEFAULT):
                how = _HOW_TO_RAISE.get(server.program, how)
            told = _("Its context is only {tokens} tokens, so it gets fewer memories and tools.")
            notes.append(told.format(tokens=spoken_number(limits.tokens)))
            notes.append(_(how))
        if server.small:
            notes.append(
                _("It is small, so it gets a short prompt and few tools, and makes mistakes.")
            )
        elif not server.takes_tools:
            notes.append(_("It has no tool calling of its own, so tools are less reliable."))
        return " ".join(notes)

    @property
    def price(self) -> Price:
        endpoint = self._limits.endpoint
        endpoint.require_usable()
        # Only Ollama itself can say whether a name is an alias of a cloud model.
        return price_of(
            self.limits.endpoint if endpoint.api == "ollama" else endpoint, self._settings
        )

    def check(self) -> str:
        price, endpoint = self.price, self._limits.endpoint
        probe.check(endpoint)
        cost = _("${input} in and ${output} out per million tokens").format(
            input=f"{price.input:g}", output=f"{price.output:g}"
        )
        return _("{host} answers; {cost}").format(
            host=endpoint.host, cost=_("free") if price.free else cost
        )

    def warm(self) -> None:
        from dormouse.llm import agent, providers  # noqa: F401 (the imports are the wait)

        self._limits.endpoint.require_usable()
        providers.provider_model(self.limits, providers.LenientClient(1))

    def reply(
        self,
        system: str,
        turns: Sequence[Turn],
        allowance: Allowance,
        *,
        tools: Sequence[Tool] = (),
        on_text: OnText | None = None,
        stop: threading.Event | None = None,
    ) -> Reply:
        from dormouse.llm.agent import ReplyModel

        return ReplyModel(self, allowance, turns, tools, on_text, stop).reply(system)

    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        from dormouse.llm.asking import ExtractionModel

        return ExtractionModel(self, "extractions", allowance).extract(system, text, schema)

    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        from dormouse.llm.asking import describe

        return describe(self, image, media_type, allowance)
