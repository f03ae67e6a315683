"""A served model's address, key and API."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from dormouse.lang.translation import _
from dormouse.llm.errors import ModelError
from dormouse.settings import Settings

# Each has its own settings, NAME_api_key and NAME_base_url.
_HOSTED = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "google": "https://generativelanguage.googleapis.com",
    "openrouter": "https://openrouter.ai/api/v1",
}

# Services behind `compatible:`, under pydantic-ai's names for them.
_API_BY_HOST = {
    "api.cerebras.ai": "cerebras",
    "api.deepseek.com": "deepseek",
    "api.fireworks.ai": "fireworks",
    "api.groq.com": "groq",
    "api.moonshot.ai": "moonshotai",
    "api.moonshot.cn": "moonshotai",
    "api.together.xyz": "together",
    "api.z.ai": "zai",
    "ollama.com": "ollama",
    "openrouter.ai": "openrouter",
}
_MAKER_BY_NAME = {"anthropic": r"claude-", "openai": r"gpt-\d|o\d($|-)", "google": r"gemini-"}
_OLLAMA = "http://127.0.0.1:11434"
_PRIVATE_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str
    key: str = field(repr=False)
    api: str
    """The provider, or the service that a `compatible:` address is known to belong to."""
    cloud: bool
    """Whether it runs at ollama.com, to which a local Ollama passes its requests."""

    @classmethod
    def of(cls, provider: str, model: str, settings: Settings) -> "Endpoint":
        """Each provider has its own address and key, so no key goes to another's server."""
        if provider in _HOSTED:
            url = getattr(settings, f"{provider}_base_url") or _HOSTED[provider]
            key = getattr(settings, f"{provider}_api_key")
        else:
            url, key = settings.model_url or "", settings.model_key
        if provider == "ollama":
            in_use = (settings.chat_model, settings.dreaming_model or "")
            if not url or any(name.startswith("compatible:") for name in in_use):
                url, key = _OLLAMA, None
            url = url.rstrip("/").removesuffix("/v1") + "/v1"
        url = url.rstrip("/").removesuffix("/chat/completions")
        api = _API_BY_HOST.get(_hostname(url), provider) if provider == "compatible" else provider
        cloud = _hostname(url) == "ollama.com" or bool(re.search(r":(.+-)?cloud$", model.lower()))
        return cls(provider, model, url, (key or "").strip(), api, cloud)

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def hosted(self) -> bool:
        """Whether a known service runs the model, rather than any server at an address."""
        return self.cloud or self.api not in ("ollama", "compatible")

    @property
    def by_maker(self) -> bool:
        """Whether it speaks the model maker's own API rather than Chat Completions."""
        return self.provider in _MAKER_BY_NAME

    @property
    def maker(self) -> str | None:
        """The company, if the model's weights are closed so that only it can run the model."""
        if self.by_maker:
            return self.provider
        if self.provider == "ollama":
            return None
        name = self.short_name.lower()
        return next(
            (maker for maker, start in _MAKER_BY_NAME.items() if re.match(start, name)), None
        )

    @property
    def short_name(self) -> str:
        """The model's name without a prefix such as `openai/` or `models/`."""
        return self.model.rpartition("/")[2]

    @property
    def official(self) -> bool:
        return self.url in _HOSTED.values()

    @property
    def host(self) -> str:
        """The address as it may be shown: a URL's password, path and query can be secrets."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key_setting(self) -> str:
        named = self.provider in _HOSTED
        return f"{self.provider.upper()}_API_KEY" if named else "DORMOUSE_MODEL_KEY"

    @property
    def private(self) -> bool:
        """Whether the address is this machine's or on a private network. No name is looked up."""
        host = _hostname(self.url)
        try:
            return not ipaddress.ip_address(host).is_global
        except ValueError:
            return "." not in host or host.endswith(_PRIVATE_SUFFIXES)

    @property
    def self_hosted(self) -> bool:
        """A private server that offers a closed model is not: it is a proxy for a paid one."""
        return not self.hosted and self.private and self.maker is None

    def fill(self, message: str, said: str = "") -> str:
        """A translated message with its fields. `said` is the server's own words, in brackets."""
        host = self.host if _hostname(self.url) else ""
        return message.format(model=self.name, host=host, key_setting=self.key_setting, said=said)

    def require_usable(self) -> None:
        if not self.url:
            fault = _(
                "{model} has no address. Set DORMOUSE_MODEL_URL to its server, such as "
                "http://127.0.0.1:8080/v1."
            )
        elif not _hostname(self.url):
            fault = _(
                "The address of {model} is not a web address. Write it like "
                "http://127.0.0.1:8080/v1."
            )
        elif self.api == "openrouter" and "/" not in self.model:
            fault = _(
                "{model} lacks its maker. Write the name as openrouter.ai/models does, such as "
                "anthropic/claude-sonnet-5.5."
            )
        elif self.provider in _HOSTED and not self.key:
            fault = _("{model} needs a key. Set {key_setting}, or run `dormouse init`.")
        elif not all("!" <= character <= "~" for character in self.key):
            fault = _("{key_setting} holds a space or a character that no key has. Copy it again.")
        else:
            return
        raise ModelError(self.fill(fault))


def _hostname(url: str) -> str:
    """Empty unless `url` is a valid web address."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return ""
    return (parts.hostname or "").rstrip(".") if valid else ""
