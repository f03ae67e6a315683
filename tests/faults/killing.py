"""Runs a command in a forked process, and kills it at one of its write steps."""

import io
import itertools
import os
import signal
import sqlite3
import sys

from dormouse.cli import main

# Imported once, by the process from which the runs are forked.
PRELOADED = [
    __name__,
    *(f"dormouse.{name}" for name in ("chat.turn", "forget.forget", "archive.backups", "recall")),
    *("dormouse.transfer.imports", "dormouse.notes.dreams", "genai_prices.data"),
    *("dateparser", "onnx", "onnxruntime"),
    *("pydantic_ai.models.openai", "openai.resources.chat", "tests.faults.light_spacy"),
]


def run(step, environment, stdin, arguments):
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

    os.environ.clear()
    os.environ.update(environment)
    sys.stdin, sys.stdout = io.StringIO(stdin), io.StringIO()
    sys.addaudithook(audit)
    sqlite3.connect = connect
    main(arguments)
