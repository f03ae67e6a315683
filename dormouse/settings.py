"""Settings: config.toml and the environment, read once and passed down."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from datetime import time
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

import platformdirs
import tomlkit
import tzlocal
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from dormouse.errors import SettingsError, storage_error
from dormouse.text.encoding import decode

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
ANTHROPIC_MODEL = "anthropic:claude-sonnet-5-5"
OPENAI_MODEL = "openai:gpt-6.1-terra"
GOOGLE_MODEL = "google:gemini-3.8-flash"
OPENROUTER_MODEL = "openrouter:anthropic/claude-sonnet-5.5"
# `init` numbers them in this order.
PROVIDERS = ("anthropic", "openai", "ollama", "compatible", "local", "google", "openrouter")
COMMAND_WORDS = ("help", "status", "stop", "cancel", "undo", "retry")
# These keep the variable names that their services gave them.
_UNPREFIXED = ("brave_api_", "telegram_", "anthropic_", "openai_", "google_", "openrouter_")
_STARTER = "# Dormouse's settings. `dormouse init` fills in the main ones; the environment wins.\n"


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _padded(value: object) -> object:
    """23, 7.30 and "7:30" are times of day. pydantic would take a number for seconds."""
    text = f"{value:.2f}" if isinstance(value, float) else str(value).strip()
    if not (found := re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?", text)):
        return text
    return f"{found[1].zfill(2).replace('24', '00')}:{found[2] or '00'}"


def _local(value: time) -> time:
    if value.tzinfo:
        raise ValueError('it should be a local time such as "23:00", with no offset')
    return value


def is_address(calendar: str) -> bool:
    return bool(re.match(r"(?:https?|webcals?)://", calendar, re.IGNORECASE))


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Folders = Annotated[tuple[Path, ...], BeforeValidator(_listed)]
Hour = Annotated[time, BeforeValidator(_padded), AfterValidator(_local)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _setting(default: object, meaning: str, *, secret: bool = False, **limits: Any) -> Any:
    return Field(default, description=meaning, repr=not secret, **limits)


class Settings(BaseModel):
    """Every setting. A field's name is its key in config.toml; `variable` gives its variable."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    home: Path = Field(description="The home folder. Default: the platform's user data folder")
    owner_name: str | None = _setting(None, "What the owner is called")
    languages: Words = _setting((), "The languages that the owner writes in")
    timezone: str | None = _setting(None, "An IANA name. Default: the machine's")

    telegram_bot_token: str | None = _setting(None, "The token from BotFather", secret=True)
    owner_id: int | None = _setting(None, "The one Telegram user served. Unset: a pairing link")
    telegram_url: str | None = _setting(None, "Another Bot API server")

    model: str | None = _setting(
        None,
        "PROVIDER:NAME. Unset: Anthropic or OpenAI if its key is present, else the embedded model",
    )
    model_url: str | None = _setting(None, "The server of a `compatible:` or `ollama:` model")
    model_key: str | None = _setting(None, "That server's key, if it wants one", secret=True)
    context_tokens: int | None = _setting(None, "The model's context, if not its default", ge=512)
    anthropic_api_key: str | None = _setting(None, "For `anthropic:` models", secret=True)
    anthropic_base_url: str | None = _setting(None, "Another address for Anthropic's API")
    openai_api_key: str | None = _setting(None, "For `openai:` models", secret=True)
    openai_base_url: str | None = _setting(None, "Another address for OpenAI's API")
    google_api_key: str | None = _setting(None, "For `google:` models", secret=True)
    google_base_url: str | None = _setting(None, "Another address for the Gemini API")
    openrouter_api_key: str | None = _setting(None, "For `openrouter:` models", secret=True)
    openrouter_base_url: str | None = _setting(None, "Another address for OpenRouter's API")
    whisper_model: str = _setting("openai/whisper-base", "Transcribes voice notes")

    price_in: Dollars | None = _setting(None, "Dollars per million tokens sent, if not known")
    price_out: Dollars | None = _setting(None, "Dollars per million tokens received, if not known")
    dream_cap_usd: Dollars = _setting(1.0, "The most that one dream may spend")
    monthly_cap_usd: Dollars = _setting(30.0, "The most that dreams and chat spend in a month")

    dream_model: str | None = _setting(
        None, "As `model`, or `none` for rules alone. Unset: the chat model, unless it is embedded"
    )
    dream_from: Hour = _setting(time(2), "When the night's window opens")
    dream_until: Hour = _setting(time(6), "When it closes")
    dream_review: bool = _setting(False, "Hold every dream for approval")
    digest: bool = _setting(True, "Send a digest on the morning after a dream")
    digest_time: Hour = _setting(time(8), "When the digest is sent")
    digest_today: bool = _setting(False, "Open the digest with /today")
    brief: bool = _setting(False, "Send a morning brief, with the digest in it")
    brief_time: Hour = _setting(time(7, 30), "When the brief is sent")
    calendars: Words = _setting(
        (), "iCalendar files or addresses, which are only read", secret=True
    )

    embedder: str = _setting("intfloat/e5-small-v2", "A sentence-transformers model or folder")
    entailment_model: str = _setting(
        "cross-encoder/nli-deberta-v3-base", "Checks facts in a dream: a model, a folder or `none`"
    )
    spacy_model: str = _setting("en_core_web_sm", "A spaCy pipeline, or `blank` for none")
    recall_budget: int = _setting(4000, "Characters in a `<memory>` block", ge=0)
    always_budget: int | None = _setting(
        None,
        "Characters of facts in every prompt; 0 is the profile. Unset: to suit the model",
        ge=0,
    )
    recall_deadline: float = _setting(2.0, "Seconds after which a reply stops waiting", gt=0)
    skip_words: Words = _setting(COMMAND_WORDS, "Words that, sent alone, need no recall")

    read_links: bool = _setting(True, "Read the links that the owner sends, and search results")
    link_hosts: Words = _setting((), "Hosts on this machine or a private network that may be read")
    searxng_url: str | None = _setting(None, "A SearXNG server, for web search")
    brave_api_key: str | None = _setting(None, "A Brave Search key, for web search", secret=True)
    brave_url: str | None = _setting(None, "Another address for Brave's API")

    linked_folders: Folders = _setting((), "Folders of notes that are searched but never written")
    backup_folder: Path | None = _setting(None, "Where the scheduler keeps exports")
    backups_kept: int = _setting(7, "How many of them it keeps", ge=1)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        zones = {zone.casefold(): zone for zone in available_timezones()}
        if wanted := zones.get(name.casefold().replace(" ", "_")):
            return wanted
        near = [zone for key, zone in zones.items() if key.endswith("/" + name.casefold())]
        near = near or difflib.get_close_matches(name, list(zones.values()), 1) or ["Europe/Berlin"]
        raise ValueError(f"{name!r} is not a known time zone; use an IANA name such as {near[0]}")

    @field_validator("model", "dream_model")
    @classmethod
    def _known_provider(cls, name: str | None, field: Any) -> str | None:
        if name is None:
            return None
        if field.field_name == "dream_model" and name.casefold() == "none":
            return "none"
        provider, _, rest = name.partition(":")
        if provider.casefold() not in PROVIDERS or not rest:
            raise ValueError(f"{name!r} is not PROVIDER:NAME, with one of {', '.join(PROVIDERS)}")
        return f"{provider.casefold()}:{rest}"

    @field_validator(
        "telegram_url",
        "model_url",
        "anthropic_base_url",
        "openai_base_url",
        "searxng_url",
        "brave_url",
        "google_base_url",
        "openrouter_base_url",
    )
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url and not re.match(r"https?://[^/\s]+", url, re.IGNORECASE):
            raise ValueError("it must begin with http:// or https://")
        return url and url.rstrip("/")

    @field_validator("link_hosts")
    @classmethod
    def _bare_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        """In the form in which a link's host is compared."""
        bare = [host.strip("[].").lower() for host in hosts]
        for host in bare:
            if not re.fullmatch(r"[\w.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host):
                raise ValueError("give hosts alone, such as nas.local, with no scheme, port or *")
        return tuple(host.encode("idna").decode() for host in bare)

    @property
    def zone(self) -> ZoneInfo:
        if self.timezone:
            return ZoneInfo(self.timezone)
        try:
            return tzlocal.get_localzone()
        except (KeyError, ValueError) as error:
            raise SettingsError(
                "This machine's time zone is not a known one. "
                "Set DORMOUSE_TIMEZONE to an IANA name such as Europe/Berlin."
            ) from error

    @property
    def chat_model(self) -> str:
        if self.model:
            return self.model
        if self.anthropic_api_key:
            return ANTHROPIC_MODEL
        return OPENAI_MODEL if self.openai_api_key else EMBEDDED_MODEL

    @property
    def dreaming_model(self) -> str | None:
        """None means rules alone."""
        if self.dream_model:
            return None if self.dream_model == "none" else self.dream_model
        return None if self.chat_model.startswith("local:") else self.chat_model

    @property
    def secrets(self) -> list[str]:
        """Every token, key and calendar address, so that output can be checked for them."""
        values = (getattr(self, k) for k, f in type(self).model_fields.items() if not f.repr)
        keys = [value for value in values if value and isinstance(value, str)]
        return [*keys, *filter(is_address, self.calendars)]

    @property
    def config_file(self) -> Path:
        return self.home / "config.toml"

    @property
    def memory_dir(self) -> Path:
        return self.home / "memory"

    @property
    def data_dir(self) -> Path:
        return self.home / "data"


def variable(key: str) -> str:
    """The environment variable for a key of config.toml."""
    bare = key.startswith(_UNPREFIXED) and key != "telegram_url"
    return key.upper() if bare else f"DORMOUSE_{key.upper()}"


def load(home: Path | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    """Read a home's settings, first creating the home and its config.toml if they are missing."""
    chosen = home or environ.get("DORMOUSE_HOME") or platformdirs.user_data_dir("dormouse", False)
    folder = Path(chosen).expanduser().absolute()
    file = folder / "config.toml"
    values = {k: v for k, v in _parse(file, _read(file)).items() if v != ""}
    from_environment = {
        key: environ[variable(key)]
        for key in Settings.model_fields
        if environ.get(variable(key), "").strip()
    }
    return _checked({**values, **from_environment, "home": folder}, set(from_environment))


def save(settings: Settings, **values: object) -> Settings:
    """Write `values` to config.toml, keeping its comments. None returns a key to its default."""
    kept = {**settings.model_dump(), **values}
    changed = _checked({key: value for key, value in kept.items() if value is not None}, set())
    file = settings.config_file
    _parse(file, text := _read(file))
    document = tomlkit.parse(text)
    plain = changed.model_dump(mode="json")
    for key, value in values.items():
        spelling = next((written for written in document if _key(written) == key), key)
        if value is None:
            document.pop(spelling, None)
        else:
            document[spelling] = plain[key]
    _write(file, tomlkit.dumps(document))
    return changed


def _key(written: str) -> str:
    return written.casefold().replace("-", "_").removeprefix("dormouse_")


def _read(file: Path) -> str:
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        _write(file, _STARTER)
        return _STARTER
    except OSError as error:
        raise storage_error(file, error) from error
    text = decode(data, str(file))
    # A line pasted from a web page often has no-break spaces round its equals sign.
    return re.sub(r"\xa0(?==)|(?<==)\xa0", " ", re.sub(r"\r(?!\n)", "\n", text))


def _write(file: Path, text: str) -> None:
    scratch = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.parent.chmod(0o700)
        scratch.touch(0o600)
        scratch.write_bytes(text.encode())
        scratch.replace(file)
    except OSError as error:
        raise storage_error(file, error) from error


def _parse(file: Path, text: str) -> dict[str, object]:
    try:
        return {_key(key): value for key, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            f'{file} is not valid TOML: {error}. Write each setting as key = "value".'
        ) from error


def _checked(values: dict[str, Any], from_environment: set[str]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key, file = str(problem["loc"][0]), values["home"] / "config.toml"
        if problem["type"] == "extra_forbidden":
            near = difflib.get_close_matches(key, list(Settings.model_fields), 1)
            remedy = f"Did you mean {near[0]}?" if near else "Remove it."
            raise SettingsError(f"{file} has an unknown setting, {key}. {remedy}") from None
        name = variable(key) if key in from_environment else f"{key} in {file}"
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        # The cause is left off: pydantic's error repeats the value, which may be a key.
        raise SettingsError(f"Correct {name}: {cause}.") from None
