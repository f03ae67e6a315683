"""The answer length, thinking effort and sampling of each kind of request, for one model."""

from dataclasses import dataclass
from typing import Any, Literal, cast

from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings

from dormouse.llm.context import ContextWindow
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.probe import ServerInfo

Task = Literal["reply", "extraction", "description"]

# From the shortest answer worth paying for to the longest allowed.
_ANSWER_TOKENS: dict[Task, range] = {
    "reply": range(256, 4097),
    "extraction": range(512, 8193),
    "description": range(256, 2049),
}
# Thinking counts against the same limit. At low effort Gemini's budget for it is 2,048 tokens.
_LEAST_THINKING, _MOST_THINKING = 2_048, 8_192
_SHORT_ANSWER = 1_024


@dataclass(frozen=True)
class Tuning:
    endpoint: Endpoint
    profile: ModelProfile
    server: ServerInfo
    window: ContextWindow

    def answer_tokens(self, task: Task, *, short: bool = False) -> range:
        usual = _ANSWER_TOKENS[task]
        if short:
            return range(usual.start, _SHORT_ANSWER + 1)
        if self._thinks or self.server.thinks:
            return range(usual.start + _LEAST_THINKING, usual.stop + _MOST_THINKING)
        return usual

    def settings(self, task: Task) -> ModelSettings:
        endpoint, server = self.endpoint, self.server
        settings: dict[str, Any] = {}
        extra: dict[str, Any] = {}
        if endpoint.by_maker or endpoint.api == "openrouter":
            # Each turn's recalled block differs, so only the system text is worth caching.
            settings["cache"] = {"messages": False}
        if self._thinks:
            # The default effort is often high, which can use the whole limit and answer nothing.
            settings["thinking"] = "low"
        if endpoint.api == "compatible" and self._tools_need_thinking_off and task == "reply":
            settings["thinking"] = False

        # A small context has no room for thinking. gpt-oss cannot turn it off.
        no_thinking = server.thinks and self.window.small
        if server.program == "Ollama" and no_thinking:
            settings["openai_reasoning_effort"] = "low" if "gpt-oss" in endpoint.model else "none"
        if server.program == "llama.cpp":
            # Progress events keep the stream alive while a slow machine reads the prompt.
            extra["return_progress"] = True
            if no_thinking:
                extra["chat_template_kwargs"] = {"enable_thinking": False}

        settings.update(server.sampling)
        # Thinking models tend to loop at temperature 0, and the closed ones refuse or ignore it.
        still_thinks = (self._thinks or server.thinks) and not no_thinking
        if (task == "extraction" or server.small) and endpoint.maker is None and not still_thinks:
            settings["temperature"] = 0
        return cast(ModelSettings, settings | ({"extra_body": extra} if extra else {}))

    @property
    def _thinks(self) -> bool:
        """Whether a hosted model thinks unless told not to."""
        profile = self.profile
        by_default = profile.get("thinking_enabled_by_default")
        hosted = not self.endpoint.self_hosted
        return hosted and bool(by_default or profile.get("thinking_always_enabled"))

    @property
    def _tools_need_thinking_off(self) -> bool:
        return bool(self.profile.get("openai_chat_function_tools_require_reasoning_off"))
