"""Every test runs behind the stub network of conftest.py, which opens no outside connection."""

import gzip
import itertools
import ssl
import threading
import time
import tracemalloc
from ipaddress import ip_address

import pytest
import trustme

from dormouse.web import WebError, fetch, guard
from tests.fakes.web import FakeSite, Response

PUBLIC = "93.184.216.34"  # only ever reaches the stub connect step
LOCAL = ["127.0.0.1"]


@pytest.fixture
def public(network, site):
    """The loopback site, under a name that resolves to a public address."""
    network.names["news.example"] = [PUBLIC]
    network.routed.add(PUBLIC)
    return f"http://news.example:{site.port}"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1"),
        *("169.254.169.254", "100.100.100.200", "192.0.0.192", "168.63.129.16", "198.18.0.1"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fec0::1", "fd00:ec2::254"),
        *("ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1"),
        *("2002:7f00:1::", "2001::1"),
    ],
)
def test_an_address_that_is_not_on_the_public_internet_is_refused(address):
    assert not guard.is_public(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_a_public_address_passes(address):
    assert guard.is_public(ip_address(address))


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::1]", "me@127.1", "nas"])
def test_no_spelling_of_a_private_host_reaches_the_connect_step(network, site, host):
    network.names["nas"] = LOCAL
    with pytest.raises(WebError, match="DORMOUSE_LINK_HOSTS"):
        fetch.fetch(f"http://{host}:{site.port}/", [])
    assert network.attempts == []


def test_a_listed_host_is_read_and_another_name_for_it_is_not(network, site):
    network.names |= {"nas": LOCAL, "other": LOCAL}
    site.serve("/", "hello")

    assert fetch.fetch(f"http://NAS:{site.port}/", ["nas"]).data == b"hello"
    with pytest.raises(WebError, match="private"):
        fetch.fetch(f"http://other:{site.port}/", ["nas", "127.0.0.1"])


def test_the_connection_goes_to_the_address_that_was_checked(network, site, public):
    answers = itertools.chain([["10.0.0.5", PUBLIC]], itertools.repeat(LOCAL))
    network.names["news.example"] = lambda: next(answers)
    site.serve("/", "hello")

    assert fetch.fetch(public, []).data == b"hello"
    assert network.attempts == [PUBLIC]
    assert site.visits[0].headers["Host"] == f"news.example:{site.port}"


def test_a_dead_address_is_followed_by_the_next(network, site, public):
    network.names["news.example"] = ["93.184.216.35", PUBLIC]
    assert fetch.fetch(public, []).status == 404


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("{site}/private", "private network"),
        ("file:///no/such/file", "only http and https"),
        ("ftp://news.example/a", "only http and https"),
        ("http://news.example:port/", "not valid"),
        ("http://news.example:99999/", "not valid"),
        ("http://nowhere.example/", "not found"),
    ],
)
def test_each_redirect_is_checked(network, site, public, location, cause):
    site.redirect("/", location.format(site=site.url))
    with pytest.raises(WebError, match=cause):
        fetch.fetch(public, [])
    assert network.attempts == [PUBLIC]


def test_a_redirect_loop_ends(site):
    with pytest.raises(WebError, match="redirects too often"):
        fetch.fetch(site.redirect("/", "/"), LOCAL)
    assert len(site.visits) == fetch.MOST_REDIRECTS + 1


def test_no_cookie_password_or_proxy_is_used(site, engine, monkeypatch):
    monkeypatch.setenv("http_proxy", engine.url)
    monkeypatch.setenv("no_proxy", "")
    site.redirect("/", "/next", **{"Set-Cookie": "id=1"})
    fetch.fetch(f"http://me:hunter2@127.0.0.1:{site.port}/", LOCAL)

    assert [visit.path for visit in site.visits] == ["/", "/next"]
    assert not {"Cookie", "Authorization", "Referer"} & {h for v in site.visits for h in v.headers}
    assert engine.visits == []


def test_a_certificate_is_checked_against_the_name(network, monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("good.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    network.names |= {"good.example": LOCAL, "bad.example": LOCAL}
    site = FakeSite(tls)
    site.serve("/", "hello")
    site.redirect("/away", f"https://bad.example:{site.port}/")

    assert fetch.fetch(f"https://good.example:{site.port}/", network.names).data == b"hello"
    with pytest.raises(WebError, match="certificate"):
        fetch.fetch(f"https://good.example:{site.port}/away", network.names)
    site.close()


def test_an_endless_body_is_cut_off(site):
    with pytest.raises(WebError, match="over 20 MB"):
        fetch.fetch(site.serve("/", itertools.repeat(b"x" * 2**20)), LOCAL)


def test_a_small_body_that_unpacks_to_a_huge_one_is_not_unpacked(site):
    bomb = gzip.compress(gzip.compress(bytes(2**22)) * 500)
    url = site.serve("/", bomb, headers={"Content-Encoding": "gzip, gzip"})
    tracemalloc.start()
    with pytest.raises(WebError, match="over 20 MB"):
        fetch.fetch(url, LOCAL)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 3 * fetch.MOST_BYTES


@pytest.mark.slow
def test_a_page_that_trickles_is_given_up_and_its_connection_closed(site, monkeypatch):
    monkeypatch.setattr(fetch, "SECONDS", 1)
    hung_up = threading.Event()

    def trickle():
        try:
            while True:
                time.sleep(0.02)
                yield b"x"
        finally:
            hung_up.set()

    site.pages["/"] = lambda visit: Response(trickle())
    with pytest.raises(WebError, match="too long"):
        fetch.fetch(site.url, LOCAL)
    assert hung_up.wait(30)


def test_a_lookup_that_hangs_is_given_up(network, monkeypatch):
    monkeypatch.setattr(fetch, "SECONDS", 0.1)
    release = threading.Event()
    network.names["slow.example"] = lambda: release.wait(30) and []
    with pytest.raises(WebError, match="too long"):
        fetch.fetch("http://slow.example/", [])
    release.set()
