from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.bot.outbound.markdown import from_markdown
from dormouse.bot.outbound.splitting import split
from dormouse.bot.outbound.styled import Styled, utf16_length


def marked(result):
    return [(span.style, result.text[span.start : span.end]) for span in result.spans]


def visible(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "Use List<int> or <b>Map<K, V></b>",
        "a || b || c",
        "2*3*4 and (a+b)*c*d and x**2 + y**2",
        "open __init__.py, then snake_case_name",
        r"C:\Users\*\*.txt and \\server\share and \[x\]",
        "src/*/tests/*.py",
        "&amp; &copy; &#35;",
        "[1]: https://example.org/source",
        "see [the notes](notes/plan.md) or [this](javascript:alert(1))",
        "7. seventh\n7. again\n9) ninth",
        "#hashtag\n>>> 1 + 1\n---",
        "-5 °C",
        "```",
    ],
)
def test_text_that_only_looks_like_markup_is_left_as_written(text):
    assert from_markdown(text) == Styled(text)


def test_markdown_becomes_formatting():
    result = from_markdown(
        "## Plan\n- **pack** the *blue* `bag`\n> ~~slowly~~\n[map](https://example.org/a_b)\n"
        "```python\nif a * b * c:\n    go()\n```"
    )
    assert result.text == "Plan\n• pack the blue bag\nslowly\nmap\nif a * b * c:\n    go()"
    assert marked(result) == [
        ("bold", "Plan"),
        ("bold", "pack"),
        ("italic", "blue"),
        ("code", "bag"),
        ("blockquote", "slowly"),
        ("strikethrough", "slowly"),
        ("text_link", "map"),
        ("pre", "if a * b * c:\n    go()"),
    ]
    assert [span.detail for span in result.spans[-2:]] == ["https://example.org/a_b", "python"]


def test_a_table_keeps_its_columns():
    table = "| day | km |\n|---|--:|\n| Mon | 12 |"
    assert marked(from_markdown(table)) == [("pre", table)]


def test_the_plain_copy_of_a_link_shows_its_address():
    assert from_markdown("**[map](https://example.org)** here").plain() == Styled(
        "map (https://example.org) here"
    )


def test_a_long_text_is_cut_between_paragraphs():
    first, second = "One sentence. " * 200, "Another one. " * 200
    assert [part.text.strip() for part in split(Styled(f"{first}\n\n{second}"))] == [
        first.strip(),
        second.strip(),
    ]


@pytest.mark.parametrize("words_before", [100, 450, 700])
def test_a_code_block_that_fits_a_message_is_never_cut(words_before):
    block = "step()\n\n" * 220 + "done()"
    parts = split(from_markdown(f"{'word ' * words_before}\n```\n{block}\n```\n{'more ' * 900}"))
    assert [mark for part in parts for mark in marked(part)] == [("pre", block)]


def test_a_joined_emoji_is_not_cut():
    family = "👩‍👩‍👧"
    assert all(not part.text.replace(family, "") for part in split(Styled(family * 1500)))
    assert all(part.text.endswith(family) for part in split(Styled("abc" + family * 1500)))


PIECES = [*'*_`~#>|-[]()<&\\"!', "**", "```", "\n", "\n\n", " ", "# ", "> ", "- ", "\r\n", "py"]
PIECES += ["](https://example.org/x)", "\n```\n", "word", "语", "😀", "e\u0301", "1. ", "\t"]
replies = st.tuples(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join),
    st.sampled_from([1, 1, 30, 150]),
).map(lambda drawn: (drawn[0] * drawn[1]).replace("\0", ""))


@pytest.mark.slow
@settings(max_examples=250, derandomize=True, deadline=None)
@given(replies)
def test_no_character_of_any_reply_is_lost(reply):
    whole = from_markdown(reply)
    parts = split(whole)

    assert visible("".join(part.text for part in parts)) == visible(whole.text)
    for part in parts:
        assert utf16_length(part.text) <= 4096
        assert len(part.spans) <= 100
        assert all(0 <= span.start < span.end <= len(part.text) for span in part.spans)

    # Whatever else is missing must be a mark, and only of a style that the result really has.
    marks = {"bold": "*#", "italic": "*_", "strikethrough": "~", "code": "`", "pre": "`~"}
    marks |= {"blockquote": ">"}
    allowed = "".join(marks.get(span.style, "") for span in whole.spans)
    allowed += "[]()<>\"'\\" * ("](http" in reply) + "-*" * ("•" in whole.text)
    kept = whole.text + "".join(span.detail for span in whole.spans)
    assert set(Counter(visible(reply)) - Counter(kept)) <= set(allowed)
