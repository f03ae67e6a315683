"""What `dormouse tools` and /tools do. Each returns the lines to show."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from dormouse.connect import config
from dormouse.connect.servers import OutsideTool, ServerError, Servers
from dormouse.lang.format import counted, shortened
from dormouse.models.threads import in_background

NONE_YET = "No server is connected. To add one: /tools add NAME COMMAND, or /tools add NAME ADDRESS"


def listed(servers: Servers, names: Sequence[str]) -> tuple[list[OutsideTool], list[str]]:
    """The tools of those servers that answer, and the problems of the others."""
    tools: list[OutsideTool] = []
    for listing in [in_background(partial(servers.test, name)) for name in names]:
        with suppress(ServerError):
            tools += listing.result()
    return tools, list(filter(None, map(servers.tell_problem, names)))


def describe(tools: Sequence[OutsideTool]) -> list[str]:
    lines = []
    for server in dict.fromkeys(tool.server for tool in tools):
        own = [tool for tool in tools if tool.server == server]
        lines.append(f"{server}: {counted(len(own), 'tool')}")
        for tool in own:
            mark = " (always allowed)" if tool.allowed else ""
            lines.append(f"- {shortened(f'{tool.name}{mark}: {tool.description}', 100)}")
    return lines


def test(servers: Servers, name: str) -> list[str]:
    tools, problems = listed(servers, [name])
    if problems:
        raise ServerError(problems[0])
    return describe(tools) or [f"{name} answers, and has no tools."]


def add(servers: Servers, name: str, *words: str) -> list[str]:
    config.add(servers.file, name, words)
    tools, problems = listed(servers, [name])
    return [f"Added {name}. Each call waits for your yes.", *describe(tools), *problems]


def remove(servers: Servers, name: str) -> list[str]:
    servers.remove(name)
    return [f"Removed {name}."]


def allow(servers: Servers, server: str, name: str) -> list[str]:
    tool = servers.current(server, name)
    servers.allow(tool)
    return [
        f"{tool.name} on {server} is always allowed, until it changes or you send "
        f"/tools ask {server} {tool.name}",
        f"It says of itself: {tool.description}",
    ]


def ask(servers: Servers, server: str, name: str) -> list[str]:
    servers.revoke(server, name)
    return [f"{name} on {server} asks each time again."]


def login(servers: Servers, name: str, address: str = "") -> list[str]:
    if config.CALLBACK.search(name):
        name, address = servers.signing_in(name), name
    if address:
        servers.login(name, address.strip())
        return ["Signed in.", *test(servers, name)]
    return [
        f"Open this on any device, and sign in:\n{servers.login(name)}",
        "The browser then ends at a page that does not load. Copy that page's address.",
    ]


VERBS: dict[str, Callable[..., list[str]]] = {
    "add": add,
    "test": test,
    "remove": remove,
    "allow": allow,
    "ask": ask,
    "login": login,
}
