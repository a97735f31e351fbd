"""Signing in to each kind of store, and reading, listing and writing there. All are on loopback."""

import base64
import json
import os
import shutil
import subprocess
import sys

import pytest
import trustme

from filmstrip import InputError, MissingInputError, OutputError
from filmstrip.sources import remote, stores
from filmstrip.sources.url import AllowList, ForbiddenUrlError, Url
from tests.sources.test_fetching import DATA, ODD_KEY, fetch
from tests.web import WebServer, confine_stores, listening, rclone

AZURE_KEY = base64.b64encode(b"sesame").decode()
WAYS_IN = {
    "s3, public": {},
    "gs, public": {},
    "az, public": {},
    "s3, keys": {"AWS_ACCESS_KEY_ID": "sesame", "AWS_SECRET_ACCESS_KEY": "secret"},
    "gs, token": {"GOOGLE_BEARER_TOKEN": "sesame"},
    "az, token": {"AZURE_STORAGE_TOKEN": "sesame"},
    "az, signature": {"AZURE_STORAGE_SAS_TOKEN": "?sv=1&sig=sesame"},
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "media").mkdir()
    (tmp_path / "media" / "a.bin").write_bytes(DATA)
    monkeypatch.setattr(remote, "_FIRST_WAIT_S", 0.001)
    with WebServer(tmp_path) as running:
        confine_stores(monkeypatch, running.url)
        yield running


@pytest.fixture(params=WAYS_IN)
def way_in(request, server, monkeypatch):
    """The URL of the server's file, and whether there are credentials."""
    for variable, value in WAYS_IN[request.param].items():
        monkeypatch.setenv(variable, value)
    return f"{request.param[:2]}://media/a.bin", bool(WAYS_IN[request.param])


def has_secret(request):
    return "sesame" in "{} {}".format(*request)


def test_a_store_gets_its_credentials_and_errors_do_not(server, way_in):
    url, is_signed = way_in
    server.faults += [503, "drop"]
    assert fetch(url) == DATA
    assert {path.partition("?")[0] for path, _ in server.requests} == {"/media/a.bin"}
    assert set(map(has_secret, server.requests)) == {is_signed}
    advice = "check the credentials" if is_signed else "no credentials were found"
    for fault, cause in ((403, advice), (404, "no such"), ("change", "changed")):
        server.faults.append(fault)
        with pytest.raises(InputError, match=cause) as caught:
            fetch(url)
        assert "sesame" not in str(caught.value)


def test_a_stores_redirect_stays_in_the_allow_list_and_takes_no_credentials(server, way_in):
    url, _ = way_in
    with WebServer(server.folder) as other:
        for elsewhere in (f"{other.url}/media/a.bin", "/private/a.bin"):
            server.faults.append(f"to {elsewhere}")
            with pytest.raises(ForbiddenUrlError, match="redirected outside"):
                fetch(url, allowed=AllowList([url]))
        assert (len(server.requests), other.requests) == (2, [])
        server.faults.append(f"to {other.url}/media/a.bin")
        assert fetch(url, allowed=AllowList([url, other.url])) == DATA
    assert other.requests and not any(map(has_secret, other.requests))


@pytest.mark.parametrize("place", ["gs://media/../other/a", "az://media//a", "gs://../media/a.bin"])
def test_a_key_cannot_step_out_of_its_bucket(server, place):
    with pytest.raises(InputError, match="not a usable key"):
        fetch(place)
    assert not server.requests


def test_a_google_service_account_signs_in_once(server, monkeypatch):
    key = {
        "type": "service_account",
        "client_email": "reader@example.com",
        "private_key": trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode(),
        "token_uri": f"{server.url}/token",
    }
    (server.folder / "key.json").write_text(json.dumps(key))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(server.folder / "key.json"))
    with pytest.raises(InputError, match="credentials for gs:// do not work"):
        fetch("gs://media/a.bin")
    server.answers["/token"] = {"access_token": "sesame", "expires_in": 3600}
    server.requests.clear()
    assert fetch("gs://media/a.bin") == fetch("gs://media/a.bin") == DATA
    assert [path for path, _ in server.requests].count("/token") == 1
    assert all(map(has_secret, server.requests[1:]))


def test_a_machines_own_identity_is_used_on_request(server, monkeypatch):
    token = {"access_token": "sesame", "expires_in": 3600, "expires_on": 2**32, "resource": ""}
    server.answers = {"/metadata": token, "/computeMetadata/": token | {"email": "default"}}
    monkeypatch.setenv("FILMSTRIP_MACHINE_IDENTITY", "1")
    # In a process of its own, since google-auth takes the metadata address when it is imported.
    code = (
        "from filmstrip.sources.given import as_source\n"
        "for scheme in 'gs', 'az': as_source(f'{scheme}://media/a.bin').read_bytes()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)
    assert {has_secret(one) for one in server.requests if one[0] == "/media/a.bin"} == {True}


@pytest.fixture
def google_store(tmp_path, monkeypatch):
    """Google's XML API, which obstore speaks, is that of S3."""
    (tmp_path / "store" / "media").mkdir(parents=True)
    with rclone("s3", tmp_path / "store", tmp_path / "log", has_keys=False) as address:
        confine_stores(monkeypatch, address)
        monkeypatch.setenv("GOOGLE_BEARER_TOKEN", "sesame")
        yield Url.parse("gs://media")


@pytest.fixture
def azure_store(tmp_path, monkeypatch):
    """Microsoft's emulator, which checks signatures."""
    if not (shutil.which("azurite-blob") and shutil.which("rclone")):
        pytest.skip("needs the azurite-blob and rclone programs")
    command = [shutil.which("azurite-blob"), "--blobHost", "127.0.0.1", "--blobPort", "0"]
    command += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"]
    environment = os.environ | {"AZURITE_ACCOUNTS": f"account:{AZURE_KEY}"}
    with listening(command, tmp_path / "log", environment) as address:
        confine_stores(monkeypatch, address)
        endpoint = f"{address}/account"
        container = f":azureblob,account=account,key={AZURE_KEY},endpoint='{endpoint}':media"
        subprocess.run(["rclone", "mkdir", container, "--config", os.devnull], check=True)
        connection = f"AccountName=account;AccountKey={AZURE_KEY};BlobEndpoint={endpoint}"
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection)
        yield Url.parse("az://media")


@pytest.mark.parametrize("store", ["google_store", "azure_store"])
def test_objects_are_written_listed_read_and_removed(store, request, monkeypatch):
    bucket = request.getfixturevalue(store)
    objects = {bucket / "in" / "day 1" / ODD_KEY: b"odd", bucket / "in" / "a.bin": DATA}
    for url, data in (objects | {bucket / "inner" / "a.bin": b"other"}).items():
        assert not stores.has_object(url)
        stores.write_object(url, data)
        assert stores.has_object(url) and stores.read_object(url) == fetch(str(url)) == data
    listed = {url: size_bytes for url, size_bytes, _ in stores.list_objects(bucket / "in")}
    assert listed == {url: len(data) for url, data in objects.items()}
    stores.remove_object(url)
    assert stores.read_object(url) is None
    with pytest.raises(MissingInputError):
        fetch(str(url))
    if bucket.scheme == "az":
        wrong = os.environ["AZURE_STORAGE_CONNECTION_STRING"].replace(AZURE_KEY, "d3Jvbmc=")
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", wrong)
        with pytest.raises(InputError, match="access is denied"):
            fetch("az://media/in/a.bin")
        with pytest.raises(OutputError, match="access is denied"):
            stores.write_object(url, b"")
