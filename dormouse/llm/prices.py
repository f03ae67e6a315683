"""What a model charges. A dollar per million tokens is a millionth of a dollar per token."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from dormouse.lang.translation import _
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import Unpriced
from dormouse.settings import DEFAULT_MODELS, Settings

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices


@dataclass(frozen=True)
class Tokens:
    """What a request used. `input` includes the tokens read from the cache and written to it."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    billed_usd: float | None = None
    """The cost, where the provider reports it."""


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens. Without a price of their own, cached tokens cost as input."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    listing: "ModelInfo | None" = field(default=None, repr=False, compare=False)

    @property
    def free(self) -> bool:
        return not (self.input or self.output)

    @property
    def dearest_input(self) -> float:
        return max(self.input, self.cache_write or 0)

    def at(self, time: datetime, input_tokens: int) -> "Price":
        """The price of one request: listed ones vary with the hour and the prompt's length."""
        return _listed(self.listing, time, input_tokens) if self.listing else self

    def micros(self, used: Tokens) -> int:
        """The cost in millionths of a dollar, rounded up."""
        if used.billed_usd is not None:
            return math.ceil(round(used.billed_usd * 1e6, 3))
        uncached = max(0, used.input - used.cache_read - used.cache_write)
        return math.ceil(
            uncached * self.input
            + used.cache_read * (self.input if self.cache_read is None else self.cache_read)
            + used.cache_write * (self.input if self.cache_write is None else self.cache_write)
            + used.output * self.output
        )


FREE = Price(0, 0)


def price_of(endpoint: Endpoint, settings: Settings) -> Price:
    """Raises Unpriced rather than let a model that may cost money run uncounted."""
    if endpoint.api == "ollama" and not endpoint.cloud:
        return FREE
    if endpoint.api == "openrouter" and endpoint.model.endswith(":free"):
        return FREE
    prices = (settings.price_in, settings.price_out)
    named = endpoint.provider in DEFAULT_MODELS
    if (named or prices == (None, None)) and (listing := _look_up(endpoint)):
        return _listed(listing, None, 0)
    if settings.price_in is not None and settings.price_out is not None:
        # Hosted providers charge up to a quarter more for what they write to the cache.
        write = settings.price_in * 1.25 if named else None
        return Price(settings.price_in, settings.price_out, cache_write=write)
    if prices == (None, None) and endpoint.self_hosted:
        return FREE
    problem = _(
        "{model} has no known price, so its cost cannot be capped. Set both DORMOUSE_PRICE_IN "
        "and DORMOUSE_PRICE_OUT, in dollars per million tokens (0 if it is free)."
    )
    raise Unpriced(problem.format(model=endpoint.name))


def _look_up(endpoint: Endpoint) -> "ModelInfo | None":
    if endpoint.self_hosted or endpoint.cloud:
        return None
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    name, seller, url = endpoint.model.removeprefix("models/"), None, None
    if endpoint.api in ("openrouter", "groq"):
        seller = endpoint.api
    elif endpoint.by_maker or endpoint.private:
        name, seller = endpoint.short_name, endpoint.maker
    else:
        url = endpoint.url
    try:
        _, listing = snapshot.find_provider_model(name, None, seller, url)
    except LookupError:
        return None
    # A listing with no price per token bills by some other unit, which is not the same as free.
    return None if _listed(listing, None, 0).free else listing


def _listed(listing: "ModelInfo", time: datetime | None, input_tokens: int) -> Price:
    """With no time, the listing's latest price."""

    def rate(listed: "Decimal | TieredPrices | None") -> float | None:
        if listed is None:
            return None
        if isinstance(listed, Decimal):
            return float(listed)
        reached = [tier.price for tier in listed.tiers if input_tokens > tier.start]
        return float(reached[-1] if reached else listed.base)

    if time is not None:
        prices = listing.get_prices(time)
    else:
        prices = listing.prices[-1].prices if isinstance(listing.prices, list) else listing.prices
    return Price(
        rate(prices.input_mtok) or 0,
        rate(prices.output_mtok) or 0,
        rate(prices.cache_read_mtok),
        rate(prices.cache_write_mtok),
        listing,
    )
