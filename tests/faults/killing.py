"""Runs a command once for each of its write steps, killing it at that step.

    python killing.py HOME OUT STDIN COMMAND...

Each run gets a copy of HOME in OUT/<step>. The last copy is from the run that was not killed.
"""

import gc
import io
import itertools
import os
import shutil
import signal
import sqlite3
import sys
from importlib import import_module

from dormouse.cli import main


def preload():
    """Import once what would otherwise take most of each run."""
    # These runs search by keyword alone. spaCy would import torch if it could, which takes seconds.
    sys.modules.update(torch=None, sentence_transformers=None)
    import_module("spacy").blank("en")
    for name in (
        "assistant.chat.turn",
        "assistant.transfer.imports",
        "assistant.notes.forget",
        "llm.dialogue",
        "recall",
    ):
        import_module(f"dormouse.{name}")
    for name in ("pydantic_ai.models.openai", "openai.resources.chat", "genai_prices.data"):
        import_module(name)
    gc.freeze()


def die_at(step):
    """A step is a rename, a deletion or a commit, and the kill comes just before it."""
    steps = itertools.count(1)

    def reached():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, arguments):
        if event == "os.rename" or (event == "os.remove" and os.path.lexists(arguments[0])):
            reached()

    def connect(*arguments, real=sqlite3.connect, **options):
        db = real(*arguments, **options)
        db.set_trace_callback(lambda sql: sql.startswith(("COMMIT", "VACUUM")) and reached())
        return db

    sys.addaudithook(audit)
    sqlite3.connect = connect


if __name__ == "__main__":
    home, out, stdin, *command = sys.argv[1:]
    preload()
    for step in itertools.count(1):
        copy = shutil.copytree(home, f"{out}/{step:03}")
        if os.fork() == 0:
            sys.stdin = io.StringIO(stdin)
            die_at(step)
            try:
                main(["--home", copy, *command])
            except SystemExit as stopped:
                os._exit(stopped.code or 0)
        code = os.waitstatus_to_exitcode(os.wait()[1])
        if code != -signal.SIGKILL:
            sys.exit(code)
