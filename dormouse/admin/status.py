"""Whether each part works and, where one does not, the remedy."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from dormouse.admin import service
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.format import spoken_money, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.llm import Turn, open_model
from dormouse.notes import dreams
from dormouse.settings import Settings

_LEAST_FREE = 16 * 2**20


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def status(home: Home, check_token: Callable[[Settings], str]) -> list[Check]:
    """Loads no model and spends nothing. `check_token` gives the bot's username, or raises."""
    parts: dict[str, Callable[[], str]] = {
        N_("Home"): lambda: _home(home),
        "Telegram": lambda: _telegram(home.settings, check_token),
        N_("Bot"): lambda: service.state(home.settings),
        N_("Model"): lambda: _model(home),
        N_("Index"): lambda: _index(home),
        N_("Dream"): lambda: _dream(home),
        N_("Backup"): lambda: _backup(home),
    }
    return [
        *(_checked(name, part) for name, part in parts.items()),
        *(Check(N_("File"), False, problem) for problem in home.memory.problems()),
        *(Check(N_("Notice"), False, notice.text) for notice in home.state.notices.standing()),
    ]


def fatal(checks: list[Check]) -> Check | None:
    """The first failure that keeps the bot from answering."""
    failed = {check.name: check for check in checks if not check.ok}
    if "Home" in failed:  # the index is then kept in memory
        failed.pop("Index", None)
    return next((failed[name] for name in ("Telegram", "Model", "Index") if name in failed), None)


def introduction(home: Home, settings: Settings) -> str:
    """Test the chat model of `settings` with a greeting. The reply is billed, not journalled."""
    name = f" My name is {settings.owner_name}." if settings.owner_name else ""
    greeting = Turn("user", f"Hello!{name} Who are you?")
    system = (files("dormouse.chat") / "prompts" / "introduction.md").read_text("utf-8")
    model = open_model(settings.chat_model, settings)
    return model.reply(system, [greeting], home.ledger.allowance("chat")).text


def _checked(name: str, part: Callable[[], str]) -> Check:
    try:
        return Check(name, True, part())
    except DormouseError as error:
        return Check(name, False, str(error))


def _home(home: Home) -> str:
    folder = home.settings.home
    if not os.access(folder, os.W_OK):
        raise DormouseError(
            _("{folder} is read-only, so nothing is saved. Make it writable.").format(folder=folder)
        )
    if shutil.disk_usage(folder).free < _LEAST_FREE:
        raise DormouseError(
            _("The disk of {folder} is full, or nearly so. Free some space.").format(folder=folder)
        )
    return _("{folder}, on {tzinfo} time").format(folder=folder, tzinfo=home.now().tzinfo)


def _telegram(settings: Settings, check_token: Callable[[Settings], str]) -> str:
    if not settings.telegram_bot_token:
        return "No token, so terminal only. Run `dormouse init`, or set TELEGRAM_BOT_TOKEN."
    unpaired = "" if settings.owner_id else ", not yet paired: `dormouse run` prints the link"
    return f"@{check_token(settings)}{unpaired}"


def _model(home: Home) -> str:
    model = home.model
    return f"{model.name}: {model.check().rstrip('.')}. {model.advice()}".strip()


def _index(home: Home) -> str:
    health = home.recall.health()
    if health.problem:
        raise DormouseError(health.problem)
    waiting = health.passages - health.embedded
    told = ngettext("{n} passage", "{n} passages", health.passages)
    if waiting:
        told += "; " + _("{waiting} found by keyword only until embedded")
    return told.format(n=spoken_number(health.passages), waiting=spoken_number(waiting))


def _dream(home: Home) -> str:
    model = home.settings.dreaming_model
    if model and model != home.model.name:
        open_model(model, home.settings).check()
    how = _("it dreams by rules alone")
    if model:
        how = _("it dreams with {model}").format(model=model)
    if (last := dreams.last_dream(home)) is None:
        return _("None yet; {how}. `dormouse dream` starts one now.").format(how=how)
    changes = ngettext("{n} change", "{n} changes", last.changes).format(n=last.changes)
    result, time = f"{changes}, {spoken_money(last.cost_usd)}", f"{last.started:%Y-%m-%d %H:%M}"
    told = _("Last at {time}: {result}; {how}.").format(time=time, result=result, how=how)
    return f"{told} {last.reason}".strip()


def _backup(home: Home) -> str:
    home.backups.make_if_due()
    kept = home.backups.all()
    if not kept:
        problem = _("There is none in {folder}. Check that folder and its disk.")
        raise DormouseError(problem.format(folder=home.backups.folder))
    return _("{n} kept, the last at {time}: {path}").format(
        n=len(kept), time=f"{kept[0].time:%Y-%m-%d %H:%M}", path=kept[0].path
    )
