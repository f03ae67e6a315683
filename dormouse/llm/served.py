"""A model behind an HTTP API. The provider libraries are imported at its first request."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

from dormouse.llm import probe
from dormouse.llm.context import TOOLS_SHARE, ContextWindow
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.ledger import Allowance
from dormouse.llm.model import CHARS_PER_TOKEN, Model, OnText, Reply, Schema, Tool, Turn
from dormouse.llm.prices import Price, price_of
from dormouse.llm.probe import ServerInfo
from dormouse.settings import Settings
from dormouse.state import Notices

if TYPE_CHECKING:
    from dormouse.llm.dialogue import Dialogue

# A local server can be restarted with another model or context at any time.
INSPECT_SECONDS = 60
_ALL_TOOLS_TOKENS = 3_000  # roughly, with their full descriptions


class ServedModel(Model):
    embedded = False

    def __init__(self, endpoint: Endpoint, settings: Settings, notices: Notices | None) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._settings = settings
        self._notices = notices
        self._server = ServerInfo()
        self._inspect_at = 0.0
        self._dialogue: Dialogue | None = None
        self._lock = threading.Lock()

    @property
    def context_chars(self) -> int:
        return self._limits()[1].prompt_tokens * CHARS_PER_TOKEN

    @property
    def reply_chars(self) -> int:
        tokens = self._limits()[1].prompt_tokens
        return (tokens - min(int(tokens * TOOLS_SHARE), _ALL_TOOLS_TOKENS)) * CHARS_PER_TOKEN

    @property
    def small(self) -> bool:
        return self._limits()[0].small

    def advice(self) -> str:
        info, window = self._limits()
        in_words = "It has no tool calling of its own, so tools are less reliable."
        if info.small:
            in_words = "It is small, so it gets a short prompt and few tools, and makes mistakes."
        notes = [window.advice(self._endpoint, info), "" if info.takes_tools else in_words]
        return " ".join(filter(None, notes))

    @cached_property
    def price(self) -> Price:
        self._endpoint.require_usable()
        return price_of(self._endpoint, self._settings)

    def check(self) -> str:
        price = self.price
        probe.check(self._endpoint)
        cost = f"${price.input:g} in and ${price.output:g} out per million tokens"
        return f"{self._endpoint.host} answers; {'free' if price.free else cost}"

    def warm(self) -> None:
        self._connected()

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
        return self._connected().reply(system, turns, allowance, tools, on_text, stop)

    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        return self._connected().extract(system, text, schema, allowance)

    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        from dormouse.llm.pictures import scaled

        return self._connected().describe(*scaled(image, media_type), allowance)

    def _limits(self) -> tuple[ServerInfo, ContextWindow]:
        if monotonic() >= self._inspect_at:
            info = probe.inspect(self._endpoint)
            # Ollama unloads an idle model, and then no longer reports its context.
            tokens = info.context_tokens or self._server.context_tokens
            self._server = replace(info, context_tokens=tokens)
            self._inspect_at = monotonic() + INSPECT_SECONDS
        setting = self._settings.context_tokens
        return self._server, ContextWindow.of(self._endpoint, self._server, setting)

    def _connected(self) -> "Dialogue":
        price = self.price
        with self._lock:
            if self._dialogue is None:
                from dormouse.llm.dialogue import Dialogue

                self._dialogue = Dialogue(self._endpoint, price, self._limits, self._notices)
            return self._dialogue
