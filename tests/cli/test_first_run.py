"""Installs without torch, downloads, and a hook that is set up wrongly."""

import os
import subprocess
import sys

import pytest

WITHOUT_TORCH = """
import sys
sys.modules.update(torch=None, transformers=None, sentence_transformers=None)
from dormouse.cli import main
main()
"""


def run(*arguments, script="from dormouse.cli import main; main()", stdin="", **variables):
    command = [sys.executable, "-c", script, *arguments]
    environment = {**os.environ, **variables}
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment)


@pytest.mark.slow
def test_without_torch_memory_works_and_the_embedded_model_gives_the_remedy(dormouse):
    dormouse("remember", "I am allergic to kiwi")
    recalled = run("recall", "--json", "which fruit must i avoid", script=WITHOUT_TORCH)
    assert "kiwi" in recalled.stdout and "keywords alone" not in recalled.stderr
    chat = run("chat", script=WITHOUT_TORCH, stdin="hello\n")
    assert "needs torch" in chat.stderr and "dormouse init" in chat.stderr
    assert "Traceback" not in chat.stderr


@pytest.mark.soak
def test_a_download_prints_one_line_with_its_size_and_only_once(tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    variables = {"DORMOUSE_EMBEDDER": name, "DORMOUSE_SPACY_MODEL": "blank"}
    first, second = (run("recall", "bees", HF_HUB_CACHE=str(tmp_path), **variables) for _ in "12")
    assert f"Downloading {name} (91 MB). This is needed only once." in first.stderr.splitlines()
    assert first.stderr.splitlines()[1:] == second.stderr.splitlines()


def test_wrong_usage_of_the_hook_lets_the_prompt_go_ahead(dormouse):
    assert dormouse("agent", "hook", "--agent", "claude").code == 1
    assert dormouse("--hoem", "x", "agent", "hook").code == 1
    assert dormouse("agent", "fetch", "--nonsense").code == 2
