import os

import pytest

from tests.view import browser


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: while Playwright runs, no other test could start an event loop."""
    if not (browser.PROGRAM or os.environ.get("CI")):
        pytest.skip("Chromium is not on PATH")
    with browser.chromium() as running:
        yield running
