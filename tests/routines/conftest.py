import pytest

from dormouse.chat import unattended
from dormouse.routines import routine as notes
from dormouse.routines import runs
from dormouse.web.extraction import extract
from tests.fakes.web import FakeSite


class Routines:
    """A home with a priced model, driven as the bot's scheduled check drives it."""

    def __init__(self, home):
        self.home = home

    def add(self, when, text, watch=""):
        change, _ = notes.writing(self.home, when, text, watch)
        notes.apply(self.home, change)
        return notes.id_of(change.path)

    def get(self, id):
        return notes.get(self.home, id)

    def tick(self):
        """Runs what is due, and gives the reports."""
        with runs.lock(self.home, wait=False) as held:
            assert held
            for routine in unattended.due(self.home):
                unattended.run(self.home, routine)
            self.reports = [report for _, report, _ in runs.unshown(self.home)]
            for report in self.reports:
                runs.mark_shown(self.home, report.id)
        return [report.text for report in self.reports]

    def told(self):
        notices = self.home.state.notices.untold()
        for notice in notices:
            self.home.state.notices.told(notice)
        return [notice.text for notice in notices]


@pytest.fixture
def open_routines(open_home, provider):
    usual = {"model": "compatible:fake", "model_url": provider.url, "spacy_model": "blank"}
    usual |= {"price_in": 3.0, "price_out": 15.0, "dream_model": "none"}
    usual |= {"read_links": True, "link_hosts": ("127.0.0.1",)}
    return lambda **changed: Routines(open_home(**usual | changed))


@pytest.fixture
def routines(open_routines):
    return open_routines()


@pytest.fixture
def site(monkeypatch):
    # tests/web covers the child process, which is slow to start.
    monkeypatch.setattr("dormouse.web.pages._extract_in_child", extract)
    fake = FakeSite()
    yield fake
    fake.close()
