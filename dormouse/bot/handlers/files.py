"""/export, the backups, and the folder for archives on their way in or out."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dormouse.assistant import Home
from dormouse.assistant.format import counted
from dormouse.assistant.transfer import exports
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import lines
from dormouse.errors import RefusedError

group = HandlerGroup("Basics")

_LARGEST_UPLOAD = 50 * 2**20


@group.command("export", "All of memory as one archive; send one to me to import it", slow=True)
def export(home: Home, _request: Request) -> Card:
    with temp_folder(home) as folder:
        exported = exports.export(home, folder)
        if exported.bytes > _LARGEST_UPLOAD:
            raise RefusedError(
                "The archive is over the 50 MB that Telegram lets a bot send. "
                "Run “dormouse export” on the machine."
            )
        archive = exported.path.name, exported.path.read_bytes()
    text = f"That is all of memory: {counted(exported.files, 'file')}, without keys or .private."
    return Card(lines(text, *exported.warnings[:10]), attachment=archive)


@group.job("check of the notes", slow=True)
def check_notes(home: Home) -> None:
    home.memory.announce_problems()


@group.job("backup", slow=True)
def back_up(home: Home) -> None:
    exports.back_up_if_due(home)


def clear_temp_files(home: Home) -> None:
    """Removes files left by a crash, since `forget` does not look in that folder."""
    shutil.rmtree(_temp_root(home), ignore_errors=True)


@contextmanager
def temp_folder(home: Home) -> Iterator[Path]:
    _temp_root(home).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_temp_root(home)) as folder:
        yield Path(folder)


def _temp_root(home: Home) -> Path:
    return home.settings.data_dir / "transit"
