"""Guided set-up. Each answer is checked and saved at once, so stopping halfway loses nothing."""

import getpass
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import typer

from dormouse import settings
from dormouse.cli.shell import open_home, say, warn
from dormouse.errors import DormouseError
from dormouse.setting_types import PROVIDERS

if TYPE_CHECKING:
    from dormouse.home import Home

commands = typer.Typer()


BOTFATHER = """
Telegram. Open https://t.me/BotFather, send it /newbot, and choose a name and a username.
It answers with a token. Without one, you can still chat in this terminal."""

MODELS = """
The model. Whoever runs it sees your messages and what is recalled for them.
  1  Anthropic   needs an API key
  2  OpenAI      needs an API key
  3  Ollama      free on a machine of yours; its cloud models run at ollama.com
  4  Compatible  any Chat Completions server
  5  Embedded    free and private, but small: it makes mistakes and has no tools
  6  Google      Gemini; needs an API key
  7  OpenRouter  many makers' models; needs an API key"""

SEARCH = """
Web search is optional. The model's queries go to the service that you name: your own SearXNG
server, or Brave Search with an API key. Links that you send are read either way."""


@commands.command()
def init(ctx: typer.Context) -> None:
    """Set up Dormouse step by step, or change an earlier set-up."""
    from dormouse import bot

    with open_home(ctx) as home:
        say(f"Setting up {home.settings.home}")
        say("Enter keeps what is in brackets, and a dash clears it.\n")
        worked = [_until_it_works(step, home) for step in (_name, _time_zone, _languages)]
        say(BOTFATHER)
        worked.append(_until_it_works(_token, home))
        say(MODELS)
        worked.append(_until_it_works(_model, home))
        say(SEARCH)
        worked.append(_until_it_works(_search, home))
        if not all(worked):
            raise DormouseError("Set-up is not finished. Mend the above and run `dormouse init`.")

        say(f"\nSaved in {home.settings.config_file}")
        command = f"dormouse --home {ctx.obj}" if ctx.obj else "dormouse"
        if not home.settings.telegram_bot_token:
            say(f"Next: `{command} chat`")
        elif sys.stdin.isatty() and _confirm("Start the bot now?"):
            bot.run(home, say)
        else:
            pairing = "" if home.settings.owner_id else ", then open the link that it prints"
            say(f"Next: `{command} run`{pairing}")


def _name(home: "Home") -> None:
    _keep(home, owner_name=_ask("Your name", home.settings.owner_name))


def _time_zone(home: "Home") -> None:
    _keep(home, timezone=_ask("Your time zone", home.settings.zone.key))


def _languages(home: "Home") -> None:
    current = ", ".join(home.settings.languages) or "English"
    answer = _ask("The languages you write in, with commas", current) or ""
    languages = tuple(filter(None, map(str.strip, answer.replace(" and ", ",").split(","))))
    _keep(home, languages=languages)


def _token(home: "Home") -> None:
    from dormouse.bot import check_token

    token = _ask("Bot token", home.settings.telegram_bot_token, secret=True)
    if token:
        username = check_token(replace(home.settings, telegram_bot_token=token))
        say(f"The token works: your bot is @{username}.")
    _keep(home, telegram_bot_token=token)


def _model(home: "Home") -> None:
    from dormouse.admin.status import introduction
    from dormouse.llm import Unpriced

    chosen = _choose_model(home.settings)
    warn("Asking the model for a first reply…")
    try:
        reply = introduction(home, replace(home.settings, **chosen))
    except Unpriced:
        say("Its price is not known, and the spending cap needs one (0 if it is free).")
        chosen["price_in"] = _ask_price("Dollars per million tokens in")
        chosen["price_out"] = _ask_price("Dollars per million tokens out")
        reply = introduction(home, replace(home.settings, **chosen))
    say(f"Dormouse: {reply}")
    _keep(home, **chosen)
    if not home.model.embedded and (advice := home.model.advice()):
        say(advice)
    if not home.model.price.free:
        say(
            f"Spending stops at ${home.settings.monthly_cap_usd:.2f} a month and "
            f"${home.settings.dream_cap_usd:.2f} a dream; `dormouse usage` shows it."
        )


