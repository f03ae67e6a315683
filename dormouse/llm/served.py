"""A model behind an HTTP API. The provider libraries are imported at its first request."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote

from dormouse.llm import failures
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.ledger import Allowance
from dormouse.llm.model import CHARS_PER_TOKEN, Model, OnText, Reply, Schema, Tool, Turn
from dormouse.llm.prices import Price, price_of
from dormouse.settings import Settings

if TYPE_CHECKING:
    from dormouse.llm.dialogue import Dialogue

# Far below what hosted models can take, because every token of a long prompt is paid for.
_HOSTED_TOKENS = 40_000
# Ollama silently drops the start of a prompt that is longer than its default context.
_OLLAMA_TOKENS = 4_096
_COMPATIBLE_TOKENS = 16_384
_PROMPT_SHARE = 0.8


class ServedModel(Model):
    embedded = False

    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._settings = settings
        self._dialogue: Dialogue | None = None
        self._lock = threading.Lock()

    @property
    def context_chars(self) -> int:
        usual = {"ollama": _OLLAMA_TOKENS, "compatible": _COMPATIBLE_TOKENS}
        tokens = self._settings.context_tokens or usual.get(self._endpoint.provider, _HOSTED_TOKENS)
        return int(tokens * _PROMPT_SHARE) * CHARS_PER_TOKEN

    @cached_property
    def price(self) -> Price:
        self._endpoint.require_usable()
        return price_of(self._endpoint, self._settings)

    def check(self) -> str:
        import httpx2

        endpoint, price = self._endpoint, self.price
        path = f"models/{quote(endpoint.model, safe=':/')}"
        headers = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        if endpoint.provider == "anthropic":
            path = f"v1/{path}"
            headers = {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
        elif endpoint.provider == "compatible":
            path = "models"
        try:
            status = httpx2.get(f"{endpoint.url}/{path}", headers=headers, timeout=10).status_code
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise failures.unreachable(endpoint) from None
        except (ImportError, ValueError):
            raise failures.unusable_proxy() from None
        # Simple servers list no models, and a restricted key may not be allowed to.
        if status == 401:
            raise failures.key_refused(endpoint)
        if status == 404 and (endpoint.official or endpoint.provider == "ollama"):
            raise failures.unknown_model(endpoint)
        cost = f"${price.input:g} in and ${price.output:g} out per million tokens"
        return f"{endpoint.host} answers; {'free' if price.free else cost}"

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
        return self._connected().describe(image, media_type, allowance)

    def _connected(self) -> "Dialogue":
        price = self.price
        with self._lock:
            if self._dialogue is None:
                from dormouse.llm.dialogue import Dialogue

                self._dialogue = Dialogue(self._endpoint, price)
            return self._dialogue
