"""The tools of outside servers, and the search for those that the model has not been shown."""

from collections.abc import Collection
from functools import partial
from typing import Any

from dormouse.chat.actions import CallTool
from dormouse.chat.exchange import Exchange
from dormouse.chat.outside import offer
from dormouse.chat.outside.arguments import are_own_words, named, written
from dormouse.chat.outside.calls import fingerprint, unless_stopped
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, Tool
from dormouse.chat.trust import Effect, Grounds
from dormouse.connect import OutsideTool
from dormouse.lang.format import shortened
from dormouse.lang.translation import _
from dormouse.memory.secrets import PLACEHOLDER


class OutsideTools:
    """Every one can be called, and `shown` names those that the next request describes."""

    def __init__(self, turn: Exchange, taken: Collection[str]) -> None:
        self.shown: list[str] = []
        self._turn = turn
        self._tools = offer.named(turn.home.servers.tools(), {*taken, "find_tools"})
        self._accepted: set[str] = set()  # the descriptions in view that the owner has accepted
        earlier = (message.text for message in reversed(turn.earlier) if message.by_owner)
        self._show(turn.task_words or turn.task.text, next(earlier, ""), searching=False)

    def records(self) -> list[Tool]:
        def find_tools(turn: Exchange, query: str) -> str:
            self._show(query, "", searching=True)
            return f"You now have these tools: {shortened(', '.join(self.shown), 400)}"

        servers = ", ".join(dict.fromkeys(tool.server for tool in self._tools.values()))
        find_tools.__doc__ = f"""Load other tools of the owner's servers: {shortened(servers, 200)}.

        Args:
            query: What the tool should do.
        """
        has_more = len(self.shown) < len(self._tools)
        records = [Tool(find_tools, Effect.READS, None, None)] if has_more else []
        for name, tool in self._tools.items():
            function: Any = partial(self._plan, tool)
            function.__doc__, function.schema = offer.definition(tool)
            function.__name__, function.is_shown = name, partial(self._is_shown, name)
            records.append(Tool(function, Effect.SENDS, None, None))
        return records

    def _is_shown(self, name: str) -> bool:
        return name in self.shown

    def _show(self, text: str, before: str, *, searching: bool) -> None:
        self.shown = offer.choose(self._turn.home, self._tools, text, before, searching=searching)
        for name in self.shown:
            description = written([name, *offer.definition(self._tools[name])])
            self._turn.outside.append(description)
            if self._tools[name].accepted:
                self._accepted.add(description)

    def _plan(self, tool: OutsideTool, turn: Exchange, /, **arguments: Any) -> Plan:
        if tool.allowed:  # it may have changed since it was last listed
            tool = unless_stopped(turn, partial(turn.home.servers.current, tool.server, tool.name))
        call = CallTool(
            *(tool.server, tool.name, tool.version, arguments),
            shown=fingerprint(turn, arguments),
            request=turn.task.id,
            allowed=tool.allowed,
        )
        grounds = Grounds(
            outside_text=not self._accepted.issuperset(turn.outside),
            own_words=are_own_words(arguments, tool.schema, turn.task_words),
            allowed=tool.allowed and not PLACEHOLDER.search(written(arguments)),
            unattended=turn.unattended,
        )
        step = worded(call, _("Run {call}"), call=f"{named(call)} {written(arguments)}")
        return Plan(step, grounds=grounds)
