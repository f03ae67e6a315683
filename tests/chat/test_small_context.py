"""The assistant's real prompt and tools, on Ollama's default context."""

import pytest

from dormouse.chat import turn
from dormouse.notes.messages import hear


@pytest.mark.slow
def test_a_turn_with_a_long_lookup_fits_and_keeps_the_everyday_tools(open_home, provider):
    provider.service, provider.models = "ollama", ["llama3"]
    home = open_home(model="ollama:llama3", model_url=provider.url, spacy_model="blank")
    for number in range(30):
        hear(home, f"day {number} of the loft job, " + "more boards came up and " * 20)
    provider.call("read_journal", first_day="2026-03-01", last_day="2026-03-02")
    provider.call("search_memory", query="loft")

    turn.answer(home, [hear(home, "how far did we get w the loft")])

    assert len(provider.requests) == 3
    for request in provider.requests:
        assert not request.truncated
        assert "how far did we get w the loft" in request.text
        assert "left out here, to fit" not in request.system
        assert {"remember", "set_reminder", "add_task", "search_memory"} <= set(request.tools)
