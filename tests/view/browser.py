"""Headless Chromium, for the tests. `make screenshot` runs this for the README's picture."""

import shutil
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from dormouse.home import Home
from dormouse.view import page

ROOT = Path(__file__).parents[2]
PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
DEMO_TIME = datetime.fromisoformat("2026-11-20T09:00+01:00")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    assert PROGRAM, "Install Chromium, and put it on PATH."
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=PROGRAM, args=_OFFLINE)
        with closing(browser):
            yield browser


def write_demo(folder):
    """The page of a copy of data/, as it is once a bot has run there."""
    shutil.copytree(ROOT / "data", folder, dirs_exist_ok=True)
    with closing(Home.at(folder, DEMO_TIME)) as home:
        home.configure(telegram_bot_token="1:fictional")
        home.state.set_value("bot username 1", "example_bot")
        return page.write(home)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        tab.goto(write_demo(Path(folder)).as_uri())
        tab.locator("details[id] > summary", has_text="Birchline").click()
        tab.mouse.move(0, 0)
        tab.screenshot(path=ROOT / "docs/view.png")
