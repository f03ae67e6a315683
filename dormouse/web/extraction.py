"""The readable text of a download: an article without its clutter, or a document."""

import faulthandler
import html
import json
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from dormouse.errors import DormouseError, WebError
from dormouse.lang.documents import Document, read_document
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import N_, _, pgettext, speaking
from dormouse.web.fetch import Download

if TYPE_CHECKING:
    from lxml.html import HtmlElement

SECONDS = 15.0
MOST_HTML_BYTES = 5 * 2**20

_HTML = ("text/html", "application/xhtml+xml")
_TEXT = ("text/plain", "text/markdown")
_DOCUMENTS = (
    *("application/pdf", "application/octet-stream", ""),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
)
# Less text than this, beside a password field or a script, is a login page or an empty shell.
_LOGIN_CHARS = 300
_SHELL_CHARS = 100
_LOGIN_FIELD = (
    "//input[@type='password']"
    "[not(ancestor::header | ancestor::nav | ancestor::aside | ancestor::footer)]"
)
_REFRESH = (
    "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][contains(@content, '=')]"
    "[not(ancestor::noscript)]"
)
# A browser opens what is hidden "until-found" when it is searched for, so that is text.
_NEVER_TEXT = (
    "//script | //style | //noscript | //template"
    " | //*[translate(@hidden, 'UNTILFOD', 'untilfod') != 'until-found'][@hidden]"
)
_CLUTTER = re.compile(r"\b(?:ads?|advert(?:isement)?|adsbygoogle|sponsor(?:ed)?|clock)\b", re.I)
_CLUTTER_CHARS, _MOST_CLUTTER = 300, 4
_BLOCKS = ("p", "div", "li", "tr", "br", "h1", "h2", "h3", "h4", "aside", "section", "button")
_TOO_DEEP = "/*" * 255  # the parser drops all that follows an element nested deeper

NEEDS_LOGIN = N_("It needs a login or a subscription. Paste its text, or send it as a file.")


def unreadable(cause: str) -> WebError:
    return WebError(f"{cause} " + _("Paste its text, or send it as a file."))


def main() -> None:
    """The child process: a download comes in, and its text or an error goes out."""
    faulthandler.dump_traceback_later(2 * SECONDS, exit=True)  # in case the parent has died
    download, language = pickle.load(sys.stdin.buffer)
    try:
        with speaking(lambda: language):
            title, document, lines = extract(download)
        json.dump({"title": title, "lines": lines, **vars(document)}, sys.stdout)
    except DormouseError as error:
        json.dump({"error": str(error)}, sys.stdout)


def extract(download: Download) -> tuple[str, Document, list[str]]:
    """The title, the text, and for a web page the lines that a watch compares."""
    lines: list[str] = []
    media_type, data = download.media_type, download.data
    title = unquote(PurePosixPath(urlsplit(download.url).path).name)
    if data.startswith(b"%PDF-"):
        pass  # whatever the server calls it
    elif media_type in _HTML or (not media_type and b"<html" in data[:1024].lower()):
        title, text, lines = _article(download)
        data = text.encode(errors="replace")
    elif media_type in _TEXT:
        data = _decoded(download).encode(errors="replace")
    elif media_type not in _DOCUMENTS:
        raise WebError(_("It is not a web page or a document. Send a picture as a photo."))
    return title, read_document(data, pgettext("the file behind a link", "It")), lines


