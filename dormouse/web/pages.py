"""The readable text behind a link: an article without its clutter, or a document."""

import html
import json
import logging
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from dormouse.errors import UnreadableError
from dormouse.importers import Document, read_document
from dormouse.text.encoding import one_line
from dormouse.web.errors import WebError
from dormouse.web.fetch import Download, fetch, with_deadline
from dormouse.web.urls import host_of

if TYPE_CHECKING:
    from lxml.html import HtmlElement

MOST_HTML_BYTES = 5 * 2**20

_HTML = ("text/html", "application/xhtml+xml")
_TEXT = ("text/plain", "text/markdown")
_DOCUMENTS = (
    *("application/pdf", "application/octet-stream", ""),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
)
_TITLE_CHARS = 120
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
_NEVER_TEXT = "//script | //style | //noscript | //template | //*[@hidden]"

_PASTE = "Paste its text, or send it as a file."
_NEEDS_LOGIN = f"It needs a login or a subscription. {_PASTE}"
_GONE = "There is no page at that address. Check the link."
_STATUSES = {
    **dict.fromkeys((401, 402, 407), _NEEDS_LOGIN),
    403: f"It needs a login, or the site turns programs away. {_PASTE}",
    **dict.fromkeys((404, 410), _GONE),
    429: "The site says that it has had too many requests. Try again later.",
}


@dataclass(frozen=True)
class WebPage:
    url: str
    """As it was asked for, before any redirect."""
    title: str
    document: Document

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self.document.pages))


def read_page(url: str, allowed_hosts: Collection[str]) -> WebPage:
    """A WebError says in plain words why it cannot be read."""
    try:
        download = fetch(url, allowed_hosts)
        if download.status != 200:
            unusual = f"The site answered with error {download.status}. Try again later."
            raise WebError(_STATUSES.get(download.status, unusual))
        title, document = with_deadline(lambda: _extract(download))
    except (WebError, UnreadableError) as error:
        raise WebError(f"I could not read {host_of(url)}. {error}") from None
    return WebPage(url, one_line(title)[:_TITLE_CHARS] or host_of(url), document)


def _extract(download: Download) -> tuple[str, Document]:
    media_type, data = download.media_type, download.data
    title = unquote(PurePosixPath(urlsplit(download.url).path).name)
    if data.startswith(b"%PDF-"):
        pass  # whatever the server calls it
    elif media_type in _HTML or (not media_type and b"<html" in data[:1024].lower()):
        title, text = _article(download)
        data = text.encode(errors="replace")
    elif media_type in _TEXT:
        data = _decoded(download).encode(errors="replace")
    elif media_type not in _DOCUMENTS:
        raise WebError("It is not a web page or a document. Send a picture as a photo.")
    return title, read_document(data, "It")


def _article(download: Download) -> tuple[str, str]:
    warnings.filterwarnings("ignore", "SOCKS support")  # for its downloader, which is not used
    import trafilatura

    # Its warnings name the address, and no log may hold what the owner sent.
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL + 1)
    if len(download.data) > MOST_HTML_BYTES:
        raise WebError(f"The page is over {MOST_HTML_BYTES >> 20} MB. {_PASTE}")
    # Without the leading tag, trafilatura takes a fragment that a browser would show for no HTML.
    tree = trafilatura.load_html(f"<html>{_decoded(download)}")
    if tree is None:
        raise WebError(f"The page is empty. {_PASTE}")
    title = _title(tree)
    ingredients = "\n".join(f"- {each}" for each in _ingredients(tree))
    has_login, has_scripts = bool(tree.xpath(_LOGIN_FIELD)), bool(tree.xpath("//script"))
    forwards = bool(tree.xpath(_REFRESH))
    article = trafilatura.extract(tree, include_comments=False, prune_xpath=_NEVER_TEXT) or ""
    text = f"Ingredients:\n{ingredients}\n\n{article}" if ingredients else article
    if has_login and len(text) < _LOGIN_CHARS and not ingredients:
        raise WebError(_NEEDS_LOGIN)
    if forwards and len(text) < _LOGIN_CHARS:
        raise WebError("It only sends a browser on. Use the address at which a browser ends up.")
    if has_scripts and len(text) < _SHELL_CHARS and not ingredients:
        raise WebError(f"The page is empty without its scripts, which I do not run. {_PASTE}")
    if not text.strip():
        raise WebError(f"The page is empty. {_PASTE}")
    return title, text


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
