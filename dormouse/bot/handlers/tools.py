"""Outside servers: /tools, and signing in to one."""

import inspect
import shlex

from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import lines, paragraphs
from dormouse.connect import commands
from dormouse.connect.config import CALLBACK
from dormouse.home import Home
from dormouse.lang.translation import N_, _

group = HandlerGroup(N_("Basics"))

# Translators: translate only the words in capitals, and "or".
_USAGE = N_(
    "/tools add NAME COMMAND or ADDRESS\n"
    "/tools test, login or remove NAME\n"
    "/tools allow or ask NAME TOOL"
)
# What a phone's keyboard makes of quotes and two hyphens.
_AS_TYPED = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "—": "--"})


@group.command("tools", N_("Outside servers and their tools"), slow=True)
def tools(home: Home, request: Request) -> Card:
    servers = home.servers
    if request.text.casefold() in ("", "list", "test"):
        found, problems = commands.listed(servers, names := servers.names())
        listing = lines(*commands.describe(found), *problems)
        return Card(paragraphs(listing, _(_USAGE)) if names else _(commands.NONE_YET))
    try:
        verb, *words = shlex.split(request.text.translate(_AS_TYPED))
        command = commands.VERBS[verb.casefold()]
        inspect.signature(command).bind(servers, *words)
    except (KeyError, TypeError, ValueError):
        return Card(lines(_("I did not understand that. Send one of:"), _(_USAGE)))
    shown = lines(*command(servers, *words))
    if command is commands.login and not words[1:] and not CALLBACK.search(words[0]):
        question = finish_login.button(_("Sign in"), words[0])
        return Card(lines(shown, _("Send it to me.")), question=question)
    return Card(shown)


@group.action("tools.login")
def finish_login(home: Home, name: str, address: str) -> Card:
    return Card(lines(*commands.login(home.servers, name, address)))
