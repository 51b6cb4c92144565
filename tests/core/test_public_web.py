"""Other addresses are only ever judged here. Every connection goes to a loopback server that the test started."""

import gzip
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import IPv6Address, ip_address

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from advisor_core import public_web
from advisor_core.errors import SourceDown
from advisor_core.public_web import NotPublic, PublicWeb, is_public, system_resolver
from tests.support.website import Reply, loopback_resolver, redirect, website

# news.test stands in for a public site. Every other way to the same server is private.
WEB = PublicWeb(trusted_hosts={"news.test"}, resolve=loopback_resolver)
LIMIT = 10_000


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(public_web, "CONNECT_SECONDS", 60)
    with website() as server:
        server.pages["/page"] = Reply(b"hello")
        yield server


def fetch(url, web=WEB, seconds=60):
    return web.fetch(url, LIMIT, seconds)


def resolving_to(*addresses):
    async def resolve(_):
        return addresses

    return PublicWeb(resolve=resolve)


NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1
    255.255.255.255 :: ::1 fc00::1 fe80::1 fec0::1 ff0e::1 2001:db8::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
    2002:a00:1::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_special_purpose_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    wrapped = [IPv6Address(f"{prefix}{address}") for prefix in ("::ffff:", "64:ff9b::")]
    assert {is_public(each) for each in wrapped} == {is_public(address)}


@pytest.mark.parametrize("url", ["", "news.test", "ftp://news.test/", "http://", "http://[", "http://news.test:99999"])
async def test_only_web_addresses_pass(url):
    with pytest.raises(NotPublic, match="not a web address"):
        await WEB.check(url)


async def test_a_name_passes_only_if_all_its_addresses_are_public():
    assert await resolving_to("93.184.216.34").check("https://a.test/") == [ip_address("93.184.216.34")]
    with pytest.raises(NotPublic, match="not on the public internet"):
        await resolving_to("93.184.216.34", "10.0.0.1").check("https://a.test/")
    with pytest.raises(NotPublic, match="has no address"):
        await resolving_to().check("https://a.test/")


async def test_the_system_resolver_reports_addresses_and_failures(monkeypatch):
    def getaddrinfo(host, *_, **__):
        if host != "a.test":
            raise socket.gaierror("unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    assert await system_resolver("a.test") == ["127.0.0.1"]
    with pytest.raises(NotPublic, match="has no address"):
        await PublicWeb().check("http://b.test/")


@pytest.mark.parametrize("host", ["127.0.0.1", "inside.test", "[::ffff:127.0.0.1]", "news.test@inside.test"])
async def test_a_private_server_is_not_reached_directly_or_by_a_redirect(site, host):
    site.pages["/moved"] = redirect(site.url("/page", host))
    for url in (site.url("/page", host), site.url("/moved", "news.test")):
        with pytest.raises(NotPublic):
            await fetch(url)
    assert [visit.path for visit in site.visits] == ["/moved"]


async def test_the_transport_guards_a_client_that_follows_redirects_itself(site):
    site.pages["/moved"] = redirect(site.url("/page", "inside.test"))
    async with httpx.AsyncClient(transport=WEB.transport(), follow_redirects=True, timeout=60) as client:
        with pytest.raises(NotPublic):
            await client.post(site.url("/moved", "news.test"), content=b"update")
    assert [(visit.path, visit.body) for visit in site.visits] == [("/moved", b"update")]


async def test_the_connection_goes_to_the_address_that_was_checked(site):
    lookups = []

    async def resolve(host):
        lookups.append(host)
        return ["127.0.0.1"]

    page = await fetch(site.url("/page", "news.test"), PublicWeb({"news.test"}, resolve))
    assert (page.content, page.media_type, page.charset) == (b"hello", "text/html", "utf-8")
    assert lookups == ["news.test"]
    assert site.visits[0].headers["Host"] == f"news.test:{site.server_port}"


async def test_redirects_are_followed_without_reading_their_bodies_and_not_for_ever(site):
    site.pages["/moved"] = Reply(status=301, headers={"Location": "/page"}, hangs=True)
    site.pages["/loop"] = redirect("/loop")
    assert (await fetch(site.url("/moved", "news.test"))).content == b"hello"
    with pytest.raises(SourceDown, match="too many"):
        await fetch(site.url("/loop", "news.test"))


GZIP = {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(b"x" * (LIMIT + 1), hangs=True), "too large"),
        (Reply(gzip.compress(b"x" * LIMIT * 100), headers=GZIP), "too large"),
        (Reply(b"not gzip", headers=GZIP), "could not be read"),
        (Reply(status=403), "status 403"),
        (redirect("http://news.test:port/"), "could not be read"),
    ],
)
async def test_a_bad_reply_is_named(site, reply, cause):
    site.pages["/bad"] = reply
    with pytest.raises(SourceDown, match=cause):
        await fetch(site.url("/bad", "news.test"))


async def test_a_compressed_page_is_unpacked(site):
    site.pages["/packed"] = Reply(gzip.compress(b"x" * LIMIT), headers=GZIP)
    assert (await fetch(site.url("/packed", "news.test"))).content == b"x" * LIMIT


async def test_a_page_that_never_ends_is_given_up(site):
    site.pages["/slow"] = Reply(b"x", hangs=True)
    with pytest.raises(SourceDown, match="in time"):
        await fetch(site.url("/slow", "news.test"), seconds=0.2)


def write_certificate(path, host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)


async def test_a_certificate_is_verified_against_the_name_and_not_the_address(tmp_path, monkeypatch):
    write_certificate(pem := tmp_path / "site.pem", "news.test")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    monkeypatch.setattr(public_web, "certificates", lambda: ssl.create_default_context(cafile=pem))
    web = PublicWeb({"news.test", "other.test"}, loopback_resolver)
    with website(tls) as site:
        site.pages["/page"] = Reply(b"hello")
        async with httpx.AsyncClient(transport=web.transport(), timeout=60) as client:
            assert (await client.get(site.url("/page", "news.test", "https"))).text == "hello"
            with pytest.raises(httpx.ConnectError, match="mismatch"):
                await client.get(site.url("/page", "other.test", "https"))
