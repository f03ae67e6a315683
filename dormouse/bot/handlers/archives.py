"""Archives in and out: /export, backups, an import, and how far that and its embedding are."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request, ScheduledJob
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import lines, styled
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.progress import StageProgress, StoppedError
from dormouse.transfer.imports import import_path, searchable

group = HandlerGroup(N_("Basics"))

_OWNER = re.compile(r"(?:i am|i['’]m|-*owner:?|—owner) +(.+)", re.IGNORECASE)
_DATE_ORDER = re.compile(r"[-—]*\b(day|month)[- ]first", re.IGNORECASE)
# Translators: keep the two quoted captions in English, as the bot reads them.
_OPTIONS = N_("Here, send the file again with that as its caption: “I am NAME”, or “day first”.")
_IMPORT, _EMBEDDING = "import", "embedding"  # the two status messages
_TOTAL = "embedding total"  # kept so that the percentage goes on after a restart
_WORTH_SHOWING = 300_000  # characters: about ten seconds of embedding
_BY_MEANING = N_("Indexing by meaning")
_LARGEST_UPLOAD = 50 * 2**20


@group.command("export", N_("All of memory as one archive; send one to me to import it"), slow=True)
def export(home: Home, _request: Request) -> Card:
    with _temp_folder(home) as folder:
        exported = home.export(folder)
        if exported.bytes > _LARGEST_UPLOAD:
            raise RefusedError(
                _(
                    "The archive is over the 50 MB that Telegram lets a bot send. "
                    "Run “dormouse export” on the machine."
                )
            )
        archive = exported.path.name, exported.path.read_bytes()
    text = ngettext(
        "That is all of memory: {n} file, without keys.",
        "That is all of memory: {n} files, without keys.",
        exported.files,
    ).format(n=spoken_number(exported.files))
    return Card(lines(text, *exported.warnings[:10]), attachment=archive)


@group.job(N_("check of the notes"), slow=True)
def check_notes(home: Home) -> None:
    home.memory.announce_problems()


@group.job(N_("backup"), slow=True)
def back_up(home: Home) -> None:
    home.backups.make_if_due()


def clear_temp_files(home: Home) -> None:
    """Removes files left by a crash."""
    shutil.rmtree(_temp_root(home), ignore_errors=True)


@contextmanager
def _temp_folder(home: Home) -> Iterator[Path]:
    _temp_root(home).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_temp_root(home)) as folder:
        yield Path(folder)


def _temp_root(home: Home) -> Path:
    return home.settings.data_dir / "transit"


def import_file(home: Home, name: str, data: bytes, caption: str) -> Card:
    order = _DATE_ORDER.search(caption)
    owner = _OWNER.search(_DATE_ORDER.sub("", caption))
    with _temp_folder(home) as folder, home.imports.watched() as progress:
        path = folder / re.sub(r"[^\w .-]", "_", PureWindowsPath(name).name)[-60:].lstrip(".")
        path.write_bytes(data)
        try:
            imported = import_path(
                home,
                path,
                owner=owner[1].strip(" ,.") if owner else None,
                day_first=order[1].lower() == "day" if order else None,
                progress=progress,
                embed=False,
            )
        except StoppedError as error:
            return Card(_("{error} Send the file again to go on.").format(error=error))
    text = lines(*imported.lines(), *imported.warnings)
    # An option's name is the same in every language.
    return Card(lines(text, _(_OPTIONS) if re.search("--owner|--day-first", text.text) else ""))


@group.action("import.stop")
def stop(home: Home) -> None:
    home.imports.stop()


@group.action("import.pause", slow=True)
def pause(home: Home) -> None:
    home.recall.postpone_backlog()


@group.action("import.resume", slow=True)
def resume(home: Home) -> None:
    home.recall.resume_backlog()


class ProgressMessages:
    """One silent message for a slow import, and one for a long backlog, edited as they advance."""

    def __init__(self) -> None:
        self.job = ScheduledJob(N_("progress report"), self._check, slow=False)
        self._shown: dict[str, str] = {}
        self._was_importing = False
        self._embedding = StageProgress(_(_BY_MEANING))

    def _check(self, home: Home) -> list[Delivery]:
        cards = filter(None, (self._import_card(home), self._embedding_card(home)))
        return [
            Delivery(card, partial(self._sent, home, card))
            for card in cards
            if styled(card.text).text != self._shown.get(card.status)
        ]

    def _sent(self, home: Home, card: Card) -> None:
        self._shown[card.status] = styled(card.text).text
        if not card.buttons:
            del self._shown[card.status]
            if card.status == _EMBEDDING:
                home.state.set_value(_TOTAL, None)

    def _import_card(self, home: Home) -> Card | None:
        stages = home.imports.lines()
        is_slow, self._was_importing = self._was_importing, bool(stages)
        if stages and is_slow:
            text = lines(_("Importing. We can talk meanwhile."), *stages)
            return Card(text, [[stop.button(_("Stop"))]], status=_IMPORT)
        if not stages and _IMPORT in self._shown:
            return Card(_("The import has ended."), status=_IMPORT)
        return None

    def _embedding_card(self, home: Home) -> Card | None:
        backlog, total = home.recall.backlog(), int(home.state.value(_TOTAL) or 0)
        # Until embedding has begun, the backlog is not known.
        if not backlog.done or not (total or backlog.waiting > _WORTH_SHOWING):
            return None
        if backlog.postponed or not 0 < backlog.waiting <= total:
            self._embedding = StageProgress(_(_BY_MEANING))
        if backlog.postponed:
            paused = _("Indexing by meaning is paused until you press Go on, or I restart.")
            return Card(paused, [[resume.button(_("Go on"))]], status=_EMBEDDING)
        if not backlog.waiting:
            return Card(searchable(backlog), status=_EMBEDDING)
        if backlog.waiting > total:
            home.state.set_value(_TOTAL, str(total := backlog.waiting))
        self._embedding.tell(total - backlog.waiting, total)
        text = lines(self._embedding.line(), searchable(backlog))
        return Card(text, [[pause.button(_("Pause"))]], status=_EMBEDDING)
