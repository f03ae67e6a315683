"""One turn's tool calls. Each passes the gate, and is then done or put on the card."""

from collections.abc import Callable, Collection
from functools import wraps
from types import MethodType
from typing import Any

from dormouse.chat.actions import CallTool, WebRequest
from dormouse.chat.exchange import Exchange
from dormouse.chat.outside import calls
from dormouse.chat.steps import Deeds, Step, for_owner
from dormouse.chat.tools import TOOLS
from dormouse.chat.tools.outside import OutsideTools
from dormouse.chat.tools.routines import ROUTINE_TOOLS
from dormouse.chat.tools.tool import Plan, Tool
from dormouse.chat.trust import Decision, Effect, Grounds, decide
from dormouse.errors import DormouseError, RefusedError
from dormouse.llm import example, nothing_to_report, read_only

_BEFORE_OUTSIDE = 8  # our most needed tools, which a small context keeps before any server's


class Toolbox:
    def __init__(self, turn: Exchange, deeds: Deeds) -> None:
        self.waiting: list[Step] = []
        self._turn = turn
        self._deeds = deeds

    def offered(self, effects: Collection[Effect]) -> list[Callable[..., str]]:
        home = self._turn.home
        usable = [t for t in TOOLS if t.effect in effects and (not t.only_if or t.only_if(home))]
        if Effect.SENDS in effects and home.servers.file.exists() and not home.model.small:
            outside = OutsideTools(self._turn, {tool.name for tool in TOOLS})
            usable[_BEFORE_OUTSIDE:_BEFORE_OUTSIDE] = outside.records()
        if self._turn.unattended:
            return [nothing_to_report, *(self._gated(t) for t in usable if t not in ROUTINE_TOOLS)]
        return [self._gated(tool) for tool in usable]

    def submit(self, plan: Plan, effect: Effect) -> str:
        """Returns what to tell the model, which is the reply if the model adds nothing."""
        turn, step, effect = self._turn, plan.step, plan.effect or effect
        today = turn.home.now().date()
        if decide(effect, plan.grounds or self._grounds(plan, effect)) is Decision.CARD:
            if step.wish not in (other.wish for other in self.waiting):
                self.waiting.append(step)
            return f"Not done yet. It waits for a yes: {for_owner(step.headline, today)}"
        if isinstance(step.action, WebRequest):
            return turn.browser.request(step.action)
        if isinstance(step.action, CallTool):
            return calls.run(turn, step.action).text
        self._deeds.do(turn.home, step, "assistant")
        return f"{for_owner(step.deed, today)}\n{plan.remark}".strip()

    def _grounds(self, plan: Plan, effect: Effect) -> Grounds:
        turn = self._turn
        if turn.unattended:
            return Grounds(unattended=True)
        if not turn.outside:
            return Grounds(outside_text=False, allowed=plan.allowed)
        if effect is Effect.SENDS:
            return Grounds(own_words=turn.has_only_own_words(plan.values), allowed=plan.allowed)
        own_words = turn.has_own_words(plan.values, plan.target)
        return Grounds(own_words=own_words, asked_for=turn.asks_to_change(plan.target))

    def _gated(self, tool: Tool) -> Callable[..., str]:
        @wraps(tool.function, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def call(turn: Exchange, /, *arguments: Any, **named: Any) -> str:
            try:
                result = tool.function(turn, *arguments, **named)
                if not isinstance(result, str):
                    plans = [result] if isinstance(result, Plan) else result
                    result = "\n".join(self.submit(plan, tool.effect) for plan in plans)
            except DormouseError as error:
                raise RefusedError(turn.secrets.mask(str(error))) from None
            return turn.secrets.mask(result)

        call.__annotations__ = {**getattr(tool.function, "__annotations__", {}), "return": str}
        if tool.example:
            example(tool.example[0], **tool.example[1])(call)
        is_quiet = tool.effect in (Effect.READS, Effect.SENDS)
        return MethodType(read_only(call) if is_quiet else call, self._turn)
