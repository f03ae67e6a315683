"""The web in one turn: the links that the owner sent, searches, and what the model sees of them."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from dormouse import web
from dormouse.chat.actions import ReadLink, SearchWeb, WebRequest
from dormouse.chat.steps import Step, worded
from dormouse.chat.trust import Decision, Effect, Grounds, decide
from dormouse.lang import wishes
from dormouse.lang.glossary import in_english
from dormouse.lang.sentences import sentences
from dormouse.lang.translation import _, ngettext
from dormouse.lang.words import fold
from dormouse.memory import Message, mask
from dormouse.settings import Settings

MOST_LINKS = 3
_SUBJECT_CHARS = 400
_OPENED_CHARS = 6000

# Not left to the model, which has read the forward and could be told by it to say yes. A request
# that this misses gets a button.
_ASKS_TO_READ = re.compile(
    r"(?:(?:ok|okay|yes|yeah|pls|plz|please|can|could|would|will|you|u|just|now)\W+){0,5}"
    r"(?:(?:read|open|fetch|check|summari[sz]e|look at|tl;?dr)"
    r"(?:\W*$| (?:it|this|that|them|pls|plz|please|(?:\w+ )?(?:link|page|article|recipe)s?)\b)"
    r"|what(?:'?s| is| does) (?:(?:it|this|that) say|.{0,20}\b(?:link|page|article)\b))"
)


@dataclass
class WebActivity:
    """What a turn did on the web. The front ends show it, whatever the model says."""

    pages: list[web.WebPage] = field(default_factory=list)
    """From the owner's links."""
    queries: list[str] = field(default_factory=list)
    results: list[web.SearchResult] = field(default_factory=list)
    opened: list[web.SearchResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[web.SearchResult]:
        return list(dict.fromkeys([*self.opened, *self.results]))


class Browser:
    """Adds to `outside` whatever it returns from the web."""

    def __init__(self, settings: Settings, question: str, outside: list[str]) -> None:
        self.activity = WebActivity()
        self.unread: list[Step] = []
        """The links that wait for the owner's yes."""
        self._settings = settings
        self._question = web.without_links(question)
        self._outside = outside

    def gather(
        self,
        messages: Sequence[Message],
        context: Sequence[Message],
        approved: Sequence[WebRequest],
        room: int,
    ) -> list[tuple[str, str]]:
        """Read the links, or do what was approved. Returns each source's name and its text.

        `context` is what the owner may be pointing at: their last messages, or one replied to.
        """
        links, wanted = self._links(messages, context)
        if approved:
            links = [request.url for request in approved if isinstance(request, ReadLink)]
        shown = []
        for search in (request for request in approved if isinstance(request, SearchWeb)):
            try:
                shown.append(("a web search", self.request(search)))
            except web.WebError as error:
                shown.append(("a web search", str(error)))
        if links and not self._settings.read_links:
            return [*shown, ("Dormouse", "Reading links is turned off, so no link here was read.")]
        self._read(links, wanted=wanted, approved=bool(approved))
        pages, notes = self.activity.pages, list(self.activity.problems)
        shown += [(web.host_of(p.url), self._shown(p, room // len(pages))) for p in pages]
        if self.unread:
            notes.append("A link here was not opened. The owner has a button for that.")
        return [*shown, ("Dormouse", "\n".join(notes))] if notes else shown

    @property
    def subject(self) -> str:
        """What the linked pages are about, for recall."""
        pages = self.activity.pages
        subjects = (f"{page.title}\n{page.text[: _SUBJECT_CHARS // len(pages)]}" for page in pages)
        return "\n".join(subjects)

    def request(self, request: WebRequest) -> str:
        """Run a search, or open one of its results."""
        try:
            text = self._search(request) if isinstance(request, SearchWeb) else self._open(request)
        except web.WebError as error:
            self.activity.problems.append(str(error))
            raise
        self._outside.append(text)
        return text

    def _links(
        self, messages: Sequence[Message], context: Sequence[Message]
    ) -> tuple[list[str], bool]:
        """The links that the turn is about, and whether the owner wants them read."""
        # A transcript's "link" would be the speech model's guess.
        typed = "\n".join(m.text for m in messages if m.by_owner and m.medium != "voice")
        # A link sent by itself goes with what was said just before it.
        words = self._question or "".join(m.text for m in context[-1:] if m.by_owner)
        if own := web.links_in(typed):
            return own, not wishes.link_unwanted(web.without_links(words))
        links = _forwarded_links(messages)
        if asks_to_read(self._question):
            # Only while nothing else has come that "it" could mean.
            others = [m for m in (*context, *messages) if not m.by_owner]
            return links or _forwarded_links(others[-1:]), True
        return links, False

    def _read(self, links: Sequence[str], *, wanted: bool, approved: bool) -> None:
        hosts, reads = self._settings.link_hosts, {}
        with ThreadPoolExecutor(MOST_LINKS) as pool:
            for link in links[:MOST_LINKS]:
                grounds = Grounds(own_words=True, allowed=wanted and not web.looks_single_use(link))
                if approved or decide(Effect.SENDS, grounds) is Decision.RUN:
                    reads[link] = pool.submit(web.read_page, link, hosts, approved=approved)
                else:
                    self.unread.append(reading(link))
        for link, read in reads.items():
            try:
                self.activity.pages.append(read.result())
            except web.SingleUseError:
                self.unread.append(reading(link))
            except web.WebError as error:
                self.activity.problems.append(str(error))
        if wanted and (left := len(links[MOST_LINKS:])):
            unread = ngettext(
                "I read {most} links at a time, so I left {n} link unread.",
                "I read {most} links at a time, so I left {n} links unread.",
                left,
            )
            self.activity.problems.append(unread.format(most=MOST_LINKS, n=left))

    def _search(self, search: SearchWeb) -> str:
        self.activity.queries.append(search.query)
        self.activity.results = web.search_web(search.query, self._settings)
        if not self.activity.results:
            self.activity.problems.append(_("The search found nothing."))
        results = enumerate(self.activity.results, 1)
        listed = "\n".join(f"{n}. {r.title} ({r.url[:200]})\n{r.snippet}" for n, r in results)
        return f"Results for “{search.query}”:\n{listed or 'None.'}"

    def _open(self, link: ReadLink) -> str:
        self.activity.opened += (r for r in self.activity.results if r.url == link.url)
        return self._shown(web.read_page(link.url, self._settings.link_hosts), _OPENED_CHARS)

    def _shown(self, page: web.WebPage, room: int) -> str:
        return mask(f"The web page “{page.title}”:\n\n{excerpt(page.text, self._question, room)}")


def reading(url: str) -> Step:
    once = _("Read the link to {host}, which may work only once")
    wish = once if web.looks_single_use(url) else _("Read the link to {host}")
    return worded(ReadLink(url), wish, host=web.host_of(url))


def asks_to_read(text: str) -> bool:
    asks = any(_ASKS_TO_READ.match(fold(in_english(sentence))) for sentence in sentences(text))
    return asks and not wishes.link_unwanted(text)


def excerpt(text: str, question: str, room: int) -> str:
    """A long text keeps its opening, and the lines with most of the question's words."""
    if len(text) <= room:
        return text
    opening, wanted = text[: room // 2], {word for word in words_of(question) if len(word) > 3}
    width = max(room // 8, 1)
    rest = [
        line[start : start + width]
        for line in text[len(opening) :].splitlines()
        for start in range(0, len(line), width)
    ]
    kept, room = [], room - len(opening)
    for place in sorted(range(len(rest)), key=lambda n: -len(wanted & words_of(rest[n]))):
        if (room := room - len(rest[place]) - 1) < 0:
            break
        kept.append(place)
    chosen = "\n".join(rest[place] for place in sorted(kept))
    return f"{opening}\n{chosen}\n[Parts are left out: the whole is too long to show.]"


def words_of(text: str) -> set[str]:
    return {word.strip(".,;:!?\"'()") for word in fold(text).split()}


def _forwarded_links(messages: Sequence[Message]) -> list[str]:
    return web.links_in("\n".join(m.text for m in messages if m.origin == "forwarded"))
