"""Reading the page behind a link."""

import hashlib
import json
import pickle
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass

from dormouse.errors import WebError
from dormouse.lang.documents import Document
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import N_, _, spoken
from dormouse.web.extraction import NEEDS_LOGIN, SECONDS, unreadable
from dormouse.web.fetch import Download, fetch
from dormouse.web.single_use import looks_single_use
from dormouse.web.urls import host_of

_TITLE_CHARS = 120
_EXTRACTOR = [sys.executable, "-P", "-c", "from dormouse.web.extraction import main; main()"]
_GONE = N_("There is no page at that address. Check the link.")
_STATUSES = {
    **dict.fromkeys((401, 402, 407), NEEDS_LOGIN),
    403: N_(
        "It needs a login, or the site turns programs away. Paste its text, or send it as a file."
    ),
    **dict.fromkeys((404, 410), _GONE),
    429: N_("The site says that it has had too many requests. Try again later."),
}


class Unchanged(Exception):
    """A download is the same as the one that the caller knows, so its text was not extracted."""


class SingleUseError(WebError):
    """A link, or a redirect from it, was left unopened because the owner has not approved it."""


@dataclass(frozen=True)
class WebPage:
    url: str
    """As it was asked for, before any redirect."""
    title: str
    document: Document
    fingerprint: str = ""
    """Of the bytes that were downloaded."""
    lines: tuple[str, ...] = ()
    """Of a web page, all the text of its main part, which may be more than its article."""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self.document.pages))


def read_page(
    url: str, allowed_hosts: Collection[str], *, approved: bool = False, known: str = ""
) -> WebPage:
    """A WebError says in plain words why it cannot be read, or needs to be `approved` first.

    It raises Unchanged if the page's fingerprint is `known`.
    """

    def check(address: str) -> None:
        if not approved and looks_single_use(address):
            raise SingleUseError(
                _("I did not open {host}: the link may work only once.").format(host=host_of(url))
            )

    try:
        download = fetch(url, allowed_hosts, check=check)
        download.require_success(_STATUSES)
        if (fingerprint := hashlib.sha256(download.data).hexdigest()) == known:
            raise Unchanged
        title, document, lines = _extract_in_child(download)
    except SingleUseError:
        raise
    except WebError as error:
        raise WebError(
            _("I could not read {host}. {error}").format(host=host_of(url), error=error)
        ) from None
    return WebPage(
        url, one_line(title)[:_TITLE_CHARS] or host_of(url), document, fingerprint, tuple(lines)
    )


def _extract_in_child(download: Download) -> tuple[str, Document, list[str]]:
    """A parser that runs too long can be stopped only by ending its process."""
    try:
        child = subprocess.run(
            _EXTRACTOR,
            input=pickle.dumps((download, spoken())),
            capture_output=True,
            timeout=SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise unreadable(_("It took too long to find its text.")) from None
    except (subprocess.CalledProcessError, OSError):
        raise unreadable(_("I failed to find its text.")) from None
    found = json.loads(child.stdout)
    if "error" in found:
        raise WebError(found["error"])
    return found["title"], Document(tuple(found["pages"]), found["paged"]), found["lines"]
