"""Telling, from an address alone, whether opening it could use it up or do something.

A false alarm costs the owner one tap and a miss cannot be undone, so doubt counts as single-use.
"""

import re
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from dormouse.lang.folders import codes, table
from dormouse.lang.words import fold

_ACTION = (
    r"(?:log|sign)(?:in|on)|magic(?=link)|reset|invit(?:e|ation)s?|optout|approve|accept|decline"
    r"|rsvp|redeem|unlock|password|otp|onetime|activ(?:ate|ation|er)"
    r"|(?:recover|confirm|verif|validat|unsub|cancel|desabonn|desinscri|reinitialis)[a-z]{0,7}"
    + "".join(f"|{word}" for code in codes() for word in table(code, "links").get("actions", ()))
)
_ACCOUNT = r"o?auth\d?|sso|callback|session|accounts?|users?|my|e?mail|link|newsletter|with"
_IS_ACTION = re.compile(rf"(?:{_ACCOUNT}|set|wp)*(?:{_ACTION})(?:{_ACCOUNT}|{_ACTION})*")
_IS_ACCOUNT = re.compile(_ACCOUNT)
_CREDENTIAL = re.compile(r".*(?:token|secret|signature|password)|otp|jwt|ticket|nonce|oobcode")
_MAYBE_CREDENTIAL = re.compile(r"code|key|auth|hash|sig|tok")
_MAIL_HOST = re.compile(
    r"(?:(?:ab)?links?|clicks?|e?mail|track(?:ing)?|trk|url\d+)\..+\..+"
    r"|.*\b(?:list-manage|sendgrid|awstrack|mandrillapp|hubspotlinks|safelinks)\..+"
)
# Parameters that count a visit, and words that come before the id of something public.
_TRACKING = re.compile(
    r"(?:utm|mc|pd|pf|ref|gad|ga|g)_.*|_.*|.*(?:clid|braid|ltid)|mkt_tok|si|igsh.*|source.*"
)
_PUBLIC = re.compile(
    r"(?:d|doc|document|file|folder|drive|design|board|share|page|wiki|article|content|story|new"
    r"|post|blog|recipe|profile|watch|video|channel|playlist|track|album|artist|episode|show|photo"
    r"|image|map|place|dp|itm|item|product|listing|room|hotel|search|commit|blob|tree|scl)s?"
)
_PUBLIC_HOST = re.compile(
    r"(?:.+\.)?(?:youtube|spotify|github|twitter|x|instagram|facebook|linkedin|tiktok|reddit"
    r"|amazon|notion|dropbox|1drv|sharepoint|icloud|canva|wikipedia|weixin\.qq)(?:\.\w{2,4}){1,2}"
)
_LONG_TOKEN, _SHORT_TOKEN = 20, 6
_LONGEST_WORD, _LONGEST_ADDRESS = 31, 2048


def looks_single_use(url: str) -> bool:
    """A link to sign in, reset, confirm, join or unsubscribe, a mail's tracker, or a long token."""
    if len(url) > _LONGEST_ADDRESS:
        return True
    try:
        address = urlsplit(url)
    except ValueError:
        return False  # it cannot be opened at all
    host = address.hostname or ""
    # A page that routes in the browser has a path and a query of its own after the "#".
    route, _, hidden = address.fragment.partition("?")
    if "=" in route:
        route, hidden = "", address.fragment
    is_anchor = not route.startswith(("/", "!")) and not _has_token(route, _LONG_TOKEN)
    path = address.path if is_anchor else f"{address.path}/{route}"
    steps = [unquote(step) for step in path.split("/") if step]
    query = [
        (name.lower(), value) if value else ("", name)
        for name, value in parse_qsl(f"{address.query}&{hidden}", keep_blank_values=True)
        if not _TRACKING.fullmatch(name.lower())
    ]
    if host.startswith("unsub") or any(_is_credential(*pair) for pair in query):
        return True
    if _names_an_action(steps, query):
        return True
    if any(looks_single_use(value) for _, value in query if value.startswith("http")):
        return True
    values = [*steps, *(value for _, value in query)]
    is_public = any(_PUBLIC.fullmatch(step) or _is_title(step) for step in steps)
    if _MAIL_HOST.fullmatch(host) or "click" in steps:
        return any(_has_token(v, _LONG_TOKEN if is_public else _SHORT_TOKEN) for v in values)
    if is_public or _PUBLIC_HOST.fullmatch(host):
        return False
    return any(_has_token(value, _LONG_TOKEN) for value in values)


def _is_credential(name: str, value: str) -> bool:
    if _MAYBE_CREDENTIAL.fullmatch(name):  # as often a voucher or a product
        return bool(re.fullmatch(r"\d{6,8}|[\w=-]{12,}", value))
    return bool(_CREDENTIAL.fullmatch(name))


def _names_an_action(steps: list[str], query: list[tuple[str, str]]) -> bool:
    """An article can have such a word too, but nothing beside it that says for whom."""
    names = ["".join(_words(re.sub(r"\.\w{3,4}$", "", step))) for step in steps]
    only_a_way_back = all(value.startswith(("/", "http")) for _, value in query)
    if names[-1:] in (["login"], ["signin"]) and only_a_way_back:
        return False  # a form to fill in
    ordered = [value for name, value in query if name in ("action", "mode", "do")]
    if any(_IS_ACTION.fullmatch(fold(word)) for word in [*names[:1], *ordered]):
        return True
    values = [*steps, *(value for _, value in query)]
    if not any(re.search(r"@.+\.|^\d{3,}$", v) or _has_token(v, _SHORT_TOKEN) for v in values):
        return any(_IS_ACCOUNT.fullmatch(a) and _IS_ACTION.fullmatch(b) for a, b in pairwise(names))
    if any(map(_IS_ACTION.fullmatch, names)):
        return True
    return any(
        _has_token(after, _LONG_TOKEN if _is_title(step) else _SHORT_TOKEN)
        for step, after in pairwise([*steps, " ".join(value for _, value in query)])
        if any(_IS_ACTION.fullmatch(word) or word in ("join", "secret") for word in _words(step))
    )


def _words(step: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(step[:100]))


def _is_title(step: str) -> bool:
    """Words joined as a headline is in an address, perhaps with an id after them."""
    words = [w for w in re.split(r"[-_+. ]", step) if w.isalpha() and w[1:] == w[1:].lower()]
    return len(words) >= 3 and sum(map(len, words)) >= 12


def _has_token(text: str, length: int) -> bool:
    """A run that switches between digits, capitals and small letters more often than words do."""
    for run in re.findall(rf"[A-Za-z0-9_-]{{{length},}}", text):
        pieces = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]", run)
        is_busy = len(pieces) >= max(3, len(run) / 5) or (len(pieces) > 3 and run.isalnum())
        if (is_busy or (run.isalnum() and len(run) > _LONGEST_WORD)) and not _is_title(run):
            return True
    return False
