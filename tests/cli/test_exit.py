import subprocess
import sys

import pytest

WHILE_EMBEDDING = """
import threading
from dormouse.__main__ import launch
from dormouse.models.embedder import load_embedder
from dormouse.models.threads import in_background

embedder, started = load_embedder("intfloat/e5-small-v2"), threading.Event()

def embed_for_ever():
    while True:
        embedder.vector("hi")
        started.set()

in_background(embed_for_ever)
started.wait()
launch()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("argument", "status"), [("--version", 0), ("--no-such-flag", 2)])
def test_the_process_exits_cleanly_while_a_thread_is_inside_the_model(argument, status):
    command = [sys.executable, "-c", WHILE_EMBEDDING, argument]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == status, ended.stderr
    assert ended.stdout.startswith("dormouse") == (status == 0)
