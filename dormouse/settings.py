"""Settings: config.toml and the environment, read once and passed down.

They are not a pydantic model, because building one would slow the start of every command.
"""

# ruff: noqa: RUF009 (`_setting` returns a field)

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields
from datetime import time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dormouse.errors import SettingsError, StorageError, storage_error
from dormouse.lang.encoding import decode
from dormouse.setting_types import (
    Dollars,
    Folders,
    GateMode,
    Hosts,
    Hour,
    Language,
    ModelName,
    ModelOrNone,
    Url,
    Words,
    ZoneName,
    nearest,
    value_of,
)

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
ENGLISH_EMBEDDER = "intfloat/e5-small-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_MODELS = {
    "anthropic": "anthropic:claude-sonnet-5-5",
    "openai": "openai:gpt-6.1-terra",
    "google": "google:gemini-3.8-flash",
    "openrouter": "openrouter:anthropic/claude-sonnet-5.5",
}
COMMAND_WORDS = ("help", "status", "stop", "cancel", "undo", "retry")
RETIRED = ("digest_today",)
"""Settings of earlier formats. Opening a home takes them out of its config.toml."""
# These keep the variable names that their services gave them.
_UNPREFIXED = ("brave_api_", "telegram_", "anthropic_", "openai_", "google_", "openrouter_")
_STARTER = "# Dormouse's settings. `dormouse init` fills in the main ones; the environment wins.\n"


def is_address(calendar: str) -> bool:
    return bool(re.match(r"(?:https?|webcals?)://", calendar, re.IGNORECASE))


def _setting(default: object, meaning: str, *, secret: bool = False, **limits: float) -> Any:
    """The limits are `ge`, at least, and `gt`, more than."""
    return field(default=default, repr=not secret, metadata={"meaning": meaning, **limits})


