"""A small model run in this process by transformers: free and private, with no tools or vision."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any

from dormouse.lang.translation import _
from dormouse.llm.answers import Malformed, parse, schema_in_words, without_thinking
from dormouse.llm.errors import CutOff, ModelError, WrongForm, blind, silence
from dormouse.llm.ledger import Allowance
from dormouse.llm.model import (
    CHARS_PER_TOKEN,
    Model,
    OnText,
    Reply,
    Schema,
    Tool,
    Turn,
    alternating,
    encodable,
)
from dormouse.llm.prices import FREE, Price, Tokens
from dormouse.models import hub

# Less than most such models can hold: a CPU reads slowly, and a small model does worse with more.
_PROMPT_TOKENS = 2_048
_REPLY_TOKENS = 320
_EXTRACTION_TOKENS = 768
_THINK = "<think>"

# One generation at a time: two would compete for the same cores.
_running = threading.Lock()


class EmbeddedModel(Model):
    embedded = True

    def __init__(self, source: str, context_tokens: int | None) -> None:
        self.name = f"local:{source}"
        self._source = source
        self._prompt_tokens = context_tokens or _PROMPT_TOKENS

    @property
    def context_chars(self) -> int:
        return self._prompt_tokens * CHARS_PER_TOKEN

    @property
    def price(self) -> Price:
        return FREE

    def check(self) -> str:
        folder = hub.on_disk(self._source)
        if folder is None:
            return _("runs on this machine, after a download at its first use")
        if not (folder / "config.json").is_file():
            problem = _("{folder} holds no model. Name the folder that has its config.json.")
            raise ModelError(problem.format(folder=folder))
        return _("runs on this machine")

    def advice(self) -> str:
        return _("It is small: `dormouse init` sets up a better one.")

    def warm(self) -> None:
        with _running:
            _load(self._source)

    def reply(
        self,
        system: str,
        turns: Sequence[Turn],
        allowance: Allowance,
        *,
        tools: Sequence[Tool] = (),
        on_text: OnText | None = None,
        stop: threading.Event | None = None,
    ) -> Reply:
        reply = self._generate(system, turns, _REPLY_TOKENS, allowance, on_text, stop)
        if not (reply.text or reply.stopped):
            raise silence(self.name, None)
        return reply

    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        form = schema_in_words(schema.model_json_schema())
        turns = [Turn("user", text)]
        reply = self._generate(
            f"{system}\n\n{form}", turns, _EXTRACTION_TOKENS, allowance, may_shorten=False
        )
        try:
            return parse(reply.text, schema)
        except Malformed:
            problem = _(
                "{model} answered in the wrong form. Set DORMOUSE_DREAM_MODEL to a stronger "
                "model, or to none."
            )
            raise WrongForm(problem.format(model=self.name)) from None

    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        raise blind(self.name)

    def _generate(
        self,
        system: str,
        turns: Sequence[Turn],
        most_tokens: int,
        allowance: Allowance,
        on_text: OnText | None = None,
        stop: threading.Event | None = None,
        *,
        may_shorten: bool = True,
    ) -> Reply:
        with _running:
            generator = _load(self._source)
            room = generator.context_tokens - most_tokens
            if may_shorten:
                ids = _fit(generator, system, alternating(turns), min(room, self._prompt_tokens))
            else:
                ids = generator.encode(system, alternating(turns))
            if len(ids) > room:
                problem = _("The text is too long for {model}. Choose a larger model.")
                raise CutOff(problem.format(model=self.name))
            reservation = allowance.reserve(self.name, FREE, len(ids), range(most_tokens + 1))
            reply, tokens = generator.generate(ids, most_tokens, on_text, stop)
        allowance.settle(reservation, Tokens(len(ids), tokens))
        return reply


class _Generator:
    """A loaded model, which keeps what it computed for the last prompt.

    The system text and the earlier turns repeat from one reply to the next, and reading them
    again would be most of the wait.
    """

    def __init__(self, source: str) -> None:
        hub.require_torch(_("The embedded model"), _("Choose another model with `dormouse init`."))
        from transformers import AutoModelForCausalLM, AutoTokenizer

        with hub.loading(source, "DORMOUSE_MODEL") as folder:
            hub.quiet_transformers()
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            # Most CPUs only emulate the 16-bit types, slowly.
            self._model: Any = AutoModelForCausalLM.from_pretrained(
                folder, dtype="float32", use_safetensors=True, trust_remote_code=False
            )
        if not self._tokenizer.chat_template:
            problem = _("{model} is not a chat model. Choose an instruction-tuned one.")
            raise ModelError(problem.format(model=source))
        self.context_tokens: int = getattr(self._model.config, "max_position_embeddings", 4096)
        self._cache: Any = None
        self._cached: list[int] = []

    def encode(self, system: str, turns: Sequence[Turn]) -> list[int]:
        messages = [{"role": "system", "content": self._escaped(system)}]
        messages += [{"role": turn.role, "content": self._escaped(turn.text)} for turn in turns]
        return list(
            self._tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, return_dict=False, enable_thinking=False
            )
        )

    def generate(
        self, ids: list[int], most_tokens: int, on_text: OnText | None, stop: threading.Event | None
    ) -> tuple[Reply, int]:
        import torch

        shown = ""
        # Some chat templates open the thinking themselves, so the reply has only its closing tag.
        opening = _THINK if self._tokenizer.decode(ids[-4:]).rstrip().endswith(_THINK) else ""

        def decoded(new: Any) -> str:
            return without_thinking(opening + self._tokenizer.decode(new, skip_special_tokens=True))

        def after_each_token(so_far: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            nonlocal shown
            # A character of several bytes is unreadable until its last token has come.
            text = decoded(so_far[0, len(ids) :]).rstrip("\N{REPLACEMENT CHARACTER}")
            if on_text and text != shown:
                on_text(shown := text)
            return torch.tensor([bool(stop and stop.is_set())])

        output = self._model.generate(
            torch.tensor([ids]),
            attention_mask=torch.ones(1, len(ids), dtype=torch.long),
            cache=self._cache_for(ids),
            max_new_tokens=most_tokens,
            do_sample=False,
            stopping_criteria=[after_each_token],
            return_dict_in_generate=True,
        )
        self._cache, self._cached = output.past_key_values, output.sequences[0, :-1].tolist()
        new = output.sequences[0, len(ids) :]
        stopped = bool(stop and stop.is_set())
        return Reply(decoded(new), stopped, not stopped and len(new) >= most_tokens), len(new)

    def _cache_for(self, ids: list[int]) -> Any:
        """The last cache, cut to what this prompt shares with it.

        It is unset meanwhile, because a generation that fails leaves it half written.
        """
        cache, self._cache = self._cache, None
        shared = sum(takewhile(bool, map(eq, self._cached, ids[:-1])))
        # Sliding-window and recurrent layers cannot go back to an earlier token.
        if (
            cache is None
            or not shared
            or {type(x).__name__ for x in cache.layers} != {"DynamicLayer"}
        ):
            return None
        if surplus := len(self._cached) - shared:
            cache.crop(-surplus)
        return cache

    def _escaped(self, text: str) -> str:
        """Break the template's own markers, so that no text can end its turn and open another."""
        text = encodable(text)
        for token in self._tokenizer.added_tokens_decoder.values():
            if token.special:
                text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return text


@lru_cache(maxsize=1)
def _load(source: str) -> _Generator:
    return _Generator(source)


def _fit(generator: _Generator, system: str, turns: list[Turn], limit: int) -> list[int]:
    """Drop the oldest turns, then the middle of the longer of the two texts that remain."""
    while len(ids := generator.encode(system, turns)) > limit:
        last = turns[-1]
        if len(turns) > 2:
            turns = turns[2:]
        elif len(last.text) > max(len(system), 200):
            turns = [*turns[:-1], Turn(last.role, _without_middle(last.text))]
        elif len(system) > 200:
            system = _without_middle(system)
        else:
            break
    return ids


def _without_middle(text: str) -> str:
    kept = len(text) * 2 // 5
    return f"{text[:kept]} […] {text[-kept:]}"
