"""One HTTP GET, with limits on bytes, unpacked bytes, redirects and time.

Requests go straight to an httpx transport, which unlike a client keeps no cookies, follows no
redirects by itself, and takes no proxy or credentials from the environment.
"""

import ssl
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dormouse.errors import WebError
from dormouse.lang.translation import N_, _
from dormouse.models.threads import in_background
from dormouse.web.guard import permitted_addresses

if TYPE_CHECKING:
    import httpx2

SECONDS = 15.0
MOST_REDIRECTS = 5
MOST_BYTES = 20 * 2**20  # as sent, and again once unpacked

_CONNECT_SECONDS = 5.0  # for each address, so that a dead one leaves time for the next
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Dormouse)",
    "Accept": "text/html,application/xhtml+xml,application/pdf,*/*;q=0.5",
    "Accept-Encoding": "gzip",
    # The pool is keyed by IP address, so a kept connection could be reused for another host.
    "Connection": "close",
}
TOO_SLOW = N_("It took too long. Try again later.")


@dataclass(frozen=True)
class Download:
    url: str
    """After redirects."""
    status: int
    media_type: str
    charset: str | None
    data: bytes

    def require_success(self, explanations: Mapping[int, str]) -> None:
        """`explanations` are marked with `N_`."""
        if self.status != 200:
            unusual = N_("The site answered with error {status}. Try again later.")
            raise WebError(_(explanations.get(self.status, unusual)).format(status=self.status))


def fetch(
    url: str,
    allowed_hosts: Collection[str],
    *,
    headers: Mapping[str, str] | None = None,
    redirects: int = MOST_REDIRECTS,
    check: Callable[[str], None] = lambda url: None,
) -> Download:
    """Any status is returned. `headers` would follow a redirect, so pass none with a key.

    `check` sees each address before it is asked for, and may raise.
    """
    import httpx2

    deadline = time.monotonic() + SECONDS

    def follow() -> Download:
        target = httpx2.URL(url)
        for _hop in range(redirects + 1):
            check(str(target))
            with closing(_get(transport, target, allowed_hosts, headers or {}, deadline)) as reply:
                if not reply.has_redirect_location:
                    media_type = reply.headers.get("Content-Type", "").partition(";")[0]
                    described = media_type.strip().lower(), reply.charset_encoding
                    return Download(str(target), reply.status_code, *described, _body(reply))
                target = target.join(reply.headers["Location"])
        raise WebError(_("It redirects too often. Use the address at which a browser ends up."))

    # Closing the transport also ends a read that is still going on past the deadline.
    with httpx2.HTTPTransport() as transport:
        try:
            return in_background(follow).result(SECONDS)  # a name lookup has no timeout
        except (TimeoutError, httpx2.TimeoutException):
            raise WebError(_(TOO_SLOW)) from None
        except (httpx2.InvalidURL, ValueError):
            raise WebError(_("The address is not valid. Check it for typos.")) from None
        except httpx2.HTTPError as error:
            raise WebError(_explained(error)) from None


def _get(
    transport: "httpx2.HTTPTransport",
    url: "httpx2.URL",
    allowed_hosts: Collection[str],
    headers: Mapping[str, str],
    deadline: float,
) -> "httpx2.Response":
    import httpx2

    if url.scheme not in ("http", "https"):
        raise WebError(_("I read only http and https links."))
    host, port = url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)
    if not 0 < port < 2**16:
        raise ValueError("no such port")

    def send(address: str) -> httpx2.Response:
        if time.monotonic() > deadline:
            raise WebError(_(TOO_SLOW))
        timeout = httpx2.Timeout(SECONDS, connect=_CONNECT_SECONDS).as_dict()
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers={**_HEADERS, **headers, "Host": url.netloc.decode("ascii")},
            extensions={"sni_hostname": host, "timeout": timeout},
        )
        return transport.handle_request(request)

    *first, last = permitted_addresses(host, port, allowed_hosts)
    for address in first:
        try:
            return send(address)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    return send(last)


def _body(reply: "httpx2.Response") -> bytes:
    too_large = WebError(
        _("It is over {n} MB. Send the part that matters as text.").format(n=MOST_BYTES >> 20)
    )
    declared = reply.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > MOST_BYTES:
        raise too_large
    data = bytearray()
    for chunk in reply.iter_bytes():  # unpacks at most 1 MB at a time
        data += chunk
        if max(len(data), reply.num_bytes_downloaded) > MOST_BYTES:
            raise too_large
    return bytes(data)


def _explained(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _("Its certificate is not valid, so I did not go on.")
        cause = cause.__cause__ or cause.__context__
    return _("The connection failed, or the answer was broken. Try again later.")