def _article(download: Download) -> tuple[str, str, list[str]]:
    import trafilatura

    if len(download.data) > MOST_HTML_BYTES:
        raise unreadable(_("The page is over {n} MB.").format(n=MOST_HTML_BYTES >> 20))
    # Without the leading tag, trafilatura takes a fragment that a browser would show for no HTML.
    tree = trafilatura.load_html(f"<html>{_decoded(download)}")
    if tree is None:
        raise unreadable(_("The page is empty."))
    if tree.xpath(_TOO_DEEP):
        raise unreadable(_("Its elements are nested too deeply to be read."))
    _place_streamed_parts(tree)
    title, lines = _title(tree), _main_lines(tree)
    ingredients = "\n".join(f"- {each}" for each in _ingredients(tree))
    has_login, has_scripts = bool(tree.xpath(_LOGIN_FIELD)), bool(tree.xpath("//script"))
    forwards = bool(tree.xpath(_REFRESH))
    article = trafilatura.extract(tree, include_comments=False, prune_xpath=_NEVER_TEXT) or ""
    text = f"Ingredients:\n{ingredients}\n\n{article}" if ingredients else article
    if has_login and len(text) < _LOGIN_CHARS and not ingredients:
        raise WebError(_(NEEDS_LOGIN))
    if forwards and len(text) < _LOGIN_CHARS:
        raise WebError(_("It only sends a browser on. Use the address at which a browser ends up."))
    if has_scripts and len(text) < _SHELL_CHARS and not ingredients:
        raise unreadable(_("The page is empty without its scripts, which I do not run."))
    if not text.strip():
        raise unreadable(_("The page is empty."))
    return title, text, lines


def _main_lines(tree: "HtmlElement") -> list[str]:
    """All that the main part shows, boxes and buttons too, but for adverts and clocks."""
    main = deepcopy(next(iter(tree.xpath("//main | //*[@role='main']")), tree))
    named = main.xpath(".//*[@class or @id]")
    marked = [e for e in named if _CLUTTER.search(f"{e.get('class', '')} {e.get('id', '')}")]
    # Where there are many, as in classified ads, they are the content.
    is_few = len({element.text_content() for element in marked}) <= _MOST_CLUTTER
    clutter = [e for e in marked if is_few and len(e.text_content()) <= _CLUTTER_CHARS]
    for element in [*clutter, *main.xpath(f"{_NEVER_TEXT} | //head | //nav | //body/footer")]:
        if element.getparent() is not None:
            element.drop_tree()
    for element in main.iter(*_BLOCKS):
        element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
    return list(filter(None, map(one_line, main.text_content().splitlines())))


def _place_streamed_parts(tree: "HtmlElement") -> None:
    """React sends each late part hidden, as "S:1", for a script to move to "B:1" or "P:1"."""
    slots = {re.sub(r"[BP]:", "S:", slot.get("id", "")): slot for slot in tree.iter("template")}
    for part in tree.xpath("//*[contains(@id, 'S:')][@hidden or parent::table/@hidden]"):
        part.attrib.pop("hidden", None)
        slot = slots.get(part.get("id"))
        if slot is not None and part not in slot.iterancestors():
            slot.addnext(part)
            part.drop_tag()


def _title(tree: "HtmlElement") -> str:
    """The heading that the title starts with, which leaves out the site's name, or else the title.

    trafilatura prefers the first heading, which is often a logo's or a dialog's.
    """
    paths = ("//meta[@property='og:title']/@content", "//title", "//h1")
    title = next(filter(None, (one_line(tree.xpath(f"string({path})")) for path in paths)), "")
    headings = (one_line(heading.xpath("string()")) for heading in tree.iter("h1"))
    leading = (h for h in headings if len(h) > len(title) / 3 and title.startswith(h))
    return max(leading, key=len, default=title)


def _decoded(download: Download) -> str:
    """As a browser would: by the byte order mark, the header, a meta tag, or else detection."""
    from w3lib.encoding import html_to_unicode

    header = f"text/html; charset={download.charset}" if download.charset else None
    return html_to_unicode(header, download.data)[1]


def _ingredients(tree: "HtmlElement") -> Iterator[str]:
    """From schema.org data. Article extraction often drops a recipe card as a widget."""

    def collect(node: dict[str, object]) -> dict[str, object]:
        listed = node.get("recipeIngredient")
        found.extend(listed if isinstance(listed, list) else [listed])
        return node

    found: list[object] = []
    for script in tree.xpath("//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            json.loads(script.text or "", object_hook=collect, strict=False)
    return (html.unescape(each) for each in found if isinstance(each, str))
