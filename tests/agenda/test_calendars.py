import logging
import threading
import zipfile
from concurrent.futures import wait
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dormouse.agenda import calendars, listing
from dormouse.notes import facts

SECRET = "private-7c1e94d0b2aa"
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
X-WR-CALNAME:Work
BEGIN:VEVENT
UID:rota
SUMMARY:Rota meeting
DTSTART;TZID=America/New_York:20260223T090000
DTEND;TZID=America/New_York:20260223T093000
RRULE:FREQ=WEEKLY
EXDATE;TZID=America/New_York:20260316T090000
END:VEVENT
BEGIN:VEVENT
UID:rota
RECURRENCE-ID;TZID=America/New_York:20260323T090000
SUMMARY:Rota meeting
STATUS:CANCELLED
DTSTART;TZID=America/New_York:20260323T090000
END:VEVENT
BEGIN:VEVENT
UID:audit
SUMMARY:Audit in Zürich
DTSTART;VALUE=DATE:20260304
DTEND;VALUE=DATE:20260306
END:VEVENT
BEGIN:VEVENT
UID:outlook
SUMMARY:Review
DTSTART;TZID=GMT Standard Time:20260306T233000
DURATION:PT20M
END:VEVENT
BEGIN:VEVENT
UID:broken
SUMMARY:No start
END:VEVENT
END:VCALENDAR
""".replace("\n", "\r\n")
EXPECTED = [
    "03-02 15:00:00 Rota meeting",
    "03-04 None Audit in Zürich",
    "03-05 None Audit in Zürich",
    "03-07 00:30:00 Review",
    "03-09 14:00:00 Rota meeting",
]


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            running.requests += 1
            running.may_answer.wait()
            self.send_response(running.status if "Chrome/" in self.headers["User-Agent"] else 500)
            self.end_headers()
            self.wfile.write(running.body.encode())

        def log_message(self, *_):
            pass

    running = HTTPServer(("127.0.0.1", 0), Handler)
    running.status, running.body, running.requests = 200, CALENDAR, 0
    running.may_answer = threading.Event()
    running.may_answer.set()
    running.url = f"http://127.0.0.1:{running.server_port}/{SECRET}/basic.ics"
    threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
    yield running
    running.may_answer.set()
    running.shutdown()
    running.server_close()


def told_now(home):
    untold = home.state.notices.untold()
    for notice in untold:
        home.state.notices.told(notice)
    return [notice.text for notice in untold]


def listed(home):
    listing.refresh(home, listing.PATIENCE)
    return [f"{item.day:%m-%d} {item.time} {item.title}" for item in listing.ahead(home, 25)]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\r\n"), ("utf-8-sig", " \n"), ("utf-16", "\r")]
)
def test_repeats_exceptions_zones_and_whole_days_are_read(open_home, tmp_path, encoding, ending):
    file = tmp_path / "work.ics"
    file.write_bytes(CALENDAR.replace("\r\n", ending).encode(encoding))
    home = open_home(calendars=(str(file),))
    assert listed(home) == EXPECTED
    assert listing.ahead(home)[0].text == "Rota meeting (from the calendar “Work”)"
    assert home.memory.notes.facts() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "body"),
    [
        (404, ""),
        (200, "<html>Sign in</html>"),
        (200, CALENDAR[:300]),
        (200, CALENDAR.replace("DTSTART", "X")),
    ],
)
def test_a_calendar_that_fails_keeps_its_copy_and_is_reported_once_without_its_address(
    open_home, server, clock, caplog, traces_of, status, body
):
    caplog.set_level(logging.DEBUG)
    home = open_home(calendars=(server.url,))
    assert listed(home) == listed(home) == EXPECTED
    assert server.requests == 1
    told_now(home)

    server.status, server.body = status, body
    told = []
    for _ in range(2):
        clock.advance(hours=1)
        assert listed(home) == EXPECTED
        told += told_now(home)
    assert len(told) == 1
    assert "last good copy" in told[0]
    assert SECRET not in caplog.text
    assert traces_of(SECRET) == []

    server.status, server.body = 200, CALENDAR
    clock.advance(hours=1)
    listing.refresh(home, listing.PATIENCE)
    assert home.state.notices.standing() == []


def test_a_bad_entry_is_named_once(open_home, server, clock):
    home = open_home(calendars=(server.url,))
    assert listed(home) == EXPECTED
    [notice] = told_now(home)
    assert "except for “No start”: it has no start" in notice
    clock.advance(hours=1)
    assert (listed(home), told_now(home), server.requests) == (EXPECTED, [], 2)


def test_a_slow_server_is_not_waited_for_and_its_answer_is_used_later(
    open_home, server, monkeypatch
):
    monkeypatch.setattr(calendars, "_SLOW_SECONDS", 0)
    home = open_home(calendars=(server.url,))
    server.may_answer.clear()
    listing.refresh(home, patience=0)
    assert listing.ahead(home) == []
    assert "slow" in told_now(home)[0]
    server.may_answer.set()
    wait(read.copy for read in calendars._reads.values())
    assert (listed(home), server.requests) == (EXPECTED, 1)


def test_a_calendar_is_listed_when_nothing_can_be_written(open_home, server):
    home = open_home(calendars=(server.url,))
    (home.settings.data_dir / "calendars").touch()
    home.state.rows("PRAGMA query_only = ON")
    assert listed(home) == EXPECTED


def test_an_event_that_is_in_the_calendar_too_is_listed_once_and_others_clash(open_home, server):
    home = open_home(calendars=(server.url,))
    facts.remember(home, "rota meeting today at 3pm")
    facts.remember(home, "vet today at 3.15pm")
    listing.refresh(home, listing.PATIENCE)
    assert [(item.title, item.clashes) for item in listing.ahead(home, 1)] == [
        ("Rota meeting", ("“Vet”",)),
        ("Vet", ("“Rota meeting”",)),
    ]


def test_an_export_leaves_out_a_calendars_address(dormouse, settings, server, tmp_path):
    settings.config_file.write_text(f'calendars = ["{server.url}"]\n')
    assert "Rota meeting" in dormouse("agenda", "--now=2026-03-02T09:00").out
    assert dormouse("export", tmp_path / "out.zip").code == 0
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert not [name for name in archive.namelist() if SECRET.encode() in archive.read(name)]
