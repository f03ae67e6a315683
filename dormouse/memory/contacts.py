"""Recognising contact details, which go into a person's note only once they are verified."""

import re

from dormouse.lang.translation import _

_EMAIL = re.compile(r"[\w.+-]@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}")
_POSTCODE = re.compile(
    r"\b(?i:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? "
    r"(?!1st|2nd|3rd|\d(?:th|gb|tb|hr|ft|lb|ln))\d[ABD-HJLNP-UW-Z]{2})\b"
    r"|\b[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]?\d[ABD-HJLNP-UW-Z]{2}\b"
    r"|\b[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b"
    r"|[a-z],? (?!ID|PO|NO)[A-Z]{2} \d{5}(?:-\d{4})?\b"
    r"|\d[a-z]?, \d{4,5}(?: ?[A-Z]{2})? [A-ZÄÖÜ][a-zäöü]"
    r"|\b(?i:zip(?: ?code)?|post(?:al)? ?code|plz)\b\D{0,12}\d"
)
_NUMBER = re.compile(r"(?<![\w/#$€£¥.,-])\+?\(?\d(?:[ .()-]{0,2}\d){6,14}(?![\w%€]|[,:]\d)")
_DATE = re.compile(
    r"\b(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)?\d\d"
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d)\b(?![-.]\d)"
)
_PHONE_WORDS = re.compile(
    r"\b(?:phone|mobile|cell|landline|tel|telefon|call|ring|text|whatsapp|reach|fax|handy)", re.I
)
_ID_WORDS = re.compile(
    r"\b(?:order|invoice|ticket|tracking|booking|reference|ref|account|serial|isbn|policy|case"
    r"|confirmation|parcel|member|membership|customer|id|version|costs?|paid|price|owes?|earns?)\b",
    re.IGNORECASE,
)


def contact_detail(text: str) -> str | None:
    """What `text` holds, worded for the owner: "a phone number", and so on. None if nothing."""
    if _EMAIL.search(text):
        return _("an email address")
    undated = _DATE.sub("date", text)
    for found in _NUMBER.finditer(undated):
        if _is_phone(found[0], undated[max(0, found.start() - 30) : found.start()]):
            return _("a phone number")
    postcode = _POSTCODE.search(undated)
    nearby = undated[max(0, postcode.start() - 20) : postcode.end()] if postcode else ""
    return _("a postcode") if postcode and not _ID_WORDS.search(nearby) else None


def _is_phone(number: str, prefix: str) -> bool:
    if number.startswith("+") or _PHONE_WORDS.search(prefix):
        return True
    if _ID_WORDS.search(prefix) or re.fullmatch(r"[1-9]\d{0,2}(?:[ .]\d{3})+|\d+\.\d+", number):
        return False
    dialled = number.startswith(("0", "(")) or re.fullmatch(r"(?:\d{3}[ .-]){1,2}\d{4}", number)
    return bool(dialled or re.search(r"\bnumber\b", prefix, re.IGNORECASE))
