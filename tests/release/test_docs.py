"""What the docs promise: the reference, the keys of the JSON, and the examples."""

import json
import re
import shlex
import shutil
from itertools import groupby
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.release import reference

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
NOW = "--now=2026-11-20T09:00+01:00"
# These need a network, a model or a terminal, so an example of one is only parsed.
NOT_RUN = re.compile(r"(init|run|chat|mcp|score-model|service|tools|routine run)\b|.*://")
DIFF = "--- a/profile/anouk.md\n+++ b/profile/anouk.md\n@@ -1 +1 @@\n-a\n+b\n"


def examples(page):
    """The arguments of each `dormouse` command in a page's shell blocks."""
    for block in MarkdownIt().parse(page.read_text("utf-8")):
        if block.type in ("fence", "code_block") and block.info in ("", "sh", "console"):
            for line in block.content.splitlines():
                if re.search(r"(^|[$|] )dormouse ", line):
                    words = shlex.split(line.removeprefix("$ "), comments=True)
                    stages = (list(stage) for _, stage in groupby(words, "|".__eq__))
                    yield from (stage[1:] for stage in stages if stage[0] == "dormouse")


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if [*examples(page)]
]


@pytest.fixture
def demo(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DORMOUSE_ENTAILMENT_MODEL", "none")


def say(dormouse, *texts):
    said = {"time": "2026-11-19T10:00Z", "speaker": "Ines", "role": "owner"}
    Path("chat.jsonl").write_text("".join(json.dumps(said | {"text": t}) + "\n" for t in texts))
    return dormouse("import", "chat.jsonl", "--json").json


def has(value, keys):
    return set(value) >= set(keys.split())


def test_the_reference_is_up_to_date():
    written = (ROOT / "docs/reference.md").read_text("utf-8")
    assert written == reference.reference(reference.mcp_tools()), "run `make reference`"


def test_json_has_the_promised_keys(demo, dormouse):
    """Those of `tools` and `routine run` are checked where there is a server and a model."""

    def run(*arguments):
        return dormouse(*arguments, NOW, "--json").json

    imported = say(dormouse, "I love jazz", "spent 12 euros on lunch", "")
    assert has(imported, "format dry_run messages revised notes reminders skipped warnings")
    assert has(imported, "dream_cost_usd remarks")
    assert has(imported["skipped"][0], "reason count places")
    recalled = run("recall", "do I like jazz?")
    assert has(recalled, "block always entities hits ms")
    assert has(recalled["hits"][0], "id path text score")
    assert has(run("facts")[0], "id text path status said source")
    dreamt = run("dream", "--force")
    assert has(dreamt, "ran reason cost_usd changes diff plan")
    assert has(dreamt["changes"][0], "id kind path summary")
    tally = run("tally")
    assert has(tally, "count totals last entries")
    assert has(tally["totals"][0], "unit total")
    assert has(tally["entries"][0], "day what amount unit source")
    assert has(run("remind", "tomorrow at 9 to stretch"), "id text due repeats insists status")
    assert has(run("agenda")[0], "day time text kind")
    assert has(run("routine", "add", "every friday at 17:00", "sum up my week"), "id next")
    assert has(run("routine", "list")[0], "id text next paused")


def make_what_the_examples_name(dormouse, page):
    if page.name == "backups.md":
        dormouse("remember", "Ada plays the oboe", "--about", "Ada")
        dormouse("export", "dormouse-2026-03-02-090000.zip")
        dormouse("remember", "Ada King runs the choir", "--about", "Ada King")
        for thing in ("a ladder", "two chairs", "some soup"):
            dormouse("remember", f"Ada brought {thing}")
    elif page.name == "import.md":
        Path("Notes").mkdir()
        Path("Notes/bees.md").write_text("- The smoker is in the shed\n")
        said = {"author": {"role": "user"}, "content": {"parts": ["Do bees sleep?"]}}
        chat = {"id": "a", "create_time": 1_780_000_000, "mapping": {"1": {"message": said}}}
        Path("chatgpt").mkdir()
        Path("chatgpt/conversations.json").write_text(json.dumps([chat]))
        shutil.make_archive("Downloads/chatgpt-export", "zip", "chatgpt")
    elif page.name == "totals.md":
        say(dormouse, "ran 5 km")
        dormouse("dream", "--force", NOW)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(demo, dormouse, page):
    make_what_the_examples_name(dormouse, page)
    for words in examples(page):
        if NOT_RUN.match(line := " ".join(words)):
            commands = dict(reference.commands())
            name = max((n for n in commands if f"{line} ".startswith(f"{n} ")), key=len)
            commands[name].make_context(name, words[len(name.split()) :])
        else:
            done = dormouse(*(word.removeprefix("~/") for word in words), stdin=DIFF)
            assert done.code == 0, f"dormouse {line}: {done.err}"
