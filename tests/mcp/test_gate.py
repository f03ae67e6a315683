import pytest

from dormouse.chat.trust import Effect
from dormouse.code import repositories
from dormouse.errors import RefusedError
from dormouse.mcp.code import AgentCodeTools
from dormouse.mcp.reading import AgentReadTools
from dormouse.mcp.server import EFFECTS, gated, tools
from dormouse.mcp.writing import AgentWriteTools


def test_every_tool_has_its_row(home):
    found = [(type(tool.__self__), effect) for tool, effect in tools(home, None)]
    rows = {AgentReadTools: Effect.READS, AgentWriteTools: Effect.WRITES_ASIDE}
    rows[AgentCodeTools] = Effect.READS
    assert found == [
        (kind, effect) for kind, effect in rows.items() for name in vars(kind) if name[0] != "_"
    ]


@pytest.mark.parametrize("effect", sorted({*Effect} - {*EFFECTS.values()}, key=str))
def test_a_tool_that_would_need_a_tap_is_refused(home, effect):
    with pytest.raises(RefusedError, match="owner's approval"):
        gated(lambda: "ran", effect, home)()


def test_without_the_extra_there_are_no_code_tools(home, monkeypatch):
    monkeypatch.setattr(repositories, "find_spec", lambda name: None)
    assert not any(isinstance(tool.__self__, AgentCodeTools) for tool, _ in tools(home, None))
