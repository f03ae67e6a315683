"""The installed command, the SDK's own client, and real pipes between them."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import Implementation

from dormouse import settings as configuration
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import agents, always, facts, review
from dormouse.notes.messages import hear

pytestmark = pytest.mark.slow

DORMOUSE = [sys.executable, "-m", "dormouse"]
KEY = "sk-" + "x1" * 16


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def ask(self, method, *arguments):
        return self._portal.call(getattr(self._client, method), *arguments)

    def call(self, tool, **arguments):
        result = self.ask("call_tool", f"memory_{tool}", arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def refused(self, tool, **arguments):
        result = self.ask("call_tool", f"memory_{tool}", arguments)
        assert result.is_error
        return result.content[0].text

    def prompt(self, name, **arguments):
        return self.ask("get_prompt", name, arguments).messages[0].content.text


@contextmanager
def connected(folder):
    arguments = [*DORMOUSE[1:], "--home", str(folder), "mcp"]
    server = StdioServerParameters(command=DORMOUSE[0], args=arguments, env=dict(os.environ))
    client = Client(server, client_info=Implementation(name="Code Helper", version="1"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as opened:
        yield Agent(portal, opened)


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """The same home, open in this process as a running bot would have it."""
    home = Home(configuration.load(tmp_path_factory.mktemp("mcp"), {}))
    facts.remember(home, "I live in Trondheim")
    facts.remember(home, "Ines plays the cello", "Ines")
    hear(home, f"the deploy key for heron is {KEY}")
    private = home.settings.memory_dir / ".private"
    private.mkdir(exist_ok=True)
    (private / "diary.md").write_text("- Ines and the xylophone\n")
    yield home
    home.close()


@pytest.fixture(scope="module")
def agent(owner):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DORMOUSE_")]:
            patch.delenv(name)
        with connected(owner.settings.home) as opened:
            yield opened


def id_in(text):
    return re.search(r"\b[fmp][0-9a-f]{12}\b", text)[0]


def test_the_tools_are_few_and_say_which_of_them_only_read(agent):
    tools = {tool.name: tool for tool in agent.ask("list_tools").tools}
    reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    kinds = ["recall", "search", "fetch", "check", "links", "list"]
    kinds += ["index", "symbol_context", "impact", "detect_changes"]
    assert reading == {f"memory_{kind}" for kind in kinds}
    assert len(tools) == 16 and all(tool.description for tool in tools.values())
    assert tools["memory_recall"].input_schema["required"] == ["query"]
    assert tools["memory_remember"].input_schema["required"] == ["text"]


def test_recall_gives_a_fact_of_the_profile_only_where_it_matches(agent):
    recalled = agent.call("recall", query="which instrument does ines play?")
    assert "cello" in recalled and "Trondheim" not in recalled
    assert "Trondheim" in agent.call("recall", query="where do I live?")


def test_what_an_agent_remembers_is_its_own_and_recalled_as_such(agent, owner):
    agent.call("remember", text="The staging server is called marmot")
    [fact] = [fact for fact in facts.listed(owner) if "marmot" in fact.text]
    assert (fact.path, fact.source) == ("agent-memory/code-helper/notes.md", None)
    assert review.history(owner)[0].author == "agent:code-helper"
    assert "from agent code-helper" in agent.call("recall", query="name of the staging server")


def test_previews_lead_to_the_whole_with_its_source_and_can_be_rated(agent):
    previews = agent.call("search", query="Ines cello").splitlines()
    id = id_in(next(line for line in previews if line.startswith("f")))
    assert "Drawn from:\n> Ines plays the cello" in agent.call("fetch", ids=[id, "f0"])
    assert agent.call("feedback", id=id, verdict="useful", query="Ines cello") == "Noted."


def test_no_secret_and_nothing_private_comes_out(agent):
    previews = agent.call("search", query="deploy key for heron")
    told = previews + agent.call("fetch", ids=[id_in(previews)])
    told += agent.call("recall", query="Ines diary xylophone") + agent.call("list", what="history")
    told += agent.call("links", view="context", subject="Ines")
    assert "[secret" in told and KEY not in told and "xylophone" not in told


def test_no_prompt_or_resource_has_what_is_kept_out(agent, owner):
    (fact,) = facts.remember(owner, "I am being treated for lupus").changes[0].facts
    assert "lupus" in agent.prompt("grounding_check", claim="I am being treated")
    always.choose(owner, fact.id, "keep out")
    told = agent.prompt("grounding_check", claim="I am being treated")
    assert "lupus" not in told + agent.ask("read_resource", "dormouse://index").contents[0].text


def test_errors_give_the_cause_and_the_remedy(agent):
    assert "Leave that out" in agent.refused("remember", text=f"The key is {KEY}")
    assert "Search again" in agent.refused("fetch", ids=[".private/diary.md"])
    assert "unified diff" in agent.refused("links", view="changes", subject="Ines")
    assert "depth" in agent.refused("links", view="impact", subject="Ines", depth=9)
    with pytest.raises(MCPError, match="one sentence"):
        agent.prompt("grounding_check", claim=" ")


def test_a_lesson_is_staged_promoted_nudged_and_scored(agent):
    lesson = {"text": "bump the version first", "trigger": "publishing a package"}
    id = id_in(agent.call("remember", **lesson, staged=True))
    assert id in agent.call("list", what="pending")
    assert id not in agent.prompt("nudge", intent="publish the package")
    agent.call("review", action="promote", id=id)
    assert id in agent.prompt("nudge", intent="publish the package")
    agent.call("feedback", id=id, verdict="success")
    assert "worked 1" in agent.ask("read_resource", "dormouse://lessons").contents[0].text


def test_exchanges_documents_and_procedures_are_kept_and_found(agent):
    agent.call("append_exchange", user="which queue?", reply="We settled on RabbitMQ")
    agent.call("ingest", title="Runbook", text="Restart the flux capacitor weekly.")
    agent.call("propose_procedure", trigger="on call", steps=["Acknowledge", "Triage"])
    assert "RabbitMQ" in agent.call("search", query="rabbitmq")
    assert "capacitor" in agent.call("search", query="flux capacitor")
    assert "Triage (from agent code-helper) (waits" in agent.call("list", what="procedures")


def test_claims_counts_the_index_and_the_other_prompts(agent):
    assert "supports it" in agent.call("check", claim="Ines plays the cello")
    assert "against it" in agent.prompt("grounding_check", claim="I live in Oslo")
    assert "memory_remember" in agent.prompt("reflect")
    assert "people 1" in agent.call("list", what="stats")
    assert "profile/ines.md" in agent.ask("read_resource", "dormouse://index").contents[0].text


def test_nothing_is_lost_while_another_process_writes_to_the_same_home(agent, owner):
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(agent.call, "remember", text=f"Rack {n} is full") for n in range(12)]
        for n in range(12):
            facts.remember(owner, f"Locker {n} holds parcel P-{n}")
        assert all(call.result().startswith("Added") for call in calls)
    texts = [fact.text for fact in facts.listed(owner)]
    assert [sum(text.startswith(word) for text in texts) for word in ("Rack", "Locker")] == [12, 12]
    assert "P-7" in agent.call("recall", query="where is parcel P-7?")


def test_the_owner_can_forget_what_an_agent_wrote_while_it_is_connected(agent, owner):
    agent.call("remember", text="Quillfeather is the code name")
    agent.call("append_exchange", user="is quillfeather secret?", reply="Yes")
    agent.call("ingest", title="Quillfeather plan", text="Quillfeather ships in May")
    assert "Quillfeather" in agent.call("recall", query="the code name")
    forget.forget(owner, "quillfeather")
    assert "Quillfeather" not in agent.call("recall", query="the code name")
    files = [file for file in owner.settings.home.rglob("*") if file.is_file()]
    assert [f for f in files if b"quillfeather" in (bytes(f) + f.read_bytes()).lower()] == []


def test_it_answers_initialize_with_no_model_loaded_and_prints_only_protocol(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "client", "version": "1"}
    remember = {"name": "memory_remember", "arguments": {"text": "Builds run at night"}}
    command = [sys.executable, "-X", "importtime", "-m", "dormouse", "mcp", "--agent", "../ci"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdin=-1, stdout=-1, stderr=log, text=True) as server,
    ):

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())["result"]

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "dormouse"
        send(method="notifications/initialized")
        saved = send(id=2, method="tools/call", params=remember)
        assert server.communicate()[0] == ""
    assert server.returncode == 0
    assert "agent-memory/ci/notes.md" in saved["content"][0]["text"]
    imported = set(re.findall(r"\| +(\w+)$", (tmp_path / "log").read_text(), re.MULTILINE))
    assert "mcp" in imported and not {"torch", "spacy", "onnxruntime"} & imported


def test_the_documented_hook_adds_recall_to_a_prompt(owner):
    page = (Path(__file__).parents[2] / "docs/mcp.md").read_text()
    blocks = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    [hook] = next(b for b in blocks if "hooks" in b)["hooks"]["UserPromptSubmit"][0]["hooks"]
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "when do the builds run?"}
    agents.remember(owner, "ci", "Builds run at night")
    command = [*DORMOUSE, "--home", owner.settings.home, *hook["command"].split()[1:]]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    added = json.loads(done.stdout)["hookSpecificOutput"]
    assert added["hookEventName"] == "UserPromptSubmit" and "night" in added["additionalContext"]


def test_places_in_code_are_not_taken_for_secrets(agent, tmp_path):
    (tmp_path / "src/pkg").mkdir(parents=True)
    functions = "".join(f"def step_{n}():\n    return '{KEY}'\n" for n in range(120))
    (tmp_path / "src/pkg/utils.py").write_text(functions)
    agent.call("index", path=str(tmp_path))
    context = agent.call("symbol_context", fqn="step_0", limit=200)
    assert "src/pkg/utils.py:219-220 pkg.utils.step_109" in context and "[secret" not in context
    assert "src/pkg/utils.py:219-220" in agent.call("check", claim="step_109 returns a key")
    assert KEY not in context
