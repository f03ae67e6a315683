"""Where a served model lives, and the key that opens it."""

import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from dormouse.llm.errors import ModelError
from dormouse.settings import Settings

PROVIDERS = ("anthropic", "openai", "ollama", "compatible")

_MAKERS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_OLLAMA = "http://127.0.0.1:11434"
_PRIVATE_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str
    key: str = field(repr=False)

    @classmethod
    def of(cls, provider: str, model: str, settings: Settings) -> "Endpoint":
        """Each provider has its own address and key, so no key goes to another's server."""
        if provider == "anthropic":
            url, key = settings.anthropic_base_url or _MAKERS[provider], settings.anthropic_api_key
        elif provider == "openai":
            url, key = settings.openai_base_url or _MAKERS[provider], settings.openai_api_key
        else:
            url, key = settings.model_url or "", settings.model_key
        if provider == "ollama":
            in_use = (settings.chat_model, settings.dreaming_model or "")
            if not url or any(name.startswith("compatible:") for name in in_use):
                url, key = _OLLAMA, None
            url = url.rstrip("/").removesuffix("/v1") + "/v1"
        url = url.rstrip("/").removesuffix("/chat/completions")
        return cls(provider, model, url, (key or "").strip())

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def by_maker(self) -> bool:
        """Whether it speaks Anthropic's or OpenAI's own API rather than Chat Completions."""
        return self.provider in _MAKERS

    @property
    def maker(self) -> str | None:
        """Anthropic or OpenAI, where the model is one that only they run."""
        if self.by_maker:
            return self.provider
        name = self.model.rpartition("/")[2].lower()
        if name.startswith("claude-"):
            return "anthropic"
        return "openai" if name.startswith("gpt-") and name[4:5].isdigit() else None

    @property
    def official(self) -> bool:
        return self.url in _MAKERS.values()

    @property
    def host(self) -> str:
        """The address as it may be shown: a URL's password, path and query can be secrets."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key_setting(self) -> str:
        return f"{self.provider.upper()}_API_KEY" if self.by_maker else "DORMOUSE_MODEL_KEY"

    @property
    def private(self) -> bool:
        """Whether the address is this machine's or on a private network. No name is looked up."""
        host = (urlsplit(self.url).hostname or "").rstrip(".")
        try:
            return not ipaddress.ip_address(host).is_global
        except ValueError:
            return "." not in host or host.endswith(_PRIVATE_SUFFIXES)

    def require_usable(self) -> None:
        if not self.url:
            raise ModelError(
                f"{self.name} has no address. Set DORMOUSE_MODEL_URL to its server, "
                "such as http://127.0.0.1:8080/v1."
            )
        if not _is_web_address(self.url):
            raise ModelError(
                f"The address of {self.name} is not a web address. "
                "Write it like http://127.0.0.1:8080/v1."
            )
        if self.by_maker and not self.key:
            raise ModelError(
                f"{self.name} needs a key. Set {self.key_setting}, or run `dormouse init`."
            )
        if not all("!" <= character <= "~" for character in self.key):
            raise ModelError(
                f"{self.key_setting} holds a space or a character that no key has. Copy it again."
            )


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
