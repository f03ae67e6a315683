"""What `dormouse tools` and /tools do. Each returns the lines to show."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from dormouse.connect import config
from dormouse.connect.servers import OutsideTool, ServerError, Servers
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _, ngettext
from dormouse.models.threads import in_background

NONE_YET = N_(
    "No server is connected. To add one: /tools add NAME COMMAND, or /tools add NAME ADDRESS"
)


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
        lines.append(f"{server}: " + ngettext("{n} tool", "{n} tools", len(own)).format(n=len(own)))
        for tool in own:
            name = (
                _("{tool} (always allowed)").format(tool=tool.name) if tool.allowed else tool.name
            )
            lines.append(f"- {shortened(f'{name}: {tool.description}', 100)}")
    return lines


def test(servers: Servers, name: str) -> list[str]:
    tools, problems = listed(servers, [name])
    if problems:
        raise ServerError(problems[0])
    return describe(tools) or [_("{name} answers, and has no tools.").format(name=name)]


def add(servers: Servers, name: str, *words: str) -> list[str]:
    config.add(servers.file, name, words)
    tools, problems = listed(servers, [name])
    return [
        _("Added {name}. Each call waits for your yes.").format(name=name),
        *describe(tools),
        *problems,
    ]


def remove(servers: Servers, name: str) -> list[str]:
    servers.remove(name)
    return [_("Removed {name}.").format(name=name)]


def allow(servers: Servers, server: str, name: str) -> list[str]:
    tool = servers.current(server, name)
    servers.allow(tool)
    return [
        _(
            "{tool} on {server} is always allowed, until it changes or you send /tools ask "
            "{server} {tool}"
        ).format(tool=tool.name, server=server),
        _("It says of itself: {description}").format(description=tool.description),
    ]


def ask(servers: Servers, server: str, name: str) -> list[str]:
    servers.revoke(server, name)
    return [_("{name} on {server} asks each time again.").format(name=name, server=server)]


def login(servers: Servers, name: str, address: str = "") -> list[str]:
    if config.CALLBACK.search(name):
        name, address = servers.signing_in(name), name
    if address:
        servers.login(name, address.strip())
        return [_("Signed in."), *test(servers, name)]
    return [
        _("Open this on any device, and sign in:") + f"\n{servers.login(name)}",
        _("The browser then ends at a page that does not load. Copy that page's address."),
    ]


VERBS: dict[str, Callable[..., list[str]]] = {
    "add": add,
    "test": test,
    "remove": remove,
    "allow": allow,
    "ask": ask,
    "login": login,
}