def _search(home: "Home") -> None:
    from dormouse.web import search_web

    url = _ask("A SearXNG address, if you have one", home.settings.searxng_url)
    key = home.settings.brave_api_key
    if not url:
        key = _ask("A Brave Search key, if you have one", key, secret=True)
    elif "://" not in url:
        raise DormouseError("That address must begin with http:// or https://.")
    chosen: dict[str, Any] = {"searxng_url": url and url.rstrip("/"), "brave_api_key": key}
    if url or key:
        search_web("dormouse", replace(home.settings, **chosen))
        say("Search works.")
    _keep(home, **chosen)


def _choose_model(current: settings.Settings) -> dict[str, Any]:
    answer = _ask("A number, or PROVIDER:NAME", current.chat_model) or settings.EMBEDDED_MODEL
    provider, _, name = answer.partition(":")
    numbers = {str(n): provider for n, provider in enumerate(PROVIDERS, 1)}
    provider = (numbers | {"embedded": "local", "gemini": "google"}).get(
        provider.lower(), provider.lower()
    )
    if provider not in PROVIDERS:
        raise DormouseError("That is not one of the choices. Type a number from 1 to 7.")

    usual = (settings.EMBEDDED_MODEL, *settings.DEFAULT_MODELS.values(), current.chat_model)
    names = dict(model.split(":", 1) for model in usual)
    if not name:
        name = names[provider] if provider == "local" else _need("Model", names.get(provider))
    chosen: dict[str, Any] = {"model": f"{provider}:{name}"}
    if chosen["model"] != current.chat_model and not current.dream_model:
        # Prices that were given for the last model would be wrong for this one.
        chosen |= {"price_in": None, "price_out": None}

    if provider in settings.DEFAULT_MODELS:
        key = f"{provider}_api_key"
        chosen[key] = _need("API key", getattr(current, key), secret=True)
    elif provider in ("ollama", "compatible"):
        known = current.model_url if current.chat_model.startswith(provider) else None
        usual_url = "http://127.0.0.1:11434" if provider == "ollama" else None
        url = _need("Its address", known or usual_url)
        # One server's key must not be sent to the next.
        key_for_it = current.model_key if url == current.model_url else None
        chosen |= {"model_url": url, "model_key": key_for_it}
        if provider == "compatible":
            chosen["model_key"] = _ask("Its key, if it wants one", key_for_it, secret=True)
    return chosen


def _until_it_works(step: Callable[["Home"], None], home: "Home") -> bool:
    """Repeat a step after an error, while there is someone to answer and they want to."""
    while True:
        try:
            step(home)
        except DormouseError as error:
            warn(str(error).replace(", or run `dormouse init`", ""))
            if not (sys.stdin.isatty() and _confirm("Try again?")):
                return False
        else:
            return True


def _keep(home: "Home", **values: object) -> None:
    """Only what changed is saved, so a key from the environment is never copied into the file."""
    if changed := {k: v for k, v in values.items() if v != getattr(home.settings, k)}:
        home.configure(**changed)
    in_force = settings.load(home.settings.home)
    for key in changed:
        if getattr(in_force, key) != getattr(home.settings, key):
            warn(f"{settings.variable(key)} is set in the environment, and wins. Unset it.")


def _ask(question: str, default: str | None, *, secret: bool = False) -> str | None:
    """When the input has ended, every answer is the default."""
    label = f"{question} [{'keep' if secret else default}]: " if default else f"{question}: "
    answer = ""
    with suppress(EOFError):
        answer = getpass.getpass(label) if secret and sys.stdin.isatty() else input(label)
    if not sys.stdin.isatty():
        # Piped answers are not echoed: one that is a line out of place may be a key.
        say()
    answer = answer.strip("\N{BYTE ORDER MARK} \t\r\"'")
    return None if answer == "-" else answer or default


def _need(question: str, default: str | None, *, secret: bool = False) -> str:
    if answer := _ask(question, default, secret=secret):
        return answer
    raise DormouseError(f"{question} was left empty, and this kind of model needs it.")


def _ask_price(question: str) -> float:
    with suppress(ValueError):
        price = float(_need(question, None).strip("$ ").replace(",", "."))
        if 0 <= price < float("inf"):
            return price
    raise DormouseError("That is not a price. Type a number such as 2.5.")


def _confirm(question: str, *, default: bool = True) -> bool:
    return (_ask(f"{question} (y/n)", "y" if default else "n") or "n").lower().startswith("y")