@dataclass(frozen=True)
class Settings:
    """Every setting. A field's name is its key in config.toml; `variable` gives its variable."""

    home: Path = _setting(MISSING, "The home folder. Default: the platform's user data folder")
    owner_name: str | None = _setting(None, "What the owner is called")
    languages: Words = _setting((), "The languages that the owner writes in")
    language: Language | None = _setting(
        None, "What the bot speaks, such as `es`. Default: the owner's"
    )
    timezone: ZoneName | None = _setting(None, "An IANA name. Default: the machine's")

    telegram_bot_token: str | None = _setting(None, "The token from BotFather", secret=True)
    owner_id: int | None = _setting(None, "The one Telegram user served. Unset: a pairing link")
    telegram_url: Url | None = _setting(None, "Another Bot API server")

    model: ModelName | None = _setting(
        None,
        "PROVIDER:NAME. Unset: the provider whose key is in config.toml, else the embedded model",
    )
    model_url: Url | None = _setting(None, "The server of a `compatible:` or `ollama:` model")
    model_key: str | None = _setting(None, "That server's key, if it wants one", secret=True)
    context_tokens: int | None = _setting(None, "The model's context, if not its default", ge=512)
    anthropic_api_key: str | None = _setting(None, "For `anthropic:` models", secret=True)
    anthropic_base_url: Url | None = _setting(None, "Another address for Anthropic's API")
    openai_api_key: str | None = _setting(None, "For `openai:` models", secret=True)
    openai_base_url: Url | None = _setting(None, "Another address for OpenAI's API")
    google_api_key: str | None = _setting(None, "For `google:` models", secret=True)
    google_base_url: Url | None = _setting(None, "Another address for the Gemini API")
    openrouter_api_key: str | None = _setting(None, "For `openrouter:` models", secret=True)
    openrouter_base_url: Url | None = _setting(None, "Another address for OpenRouter's API")
    whisper_model: str = _setting("openai/whisper-base", "Transcribes voice notes")

    price_in: Dollars | None = _setting(None, "Dollars per million tokens sent, if not known")
    price_out: Dollars | None = _setting(None, "Dollars per million tokens received, if not known")
    dream_cap_usd: Dollars = _setting(1.0, "The most that one dream may spend")
    routines_cap_usd: Dollars = _setting(3.0, "The most that all routines spend in a month")
    monthly_cap_usd: Dollars = _setting(30.0, "The most that is spent in a month, on everything")

    dream_model: ModelOrNone | None = _setting(
        None, "As `model`, or `none` for rules alone. Unset: the chat model, unless it is embedded"
    )
    dream_from: Hour = _setting(time(2), "When the night's window opens")
    dream_until: Hour = _setting(time(6), "When it closes")
    dream_review: bool = _setting(False, "Hold every dream for approval")
    digest: bool = _setting(True, "Send a digest on the morning after a dream")
    digest_time: Hour = _setting(time(8), "When the digest is sent")
    brief: bool = _setting(False, "Send a morning brief, with the digest in it")
    brief_time: Hour = _setting(time(7, 30), "When the brief is sent")
    calendars: Words = _setting(
        (), "iCalendar files or addresses, which are only read", secret=True
    )
    caldav_url: str | None = _setting(
        None, "The CalDAV account or calendar that events are written to", secret=True
    )
    caldav_user: str | None = _setting(None, "Its user name")
    caldav_password: str | None = _setting(None, "Its app password", secret=True)

    embedder: str | None = _setting(
        None, "A sentence-transformers model or folder. Unset: to suit the owner's languages"
    )
    entailment_model: str | None = _setting(
        None, "Checks facts in a dream: a model, a folder or `none`. Unset: to suit the language"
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
    link_hosts: Hosts = _setting((), "Hosts on this machine or a private network that may be read")
    searxng_url: Url | None = _setting(None, "A SearXNG server, for web search")
    brave_api_key: str | None = _setting(None, "A Brave Search key, for web search", secret=True)
    brave_url: Url | None = _setting(None, "Another address for Brave's API")

    edit_gate: GateMode = _setting("nudge", "Before a coding agent's edit: off, nudge or strict")

    linked_folders: Folders = _setting((), "Folders of notes that are searched but never written")
    backup_folder: Path | None = _setting(None, "For backups. Default: backups/ in the home")
    backups_kept: int = _setting(7, "How many backups are kept", ge=1)

    def plain(self, keys: Collection[str]) -> dict[str, Any]:
        """Those settings, as TOML and JSON hold them."""
        return {key: _plain(getattr(self, key)) for key in FIELDS if key in keys}

    @property
    def zone(self) -> ZoneInfo:
        if self.timezone:
            return ZoneInfo(self.timezone)
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (KeyError, ValueError) as error:
            raise SettingsError(
                "This machine's time zone is not a known one. "
                "Set DORMOUSE_TIMEZONE to an IANA name such as Europe/Berlin."
            ) from error

    @property
    def chat_model(self) -> str:
        return self.model or EMBEDDED_MODEL

    @property
    def unchosen_providers(self) -> list[str]:
        """Those with a key in the environment, if the owner has chosen no model."""
        keys = {"anthropic": self.anthropic_api_key, "openai": self.openai_api_key}
        return [] if self.model else [provider for provider, key in keys.items() if key]

    @property
    def dreaming_model(self) -> str | None:
        """None means rules alone."""
        if self.dream_model:
            return None if self.dream_model == "none" else self.dream_model
        return None if self.chat_model.startswith("local:") else self.chat_model

    @property
    def secrets(self) -> list[str]:
        """Every token, key and calendar address, so that output can be checked for them."""
        values = (getattr(self, k) for k, f in FIELDS.items() if not f.repr)
        keys = [value for value in values if value and isinstance(value, str)]
        # A CalDAV address is no secret unless it has a password in it.
        keys = [key for key in keys if key != self.caldav_url or re.search(r"://[^/]*@", key)]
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


FIELDS = {setting.name: setting for setting in fields(Settings)}


def variable(key: str) -> str:
    """The environment variable for a key of config.toml."""
    bare = key.startswith(_UNPREFIXED) and key != "telegram_url"
    return key.upper() if bare else f"DORMOUSE_{key.upper()}"


def default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("dormouse", False)


def load(
    home: Path | None = None, environ: Mapping[str, str] = os.environ, *, create: bool = True
) -> Settings:
    """Read a home's settings. With `create`, its config.toml is made or upgraded if need be."""
    folder = Path(home or environ.get("DORMOUSE_HOME") or default_home()).expanduser().absolute()
    file = folder / "config.toml"
    written = _parse(file, text := _read(file))
    if create and ((retired := written.keys() & RETIRED) or not file.exists()):
        with suppress(StorageError):  # on a full disk, a home can still be read
            write_private(file, _edited(text, dict.fromkeys(RETIRED)) if retired else text)
    values = {k: v for k, v in written.items() if v != "" and k not in RETIRED}
    # A key in this file is meant for Dormouse. One in the environment may be another program's.
    for provider, model in DEFAULT_MODELS.items():
        if values.get(f"{provider}_api_key"):
            values.setdefault("model", model)
    from_environment = {
        key: environ[variable(key)] for key in FIELDS if environ.get(variable(key), "").strip()
    }
    return _checked({**values, **from_environment, "home": folder}, set(from_environment))


def save(settings: Settings, **values: object) -> Settings:
    """Write `values` to config.toml, keeping its comments. None returns a key to its default."""
    kept = vars(settings) | values
    changed = _checked({key: value for key, value in kept.items() if value is not None}, set())
    file = settings.config_file
    _parse(file, text := _read(file))
    plain = changed.plain(values)
    write_private(
        file, _edited(text, {k: None if v is None else plain[k] for k, v in values.items()})
    )
    return changed


def _edited(text: str, values: Mapping[str, object]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    for key, value in values.items():
        spelling = next((written for written in document if _key(written) == key), key)
        if value is None:
            document.pop(spelling, None)
        else:
            document[spelling] = value
    return tomlkit.dumps(document)


def _key(written: str) -> str:
    return written.casefold().replace("-", "_").removeprefix("dormouse_")


def _read(file: Path) -> str:
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        return _STARTER
    except OSError as error:
        raise storage_error(file, error) from error
    text = decode(data, str(file))
    # A line pasted from a web page often has no-break spaces round its equals sign.
    return re.sub(r"\xa0(?==)|(?<==)\xa0", " ", re.sub(r"\r(?!\n)", "\n", text))


def write_private(file: Path, text: str) -> None:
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
    file, read = values["home"] / "config.toml", {}
    for key, value in values.items():
        if key not in FIELDS:
            remedy = f"Did you mean {near}?" if (near := nearest(key, FIELDS)) else "Remove it."
            raise SettingsError(f"{file} has an unknown setting, {key}. {remedy}")
        try:
            read[key] = value_of(FIELDS[key], value)
        except ValueError as error:
            name = variable(key) if key in from_environment else f"{key} in {file}"
            raise SettingsError(f"Correct {name}: {error}.") from None
    return Settings(**read)


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Path | time) else value
