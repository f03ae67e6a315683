from datetime import UTC
from itertools import count

import pytest

from tests.fakes.web import Response, article

pytestmark = pytest.mark.slow

ABOUT = "The winter concert takes place in the old corn exchange, with the town's own choir. " * 3


@pytest.fixture
def hour(routines, clock):
    clock.now = clock.now.astimezone(UTC)  # so that every step is a real hour

    def passed():
        clock.advance(hours=1)
        return routines.tick()

    return passed


@pytest.mark.parametrize("days", [1, pytest.param(30, marks=pytest.mark.soak)])
def test_an_unchanged_page_costs_one_request(routines, provider, site, hour, days):
    url = site.serve("/", article("Concert", ABOUT, "Tickets are not on sale yet."))
    routines.add("every hour", f"watch {url} and tell me when tickets go on sale", url)
    reports = [text for _ in range(24 * days) for text in hour()]

    assert (reports, len(provider.requests)) == (["Noted."], 1)
    assert len(site.visits) == 24 * days + 1


def test_a_clock_or_an_advert_is_no_change_but_the_news_is(routines, provider, site, hour):
    visits, news = count(10), ["Tickets go on sale at 10:00."]
    adverts = ["Try our new mattress for a hundred nights.", "Cheap flights south, every day."]

    def page(_visit):
        n = next(visits)
        clock = f"Last updated on Monday 2 March at {len(site.visits) // 2 + 9}:00."
        return Response(article("Concert", ABOUT, f"{news[0]} Visitor {n}", clock, adverts[n % 2]))

    site.pages["/"] = page
    routines.add("every hour", "tell me when tickets go on sale", site.url)
    assert [hour(), hour()] == [["Noted."], []]

    news[0] = "Tickets go on sale at 11:00."
    provider.say("The sale has moved to 11.")
    assert hour() == ["The sale has moved to 11."]
    assert "-Tickets go on sale at 10:00." in provider.requests[-1].last
    assert len(provider.requests) == 2


@pytest.mark.parametrize(("listed", "is_news"), [(1, False), (6, True)])
def test_what_is_marked_as_an_advert_is_ignored_unless_it_is_the_content(
    routines, site, hour, listed, is_news
):
    reports = []
    routines.add("every hour", "tell me what is new", site.url)
    for thing in ("sofa", "bicycle"):
        offers = (
            f'<div class="advert"><p>A {thing} for {n}0 euros</p></div>' for n in range(listed)
        )
        site.serve("/", f"<body><h1>Concert</h1><p>{ABOUT}</p>{''.join(offers)}</body>")
        reports.append(bool(hour()))
    assert reports == [True, is_news]


def test_news_in_a_box_beside_the_article_is_a_change_and_a_counter_is_not(
    routines, provider, site, hour
):
    routines.add("every hour", "tell me when tickets go on sale", site.url)
    for views, box in ((980, "Coming soon"), (1204, "Coming soon"), (1251, "Buy now")):
        main = f"<article><p>{ABOUT}</p><p>{views:,} views</p></article><aside>{box}</aside>"
        site.serve("/", f"<body><nav>Menu {views}</nav><main>{main}</main></body>")
        hour()
    assert len(provider.requests) == 2
    assert "+Buy now" in provider.requests[-1].last


def test_a_change_is_not_lost_when_the_model_fails(routines, provider, site, hour):
    url = site.serve("/", "Tickets are on sale.", content_type="text/plain")
    routines.add("every hour", "tell me when tickets go on sale", url)
    provider.fail(402)
    assert [hour(), hour(), hour()] == [[], ["Noted."], []]


def test_a_page_that_is_gone_is_a_failure_and_costs_nothing(routines, provider, site, hour):
    routines.add("every hour", "tell me when tickets go on sale", f"{site.url}/gone")
    assert hour() == []
    assert "no page at that address" in routines.told()[0]
    assert provider.requests == []
