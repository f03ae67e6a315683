"""pydantic-ai's model for each API. Only the SDK in use is imported.

The SDKs' own retries are off: they would be requests that the ledger never saw.
"""

from typing import TYPE_CHECKING

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.google import google_model_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile

from dormouse.llm.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import AsyncOpenAI


def provider_model(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    return _BUILDERS[endpoint.api](endpoint, client)


def _anthropic(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(
        api_key=endpoint.key, base_url=endpoint.url, http_client=client, max_retries=0
    )
    return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=sdk))


def _openai(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIResponsesModel(
        endpoint.model,
        provider=OpenAIProvider(openai_client=_openai_sdk(endpoint, client)),
        settings=OpenAIResponsesModelSettings(openai_store=False),
    )


def _google(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    # This SDK retries only when it is asked to.
    provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=client)
    return GoogleModel(endpoint.short_name, provider=provider)


def _openrouter(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    provider = OpenRouterProvider(openai_client=_openai_sdk(endpoint, client))
    return OpenRouterModel(endpoint.model, provider=provider)


def _groq(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from groq import AsyncGroq
    from pydantic_ai.models.groq import GroqModel
    from pydantic_ai.providers.groq import GroqProvider

    # This SDK takes no httpx2 client, and adds the path itself.
    sdk = AsyncGroq(
        api_key=endpoint.key or "none",
        base_url=endpoint.url.removesuffix("/openai/v1"),
        timeout=client.timeout.read,
        max_retries=0,
    )
    return GroqModel(endpoint.model, provider=GroqProvider(groq_client=sdk))


def _ollama(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.providers.ollama import OllamaProvider

    from dormouse.llm.chat_completions import CompatibleChatModel

    provider = OllamaProvider(openai_client=_openai_sdk(endpoint, client))
    return CompatibleChatModel(endpoint.model, provider=provider)


def _compatible(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from dormouse.llm.chat_completions import CompatibleChatModel

    profile = merge_profile(
        _makers_profile(endpoint),
        OpenAIModelProfile(
            # Every server knows the limit as `max_tokens`, but OpenAI's own models refuse it.
            openai_chat_supports_max_completion_tokens=endpoint.maker == "openai",
            openai_supports_strict_tool_definition=False,
            supports_json_schema_output=True,
            # Gemini needs these two, under any name that a proxy gives it. They change nothing
            # for a server that reports its usage once and in full.
            openai_chat_streaming_repeats_usage_totals=True,
            openai_chat_completion_tokens_omit_reasoning=True,
        ),
    )
    sdk = _openai_sdk(endpoint, client)
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=profile)
    return CompatibleChatModel(endpoint.model, provider=provider)


def _makers_profile(endpoint: Endpoint) -> ModelProfile | None:
    if endpoint.maker == "openai":
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIProvider.model_profile(endpoint.short_name)
    if endpoint.maker == "google":
        thinks = (google_model_profile(endpoint.short_name) or {}).get(
            "thinking_enabled_by_default"
        )
        return ModelProfile(
            supports_thinking=bool(thinks), thinking_enabled_by_default=bool(thinks)
        )
    return None


def _openai_sdk(endpoint: Endpoint, client: httpx2.AsyncClient) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
    return AsyncOpenAI(
        api_key=endpoint.key or "none", base_url=endpoint.url, http_client=client, max_retries=0
    )


_BUILDERS = {
    "anthropic": _anthropic,
    "openai": _openai,
    "google": _google,
    "openrouter": _openrouter,
    "groq": _groq,
    "ollama": _ollama,
    "compatible": _compatible,
}
