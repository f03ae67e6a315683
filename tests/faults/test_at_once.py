"""The bot, the command line, the MCP server and an editor, all writing to one home."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.bot.harness import RunningBot, connection
from tests.fakes.telegram import FakeTelegram
from tests.mcp.test_server import connected

pytestmark = pytest.mark.slow

ROUNDS = range(5)


@pytest.mark.soak
def test_four_writers_at_once_lose_nothing(open_home, provider, settings, write, clock):
    def by_telegram():
        for n in ROUNDS:
            assert telegram.ask(f"telegram{n} was said").text
            assert telegram.ask(f"/todo telegramtask{n}").text

    def by_command():
        for n in ROUNDS:
            subprocess.run([sys.executable, "-m", "dormouse", "todo", f"command{n}"], check=True)

    def by_agent():
        with connected(settings.home) as agent:
            for n in ROUNDS:
                agent.call("remember", text=f"agent{n} is a build flag")
                agent.call("recall", query="build flag")

    def by_hand():
        for n in ROUNDS:
            telegram.wait(lambda n=n: len(provider.requests) > n)
            write("by-hand.md", "".join(f"- editor{m} was typed\n" for m in range(n + 1)))

    with FakeTelegram(lambda: clock().timestamp()) as telegram:
        home = open_home(**connection(telegram, provider))
        with RunningBot(home), ThreadPoolExecutor(4) as pool:
            for writer in [pool.submit(w) for w in (by_telegram, by_command, by_agent, by_hand)]:
                writer.result()

    assert len(home.memory.notes.facts()) == 4 * len(ROUNDS)
    for writer in ("telegram", "telegramtask", "command", "agent", "editor"):
        for n in ROUNDS:
            hits = home.recall.search(f"{writer}{n}", home.now(), wait=True)
            assert any(f"{writer}{n}" in hit.text for hit in hits)
