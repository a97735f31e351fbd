"""The bytes behind a URL, from servers on loopback that work, fail, stall and redirect."""

import itertools
import logging
import random
import ssl
import threading
from concurrent.futures import CancelledError

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

from filmstrip import InputError, LimitError, MissingInputError, OptionError
from filmstrip.sources import remote, web
from filmstrip.sources.given import as_source
from filmstrip.sources.remote import Fetching, RemoteSource
from filmstrip.sources.url import AllowList, ForbiddenUrlError, Url
from tests.serving import wait_for
from tests.web import S3_KEY, S3_SECRET, WebServer, confine_stores, rclone, sign_in_to_s3

DATA = random.Random(0).randbytes(1_500_000)
ODD_KEY = "a b+c%20é#1.bin"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    (root / "media").mkdir()
    for name, data in {"a.bin": DATA, ODD_KEY: b"odd", "empty.bin": b""}.items():
        (root / "media" / name).write_bytes(data)
    return root


@pytest.fixture
def server(folder, monkeypatch):
    monkeypatch.setattr(remote, "_FIRST_WAIT_S", 0.001)
    with WebServer(folder) as running:
        confine_stores(monkeypatch, running.url)
        yield running


def fetch(url, **fetching):
    with RemoteSource(Url.parse(url), Fetching(**fetching)) as source:
        return source.read_bytes()


def test_any_reads_and_plans_give_the_files_bytes_and_fetch_each_once(server):
    spans = st.builds(
        lambda start, count: range(start, start + count),
        st.integers(0, len(DATA) + 10),
        st.integers(0, 400_000),
    )

    @settings(max_examples=20)
    @given(st.lists(st.tuples(st.booleans(), spans), max_size=8))
    def check(steps):
        fetched = []
        url = Url.parse(f"{server.url}/media/a.bin")
        with RemoteSource(url, Fetching(on_fetched=fetched.append)) as source:
            file = source.open()
            for is_plan, span in steps:
                if is_plan:
                    source.prefetch([span])
                else:
                    file.seek(span.start)
                    assert file.read(len(span)) == DATA[span.start : span.stop]
            assert source.read_bytes() == DATA
            wait_for(lambda: sum(fetched) >= len(DATA), 5)
        assert sum(fetched) == len(DATA)

    check()


def test_planned_spans_are_merged_and_fetched_at_once(server):
    with as_source(f"{server.url}/media/a.bin") as source:
        assert source.size_bytes == len(DATA)
        server.faults += ["stall"] * 3
        source.prefetch([range(n * 10_000, n * 10_000 + 5000) for n in (91, 30, 31, 60, 90)])
        wait_for(lambda: len(server.requests) == 4, 10)
    assert {headers["Range"] for _, headers in server.requests[1:]} == {
        "bytes=300000-314999",
        "bytes=600000-604999",
        "bytes=900000-914999",
    }


@pytest.mark.parametrize("states_length", [True, False])
def test_a_server_with_no_ranges_is_read_once(server, states_length):
    server.has_ranges, server.states_length = False, states_length
    assert (fetch(f"{server.url}/media/a.bin"), len(server.requests)) == (DATA, 1)
    with pytest.raises(LimitError, match="1,000,000 bytes"):
        fetch(f"{server.url}/media/a.bin", max_bytes=10**6)


@pytest.mark.parametrize("has_ranges", [True, False])
def test_passing_faults_are_retried(server, has_ranges):
    server.has_ranges = has_ranges
    server.faults += [503, "drop", 429, "drop"]
    assert fetch(f"{server.url}/media/a.bin") == DATA


def test_a_denied_part_is_not_taken_for_a_dropped_connection(server):
    server.faults += ["", 403, 403]
    with pytest.raises(InputError, match="denied"):
        fetch(f"{server.url}/media/a.bin")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (403, "access is denied"),
        (404, "no such object"),
        (503, "status 503, 5 times"),
        ("drop", "dropped, 5 times"),
        ("change", "changed while"),
        ("stall", "stalled for 1 s"),
        ("trickle", "stalled for 1 s"),
        ("to ftp://127.0.0.1/a", "unusable"),
    ],
)
def test_a_lasting_fault_is_named_and_the_signature_is_not(
    server, fault, cause, monkeypatch, caplog
):
    if "stalled" in cause:
        monkeypatch.setenv("FILMSTRIP_URL_STALL_SECONDS", "1")
    caplog.set_level(logging.DEBUG)
    url = f"{server.url}/media/a.bin"
    with pytest.raises(InputError, match=f"^{url}: .*{cause}") as caught:
        fetch(f"{url.replace('//', '//me:sesame@')}?sig=sesame&fault={fault}")
    assert isinstance(caught.value, MissingInputError) == (fault == 404)
    assert "sesame" not in f"{caught.value} {caplog.text}"
    assert caught.value.__cause__ is None
    wait_for(lambda: not any("fetch" in thread.name for thread in threading.enumerate()), 10)


