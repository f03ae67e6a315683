"""A pytest plugin that records which line called which function, for `code_graph`."""

import json
import os
import sys
import threading

ROOT = os.environ["TRACE_ROOT"] + os.sep
calls, lines = set(), set()


def _on_call(frame, event, argument):
    code, caller = frame.f_code, frame.f_back
    if not code.co_filename.startswith(ROOT):
        return None
    if caller and caller.f_code.co_filename.startswith(ROOT):
        calls.add(
            (caller.f_code.co_filename, caller.f_lineno, code.co_filename, code.co_firstlineno)
        )
    return _on_line


def _on_line(frame, event, argument):
    lines.add((frame.f_code.co_filename, frame.f_lineno))
    return _on_line


def pytest_runtest_setup():
    """Again for each test, since a test of recursion makes Python drop the tracer."""
    threading.settrace(_on_call)
    sys.settrace(_on_call)


pytest_sessionstart = pytest_runtest_setup


def pytest_sessionfinish():
    sys.settrace(None)
    with open(os.environ["TRACE_FILE"], "w") as file:  # noqa: PTH123
        file.write(json.dumps({"calls": [*calls], "lines": [*lines]}).replace(ROOT, ""))
