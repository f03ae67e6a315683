import sqlite3
from contextlib import closing

import pytest

from dormouse.errors import StorageError
from dormouse.state import State


def test_a_failed_transaction_leaves_nothing(state):
    with pytest.raises(ZeroDivisionError), state.transaction():
        state.set_value("key", "value")
        _ = 1 / 0
    assert state.value("key") is None


def test_a_notice_is_told_once_until_it_is_cleared(state):
    notices = state.notices
    notices.post("part", "It is down.")
    notices.told(*notices.untold())
    notices.post("part", "It is still down.")
    assert notices.untold() == []
    notices.clear("part")
    notices.post("part", "It is down again.")
    assert [notice.text for notice in notices.untold()] == ["It is down again."]


def test_a_damaged_file_is_set_aside_and_the_owner_told(tmp_path):
    path = tmp_path / "state.sqlite"
    path.write_bytes(b"not a database" * 500)
    with closing(State(path)) as state:
        assert "set it aside" in state.notices.untold()[0].text
        assert state.value("reset")
    (aside,) = tmp_path.glob("state.sqlite.damaged-*")
    assert aside.read_bytes() == b"not a database" * 500


def test_a_file_from_a_newer_version_is_refused(tmp_path):
    path = tmp_path / "state.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(StorageError, match="newer Dormouse"):
        State(path)
