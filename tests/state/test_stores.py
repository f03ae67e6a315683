"""A store that is not declared would be missed by forget and by export."""

import json
import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

import dormouse as package
from dormouse.forget import forget
from dormouse.memory import Phrases
from dormouse.memory.erasing.derived import erase_derived
from dormouse.memory.erasing.erasure import Erasure, Target
from dormouse.state.stores import FILES, TABLES, OnForget


def is_declared(path):
    """memory/ covers its notes, but no hidden path."""
    stores = [s.path for s in FILES if s.path != "memory" or "/." not in path]
    return any(fnmatch(path, store) or fnmatch(path, f"{store}/*") for store in stores)


def columns_of(state, table):
    return {row["name"]: row for row in state.rows(f"PRAGMA table_info({table})")}


def test_every_table_is_declared_with_columns_that_it_has(state):
    rows = state.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
    assert {name for (name,) in rows} - {"sqlite_sequence"} == {table.name for table in TABLES}
    for table in TABLES:
        assert set(table.text) <= set(columns_of(state, table.name))
        assert bool(table.text) == (table.forget in (OnForget.DELETE, OnForget.BLANK))


def test_every_path_that_the_source_names_is_declared():
    source = "\n".join(f.read_text("utf-8") for f in Path(package.__file__).parent.rglob("*.py"))
    named = [f"data/{name}" for name in re.findall(r'data_dir / f?"([^"]+)"', source)]
    records = re.findall(r'(?:Register\([\w.]+, f?"|\.dormouse/|\{METADATA\}/)(\w[\w./]*)', source)
    named += (f"memory/.dormouse/{name.rstrip('./')}" for name in records)
    assert len(named) > 10
    assert [path for path in named if not is_declared(path)] == []


@pytest.mark.slow
def test_every_file_of_a_home_in_use_is_declared(dormouse, settings, talk, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/soup.md").write_text("- Lentils\n")
    talk("My cousin Anouk lives in Ghent")
    for command in (["import", tmp_path / "notes"], ["dream"], ["forget", "Ghent", "--yes"]):
        assert dormouse(*command).code == 0
    files = (f.relative_to(settings.home) for f in settings.home.rglob("*") if f.is_file())
    assert [file for file in files if not is_declared(file.as_posix())] == []
    assert not is_declared("data/new.json") and not is_declared("memory/.dormouse/new")


@pytest.mark.parametrize(
    "table", [t for t in TABLES if t.text and not t.previewed_as], ids=lambda table: table.name
)
def test_forget_reaches_each_declared_column_also_as_json(home, table):
    columns = columns_of(home.state, table.name)
    for number, column in enumerate([*table.text, None], 1):
        row = {n: number for n, c in columns.items() if c["notnull"] or c["pk"] or n in table.text}
        row |= {column: json.dumps({"said": "ring\nXanthé"})} if column else {}
        with home.state.transaction() as db:
            marks = ", ".join("?" * len(row))
            db.execute(
                f"INSERT INTO {table.name} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            )
    erase_derived(home.state, Erasure(Target(Phrases(["xanthe"]))))
    left = home.state.rows(f"SELECT * FROM {table.name}")
    assert "Xanth" not in str([tuple(row) for row in left])
    assert len(left) == (1 if table.forget is OnForget.DELETE else len(table.text) + 1)


def test_forget_reaches_the_declared_files(home, traces_of):
    texts = {"dream-runs/1/changes.md": "a\nxanthe\n", "calendars/a.ics": "SUMMARY:Xanthe"}
    for path, text in {**texts, "transit/a/b.zip": "xanthe", "calendars/b.ics": "Gym"}.items():
        (file := home.settings.data_dir / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    forget.forget(home, "xanthe")
    assert (traces_of("xanthe"), traces_of("gym")) == ([], ["data/calendars/b.ics"])
    assert (home.settings.data_dir / "dream-runs/1/changes.md").read_text() == "a\n"
