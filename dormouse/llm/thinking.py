"""Separating an answer from the thinking that some models write into its text."""

import re

_NAMES = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)"
# After the XML forms: Magistral, Kimi, Gemma, gpt-oss, OpenThinker and Command.
_OPENING = re.compile(
    rf"(?:<{_NAMES}>|\[THINK\]|◁think▷|<\|channel>thought|<\|channel\|>analysis"
    r"|<\|begin_of_thought\|>|<\|START_THINKING\|>)",
    re.IGNORECASE,
)
# With no closing tag, one in the middle of a sentence is being talked about.
_OPEN_THINKING = re.compile(rf"(?<![\w,] ){_OPENING.pattern}", re.IGNORECASE)
_CLOSING = re.compile(
    rf"</{_NAMES}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>"
    r"|<\|end_of_thought\|>|<\|END_THINKING\|>",
    re.IGNORECASE,
)
_ANSWER_TAGS = re.compile(
    r"^(?:<answer>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)"
    r"|(?:</answer>|<\|end_of_solution\|>|<\|END_RESPONSE\|>|<\|return\|>)$"
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


def without_thinking(text: str) -> str:
    """The answer alone: empty while the thinking is still open."""
    masked = mask_code(text)
    answer, position = "", 0
    for closing in _CLOSING.finditer(masked):
        # With no opening tag, the chat template supplied it, and all the text so far is thinking.
        opening = _OPENING.search(masked, position, closing.start())
        answer = answer + text[position : opening.start()] if opening else ""
        position = closing.end()
    unclosed = _OPEN_THINKING.search(masked, position)
    answer += text[position : unclosed.start() if unclosed else None]
    return _ANSWER_TAGS.sub("", answer.strip()).strip()


def thinks_without_opening_tag(text: str) -> bool:
    masked = mask_code(text)
    closing = _CLOSING.search(masked)
    return closing is not None and not _OPENING.search(masked, 0, closing.start())


def mask_code(text: str) -> str:
    """Blank out markdown code, where a tag is being talked about. Positions stay the same."""
    return _CODE.sub(lambda code: "_" * len(code[0]), text)
