"""Rendering the page, and writing it to a file."""

import re
import shlex
from base64 import b64encode
from collections.abc import Callable
from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path
from statistics import median_low

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from dormouse.agenda import listing, open_items, reminders, tasks
from dormouse.chat.steps import for_owner
from dormouse.dream import RunLog
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang import translation
from dormouse.lang.encoding import digest
from dormouse.lang.format import spoken_date, spoken_money, spoken_number
from dormouse.memory.secrets import ITS_SOURCE
from dormouse.notes import lately, review
from dormouse.notes.always import always
from dormouse.routines import routine, runs
from dormouse.settings import default_home
from dormouse.state.pages import OPENING, write_page
from dormouse.tallies.targets import targets
from dormouse.view import sections
from dormouse.view.facts import NoteReader, timeline

NAME = "view.html"

# Where a secret is kept, and the two overrides that reverse text on screen.
_UNSHOWN = re.compile(rf"{ITS_SOURCE.pattern}|[\u202d\u202e]")
_MOST_BYTES = 5_000_000
_MARKUP_BYTES = 220  # around each fact
# Tried in turn until the page fits: the characters of a quotation, the length of a list that
# repeats facts, and the characters of a note's prose. No fact is ever left out.
_SIZES = (
    *((4000, 400, prose) for prose in (20_000, 1000)),
    *((400, 100, 100), (300, 100, 75), (200, 50, 50), (120, 20, 30), (60, 20, 15)),
)


def write(home: Home, file: Path | None = None) -> Path:
    """Write the page, by default into the home, and return its path."""
    file = (file or home.settings.home).expanduser().resolve()
    file = file / NAME if file.is_dir() else file
    if file.is_relative_to(home.settings.memory_dir.resolve()):
        raise RefusedError("In memory/ the page would go into every backup. Name another folder.")
    while True:
        forgotten, page = home.memory.forgotten.ids(), render(home)
        with home.memory.tree.lock():
            if home.memory.forgotten.ids() == forgotten:  # or it may show what is now erased
                write_page(home.state, file, page)
                return file


def render(home: Home) -> bytes:
    """In the owner's language."""
    with translation.speaking(lambda: home.language):
        reader = NoteReader(home)
        notes = reader.notes()
        mask = cache(lambda text: _UNSHOWN.sub("", reader.secrets.mask(text)))
        facts = [fact for note in notes.values() for fact in note.facts]
        today, log = home.now().date(), RunLog(home.state)
        token, folder = home.settings.telegram_bot_token or "", home.settings.home
        contents = {
            "owner": home.settings.owner_name,
            "now": home.now(),
            "notes": notes,
            "facts": {each.fact.id: each for each in facts},
            "is_linked": home.memory.tree.is_linked,
            "always": always(home, offline=True).facts,
            "rules": home.memory.notes.standing().rules,
            "relations": home.recall.names().relations.facts,
            "agenda": listing.by_day(listing.ahead(home, days=30), today),
            "reminders": reminders.upcoming(home),
            "tasks": tasks.open_tasks(home),
            "threads": open_items.threads(home),
            "totals": [*sections.totals(home, mask)],
            "targets": [target.description for target in targets(home.memory.notes).values()],
            "unfiled": lately.remarks(home),
            "timeline": timeline(facts),
            "dreams": [(run, log.change_ids(run.id)) for run in log.recent()],
            "records_of": home.memory.history.among,
            "pending": {each.id: each for each in review.pending(home)},
            "planned": plan.changes if (plan := log.plan()) else (),
            "routines": [(each, runs.describe(home, each)) for each in routine.routines(home)],
            "servers": sections.tools(home),
            "problems": home.memory.problems(),
            "bot": escape(home.state.value(f"bot username {token.partition(':')[0]}") or ""),
            "home": escape("" if folder == default_home() else shlex.quote(str(folder))),
        }
        template = _environment(mask, today).get_template("page.html")
        for quoted, listed, prose in _SIZES:
            texts = (each.text + each.source_text[:quoted] for each in facts)
            least = sum(_MARKUP_BYTES + len(text.encode(errors="replace")) for text in texts)
            if least > _MOST_BYTES and quoted > _SIZES[-1][0]:
                continue
            html = template.render(contents, quoted=quoted, listed=listed, room=prose, sizes=_SIZES)
            if len(page := OPENING + html.encode(errors="replace")) < _MOST_BYTES:
                break
        return page


def _excerpt(text: str, room: int | None = None, about: str = "") -> Markup:
    """Of masked text: at most `room` characters, around the words of `about`."""
    text = _UNSHOWN.sub("", text)
    if room and len(text) > room:
        places = map(text.lower().find, (word for word in about.lower().split() if word[3:]))
        middle = median_low([place for place in places if place >= 0] or [0])
        start = max(0, min(middle - room // 2, len(text) - room))
        before, after = "…" if start else "", "…" if start + room < len(text) else ""
        text = before + text[start : start + room] + after
    return escape(text)


def _environment(mask: Callable[[str], str], today: date) -> Environment:
    """Every string that the template prints is masked and escaped, unless it is `Markup`."""

    def ours(function: Callable[..., str]) -> Callable[..., Markup]:
        return cache(lambda *arguments: escape(function(*arguments)))

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: mask(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "spoken": lambda text: for_owner(mask(text), today),
        "masked_already": _excerpt,
        "mask": mask,
        "anchor": ours(lambda path: f"n{digest(path)}"),
        "date": ours(spoken_date),
        "money": ours(spoken_money),
        "number": ours(spoken_number),
        "sha256": ours(lambda text: b64encode(sha256(text.encode()).digest()).decode()),
    }
    environment.globals |= {
        "_": ours(translation._),
        "ngettext": ours(translation.ngettext),
        "language": escape(translation.spoken()),
    }
    return environment
