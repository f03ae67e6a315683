"""One calendar on a CalDAV server.

No error or log line of the library is passed on, since it may quote a password or an event.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.elements import cdav, dav
from caldav.lib.error import AuthorizationError

from dormouse.agenda.calendars import CalendarError, unfolded
from dormouse.agenda.ical import uid_of
from dormouse.lang.encoding import digest
from dormouse.lang.translation import _
from dormouse.settings import Settings

_SECONDS = 10
_ALL_EVENTS = """<?xml version="1.0" encoding="utf-8"?>
<calendar-query xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:">
  <d:prop><d:getetag/><calendar-data/></d:prop>
  <filter><comp-filter name="VCALENDAR"><comp-filter name="VEVENT"/></comp-filter></filter>
</calendar-query>"""

for _library in ("caldav", "urllib3_future"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)


class PasswordError(CalendarError):
    pass


class RejectedError(CalendarError):
    """The server will not take this one change."""


class ConflictError(CalendarError):
    """The event was changed on the server after it was read."""


@dataclass(frozen=True)
class Resource:
    """An event or a series, as the server has it."""

    url: str
    etag: str
    text: str


class Server:
    def __init__(self, settings: Settings, is_in_use: Callable[[str], bool]) -> None:
        """`is_in_use` says whether events were written before to the calendar with some id."""
        with _translated():
            self._client: Any = DAVClient(
                settings.caldav_url,
                username=settings.caldav_user,
                password=settings.caldav_password,
                timeout=_SECONDS,
                enable_rfc6764=False,
                rate_limit_handle=False,
            )
            self._calendar = self._chosen(is_in_use)
            self.name = str(self._calendar.get_display_name() or "Phone")
        self.id = _id(self._calendar)

    def token(self) -> str:
        """Changes when any event does. Empty if the server has no such thing."""
        with _translated():
            return str(self._calendar.get_property(dav.SyncToken()) or "")

    def events(self) -> dict[str, Resource]:
        """By UID."""
        with _translated():
            reply = _checked(self._client.report(str(self._calendar.url), _ALL_EVENTS, depth=1))
            if reply.status != 207:  # Or a login page would mean that every event was deleted.
                raise CalendarError(_("its server sent no list of events"))
            found = reply.expand_simple_props([dav.GetEtag(), cdav.CalendarData()])
            resources = [
                Resource(self._url(path), values[dav.GetEtag.tag] or "", unfolded(text))
                for path, values in found.items()
                if (text := values[cdav.CalendarData.tag])
            ]
        return {uid_of(resource.text): resource for resource in resources}

    def write(self, uid: str, old: Resource | None, text: str) -> Resource:
        """Replace `old`, unless it has changed since. With no text, delete it."""
        url = old.url if old else self._url(f"{digest(uid, length=32)}.ics")
        headers = {"If-Match": old.etag or "*"} if old else {"If-None-Match": "*"}
        headers["Content-Type"] = "text/calendar; charset=utf-8"
        with _translated():
            try:
                reply = self._client.request(url, "PUT" if text else "DELETE", text, headers)
            except AuthorizationError:
                raise RejectedError(_("its server does not allow a change")) from None
        _checked(reply)
        return Resource(url, reply.headers.get("ETag", ""), unfolded(text))

    def _url(self, path: str) -> str:
        return str(self._calendar.url.join(quote(path, safe="/@:")))

    def _chosen(self, is_in_use: Callable[[str], bool]) -> Any:
        named: Any = Calendar(self._client, f"{str(self._client.url).rstrip('/')}/")
        kinds = named.get_properties([dav.ResourceType()], parse_response_xml=False).tree
        if kinds.find(f".//{cdav.Calendar.tag}") is not None:
            return named
        account = self._client.principal()
        found = [one for one in account.calendars() if "VEVENT" in one.get_supported_components()]
        found = [one for one in found if is_in_use(_id(one))] or found
        if len(found) > 1:
            choices = "; ".join(f"{one.get_display_name()}, {one.url.unauth()}" for one in found)
            raise CalendarError(
                _("the account has several, so give the address of one ({choices})").format(
                    choices=choices
                )
            )
        return found[0] if found else account.make_calendar("Dormouse", "dormouse")


def _id(calendar: Any) -> str:
    return digest(calendar.url.path.rstrip("/"), calendar.url.hostname)


def _checked(reply: Any) -> Any:
    if reply.status == 412:
        raise ConflictError(_("it keeps changing on its server"))
    if reply.status >= 300:
        kind = RejectedError if 400 <= reply.status < 500 else CalendarError
        raise kind(_("its server answered {status}").format(status=reply.status))
    return reply


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except CalendarError:
        raise
    except AuthorizationError:
        raise PasswordError(_("its server refused the user or the password")) from None
    except OSError:
        raise CalendarError(_("its server cannot be reached")) from None
    except Exception:  # noqa: BLE001 (the library fails in many ways on a reply that is not DAV)
        raise CalendarError(_("its address does not answer as a CalDAV calendar")) from None
