"""Creating a model from its name."""

from dormouse.llm.embedded import EmbeddedModel
from dormouse.llm.endpoint import PROVIDERS, Endpoint
from dormouse.llm.errors import ModelError
from dormouse.llm.model import Model
from dormouse.llm.served import ServedModel
from dormouse.settings import Settings
from dormouse.state import Notices


def open_model(name: str, settings: Settings, notices: Notices | None = None) -> Model:
    """The model called `provider:name`. A missing key or price shows at its first use.

    If the server rejects part of a request, such as tools, that is posted to `notices`.
    """
    provider, _, model = name.partition(":")
    if model and provider == "local":
        return EmbeddedModel(model, settings.context_tokens)
    if model and provider in PROVIDERS:
        return ServedModel(Endpoint.of(provider, model, settings), settings, notices)
    raise ModelError(
        f"{name!r} is not a model's name. Set DORMOUSE_MODEL to anthropic:NAME, openai:NAME, "
        "google:NAME, openrouter:NAME, ollama:NAME, compatible:NAME or local:HUB_ID_OR_FOLDER."
    )
