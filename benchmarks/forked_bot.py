"""The bot as a child of a fork server that has loaded everything, so that a restart is cheap."""

import asyncio
import gc
import os
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from dormouse import settings
from dormouse.bot.app import serve
from dormouse.bot.parts import Intervals
from dormouse.dream import notice_people
from dormouse.home import Home
from dormouse.notes.messages import hear
from tests.faults.killing import PRELOADED

LATE_IMPORTS = (
    "anyio._backends._asyncio",
    "dormouse.llm.agent",
    "httpcore",
    "openai.resources.chat.completions",
    "pydantic_ai.providers.openai_compatible",
)


def warm_up():
    """Much is imported at its first use, so use it once. With no model there, it is by keyword."""
    for name in (*PRELOADED, *LATE_IMPORTS):
        import_module(name)
    with tempfile.TemporaryDirectory() as folder:
        variables = {"DORMOUSE_EMBEDDER": folder, "DORMOUSE_SPACY_MODEL": "blank"}
        with closing(Home(settings.load(Path(folder), variables))) as home:
            hear(home, "parcel 1 has come")
            notice_people(home.memory, list(home.memory.journal.messages()), home.now(), None)
            home.recall.recall("parcel 2 has come", home.now(), wait=True)
    gc.freeze()


def run(environment, seconds):
    """As `dormouse run`, but with shorter back-offs, and a clock that is set through `seconds`."""
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    home = Home(settings.load(), lambda: datetime.fromtimestamp(seconds.value, UTC))
    asyncio.run(serve(home, asyncio.Event(), lambda line: None, Intervals(first_retry=0.01)))


warm_up()
