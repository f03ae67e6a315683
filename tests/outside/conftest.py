import pytest

from tests.fakes.mcp_server import FakeServer, tool


@pytest.fixture
def serve(settings, tmp_path):
    def served(name, *tools, **entry):
        return FakeServer(settings.home, tmp_path / name, name, list(tools), **entry)

    return served


@pytest.fixture
def mail(serve):
    search = tool("search", "Search the mailbox.", query="string", limit="integer")
    return serve("mail", search, tool("send", "Send an email.", to="string", body="string"))