def test_cancelling_ends_the_wait_for_a_stalled_server(server):
    cancel = threading.Event()
    threading.Thread(target=lambda: wait_for(lambda: server.sent_spans) and cancel.set()).start()
    with (
        as_source(f"{server.url}/media/a.bin?fault=stall", cancel=cancel) as source,
        pytest.raises(CancelledError),
    ):
        source.read_bytes()


def test_a_certificate_must_be_trusted(folder, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with WebServer(folder, tls=tls) as secure, authority.cert_pem.tempfile() as pem:
        with pytest.raises(InputError, match="certificate is not trusted"):
            fetch(f"{secure.url}/media/a.bin")
        monkeypatch.setenv("SSL_CERT_FILE", pem)
        web._tls.cache_clear()
        assert fetch(f"{secure.url}/media/a.bin") == DATA
        secure.faults.append(f"to {secure.url.replace('https', 'http')}/media/a.bin")
        with pytest.raises(InputError, match="less secure"):
            fetch(f"{secure.url}/media/a.bin")
    web._tls.cache_clear()


def test_a_redirect_takes_no_password_along_and_stays_in_the_allow_list(server, folder):
    url = f"{server.url.replace('//', '//me:sesame@')}/media/moved"
    with WebServer(folder) as other:
        server.faults += [f"to {other.url}/media/a.bin"] * 2
        with pytest.raises(ForbiddenUrlError, match="redirected outside"):
            fetch(url, allowed=AllowList([f"{server.url}/media"]))
        assert not other.requests
        server.faults.appendleft("to /media/again")
        assert fetch(url) == DATA
    assert "Authorization" in server.requests[0][1]
    assert not any("Authorization" in headers for _, headers in other.requests)


def test_the_allow_list_takes_whole_hosts_and_folders():
    """These URLs are only compared, never fetched."""
    allowed = AllowList(["https://cdn.example/media", "s3://bucket/in/"])
    inside = ("https://CDN.example:443/media/a..b.mp4?x=/../", "s3://bucket/in/a/b.mp4")
    assert all(allowed.allows(Url.parse(url)) for url in inside)
    hosts = ("cdn.example.test", "cdn.example@other.example", "cdn.example:8443", "xcdn.example")
    steps = ("..", "%2e%2E", "%252e%252e", "a%2f..%2f..", "a%5c..%5c..", "..;")
    for url in itertools.chain(
        (f"https://{host}/media/a.mp4" for host in (*hosts, "other.example\\@cdn.example")),
        (f"https://cdn.example/media/{step}/a.mp4" for step in steps),
        ("http://cdn.example/media/a.mp4", "https://cdn.example/media-old/a.mp4"),
        (
            "s3://bucket/in/../a.mp4",
            "s3://bucket2/in/a.mp4",
            "gs://bucket/in/a",
            "s3://bucket/inner",
        ),
    ):
        assert not allowed.allows(Url.parse(url)), url


@pytest.mark.parametrize(
    "url",
    ["s3://key:sesame@media/a", "az://media/a?sv=1&sig=sesame", "ftp://sesame", "http://:sesame"],
)
def test_an_unusable_url_is_refused_without_being_quoted(url):
    with pytest.raises(OptionError) as caught:
        Url.parse(url)
    assert "sesame" not in str(caught.value)


def test_real_web_and_s3_servers(folder, tmp_path, monkeypatch):
    with rclone("http", folder, tmp_path / "web.log") as address:
        assert fetch(f"{address}/media/a.bin") == DATA
        with pytest.raises(InputError, match="is empty"):
            fetch(f"{address}/media/empty.bin")
    with rclone("s3", folder, tmp_path / "s3.log") as address:
        sign_in_to_s3(monkeypatch, address)
        assert (fetch("s3://media/a.bin"), fetch(f"s3://media/{ODD_KEY}")) == (DATA, b"odd")
        with pytest.raises(MissingInputError):
            fetch("s3://media/absent.bin")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        with pytest.raises(InputError, match="access is denied"):
            fetch("s3://media/a.bin")
        confine_stores(monkeypatch, address)
        profile = f"[work]\naws_access_key_id = {S3_KEY}\naws_secret_access_key = {S3_SECRET}\n"
        (tmp_path / "credentials").write_text(profile)
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
        monkeypatch.setenv("AWS_PROFILE", "work")
        assert fetch("s3://media/a.bin") == DATA
