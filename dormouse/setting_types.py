"""The types of settings, each with the function that reads and checks a value."""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import Field
from datetime import time
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin
from zoneinfo import ZoneInfo, available_timezones

# `init` numbers them in this order.
PROVIDERS = ("anthropic", "openai", "ollama", "compatible", "local", "google", "openrouter")
_SWITCHES = dict.fromkeys(("true", "yes", "on", "1", "y", "t"), True)
_SWITCHES |= dict.fromkeys(("false", "no", "off", "0", "n", "f"), False)


# Each reader takes a value from TOML or the environment. Its error never repeats a possible key.
def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("it should be text, in quotes")
    return value.strip()


def _number(value: object) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    raise ValueError("it should be a number")


def _integer(value: object) -> int:
    with suppress(ValueError):
        return int(str(value).strip().removesuffix(".0"))
    raise ValueError("it should be an integer")


def _switch(value: object) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCHES:
        raise ValueError("it should be true or false")
    return _SWITCHES[word]


def _path(value: object) -> Path:
    return value if isinstance(value, Path) else Path(_text(value))


def _each(read: Callable[[object], object]) -> Callable[[object], tuple[object, ...]]:
    def listed(value: object) -> tuple[object, ...]:
        parts = value if isinstance(value, list | tuple) else _text(value).split(",")
        return tuple(read(part) for part in parts if str(part).strip())

    return listed


def _hour(value: object) -> time:
    """23, 7.30 and "7:30" are times of day."""
    text = f"{value:.2f}" if isinstance(value, float) else str(value).strip()
    if found := re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?", text):
        text = f"{found[1].zfill(2).replace('24', '00')}:{found[2] or '00'}"
    with suppress(ValueError):
        if not (hour := time.fromisoformat(text)).tzinfo:
            return hour
    raise ValueError('it should be a local time such as "23:00", with no offset')


def _dollars(value: object) -> float:
    if (amount := _number(value)) < 0:
        raise ValueError("it should be 0 or more")
    return amount


def _zone_name(value: object) -> str:
    name = _text(value)
    with suppress(KeyError, ValueError, OSError):  # listing every zone is slow
        return ZoneInfo(name).key
    zones = {zone.casefold(): zone for zone in available_timezones()}
    if wanted := zones.get(name.casefold().replace(" ", "_")):
        return wanted
    cities = (zone for key, zone in zones.items() if key.endswith("/" + name.casefold()))
    near = next(cities, None) or nearest(name, zones.values()) or "Europe/Berlin"
    raise ValueError(f"{name!r} is not a known time zone; use an IANA name such as {near}")


def _language(value: object) -> str:
    from dormouse.lang.language import code_of

    if code := code_of(_text(value)):
        return code
    raise ValueError(f"{value!r} is not a known language; use a code such as en or pt-BR")


def _model_name(value: object) -> str:
    provider, _, rest = _text(value).partition(":")
    if provider.casefold() not in PROVIDERS or not rest:
        raise ValueError(f"{value!r} is not PROVIDER:NAME, with one of {', '.join(PROVIDERS)}")
    return f"{provider.casefold()}:{rest}"


def _model_or_none(value: object) -> str:
    return "none" if _text(value).casefold() == "none" else _model_name(value)


def _gate_mode(value: object) -> str:
    if (mode := _text(value).lower()) not in ("off", "nudge", "strict"):
        raise ValueError("it should be off, nudge or strict")
    return mode


def _web_address(value: object) -> str:
    url = _text(value)
    if url and not re.match(r"https?://[^/\s]+", url, re.IGNORECASE):
        raise ValueError("it must begin with http:// or https://")
    return url.rstrip("/")


def _host(value: object) -> str:
    """In the form in which a link's host is compared."""
    host = _text(value).strip("[].").lower()
    if not re.fullmatch(r"[\w.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host):
        raise ValueError("give hosts alone, such as nas.local, with no scheme, port or *")
    return host.encode("idna").decode()


_READERS = {str: _text, int: _integer, float: _number, bool: _switch, Path: _path}
Words = Annotated[tuple[str, ...], _each(_text)]
Folders = Annotated[tuple[Path, ...], _each(_path)]
Hosts = Annotated[tuple[str, ...], _each(_host)]
Hour = Annotated[time, _hour]
Dollars = Annotated[float, _dollars]
ZoneName = Annotated[str, _zone_name]
Language = Annotated[str, _language]
ModelName = Annotated[str, _model_name]
ModelOrNone = Annotated[str, _model_or_none]
GateMode = Annotated[str, _gate_mode]
Url = Annotated[str, _web_address]


def value_of(setting: Field[Any], given: object) -> Any:
    kind = get_args(setting.type)[0] if setting.default is None else setting.type
    read = get_args(kind)[1] if get_origin(kind) is Annotated else _READERS[kind]  # type: ignore[index]
    value, limits = read(given), setting.metadata
    if "ge" in limits and value < limits["ge"]:
        raise ValueError(f"it should be {limits['ge']} or more")
    if "gt" in limits and value <= limits["gt"]:
        raise ValueError(f"it should be more than {limits['gt']}")
    return value


def nearest(word: str, known: Collection[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word, known, 1)), None)
