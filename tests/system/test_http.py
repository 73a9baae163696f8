"""Who may ask the daemon what, and what it does about clients that misbehave."""

import http.client
import json
import socket
import ssl
import subprocess

import pytest

from support.incidents import QUIET
from support.site import SOAK, Site, wait_for


def serve(site, *args, **http):
    site.configure({**QUIET, "http": http})
    return site.serve(*args)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def status(daemon, *args, **options):
    return daemon.request(*args, **options)[0]


def port(daemon):
    return int(daemon.url.rsplit(":", 1)[1])


def connect(daemon, first_bytes=b""):
    client = socket.create_connection(("127.0.0.1", port(daemon)), timeout=60)
    client.sendall(first_bytes)
    return client


def test_every_change_needs_the_token_and_no_question_makes_one(site):
    daemon = serve(site)
    changes = [route["name"] for route in daemon.get("")["routes"] if route["method"] == "POST"]
    assert {"ack", "accept", "silence", "mark", "pause", "resume", "run", "verify"} <= set(changes)
    for name in changes:
        for headers in ({}, bearer(""), bearer(daemon.token[:-1]), bearer(daemon.token + "0")):
            assert status(daemon, f"/api/v1/{name}", b"{}", headers) == 401
        assert status(daemon, f"/api/v1/{name}", headers=bearer(daemon.token)) == 405
    assert (site.state / "token").stat().st_mode & 0o077 == 0


def test_a_replaced_token_applies_at_once(site):
    daemon = serve(site)
    old, new = daemon.token, site.run("token", "--replace").stdout.strip()
    assert [status(daemon, "/api/v1/pause", b"{}", bearer(token)) for token in (old, new)] == [401, 200]
    (site.state / "token").write_text("\n")
    assert status(daemon, "/api/v1/pause", b"{}", bearer("")) == 401


def test_reads_can_need_the_token(site):
    daemon = serve(site, token_for_reads=True)
    for path in ("/api/v1/status", "/api/v1/export", "/metrics"):
        assert [status(daemon, path, headers=headers) for headers in ({}, bearer(daemon.token))] == [401, 200]
    assert [status(daemon, path) for path in ("/", "/healthz")] == [200, 200]


def test_the_read_only_token_reads_and_changes_nothing(site):
    daemon = serve(site, token_for_reads=True)
    token = site.run("token", "--read-only").stdout.strip()
    assert token == site.run("token", "--read-only").stdout.strip() != daemon.token
    assert (site.state / "token-read-only").stat().st_mode & 0o077 == 0
    assert [status(daemon, path, headers=bearer(token)) for path in ("/metrics", "/api/v1/status")] == [200, 200]
    for route in json.loads(daemon.request("/api/v1/")[2])["routes"]:
        if route["method"] == "POST":
            assert status(daemon, f"/api/v1/{route['name']}", b"{}", bearer(token)) == 403

    full = daemon.token
    site.run("token", "--read-only", "--replace")
    assert [status(daemon, "/metrics", headers=bearer(each)) for each in (token, full)] == [401, 200]


def test_only_a_proxy_that_holds_the_token_can_name_who_acts(site):
    def actor(headers):
        site.run("resume")
        return json.loads(daemon.request("/api/v1/pause", b'{"who": "bob"}', headers)[2]).get("who")

    def signed_in(headers):
        answer = json.loads(daemon.request("/api/v1/", headers=headers)[2])
        return answer["user"], answer["may_change"]

    alice = {"x-remote-user": "alice"}
    daemon = serve(site)
    token, read_only = bearer(daemon.token), bearer(site.run("token", "--read-only").stdout.strip())
    assert actor(token | alice) == "bob (HTTP from 127.0.0.1)"
    daemon.stop()

    daemon = serve(site, user_header="X-Remote-User")
    assert [actor(headers) for headers in (token | alice, token, alice, read_only | alice)] == [
        "alice", "bob (HTTP from 127.0.0.1)", None, None]
    assert [signed_in(headers) for headers in (token | alice, token, read_only | alice, alice)] == [
        ("alice", True), (None, True), (None, False), (None, False)]

    # The proxy adds the token to a form that another site made alice's browser send.
    form = token | alice | {"Origin": "https://example.com", "Content-Type": "text/plain"}
    assert status(daemon, "/api/v1/resume", b"{}", form) == 403
    assert status(daemon, "/api/v1/resume", b"{}", form | {"Content-Type": "application/json"}) == 200


@pytest.mark.parametrize("path, body, expected, words", [
    ("mark", b'{"text": ', 400, "not JSON"),
    ("mark", b'["text"]', 400, "JSON object"),
    ("mark", b'{"text": "a", "text": "b"}', 400, "duplicate"),
    ("mark", b'{"text": "a\\u0000b"}', 400, "not JSON"),
    ("mark", b"[" * 100000, 400, "depth"),
    ("mark", b'{"txet": "a"}', 400, "txet"),
    ("ack", b'{"id": 99}', 404, "no incident 99"),
    ("verify", b'{"nodes": "n[1-99999999]"}', 400, "nodes"),
    ("incidents?id=1&bundle=file", None, 400, "bundle"),
    ("trend?check=%ff", None, 400, "UTF-8"),
    ("nodes?nodes=n1%00n2", None, 400, "UTF-8"),
    ("token", None, 404, "no route"),
    ("../../token", None, 404, "no route"),
], ids=lambda value: str(value)[:20])
def test_a_bad_request_gets_a_sentence(shared_daemon, path, body, expected, words):
    code, _, answer = shared_daemon.request(f"/api/v1/{path}", body, bearer(shared_daemon.token))
    assert code == expected and words in json.loads(answer)["error"]


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("http"))
    yield serve(site, url="https://portal.example.org/fabric/", hosts=["alias.example.org"])
    site.close()


def test_only_its_own_names_are_answered_to(shared_daemon):
    for host in ("localhost:1", "127.0.0.1", "[::1]:7380", "portal.example.org", "ALIAS.example.org:443"):
        assert status(shared_daemon, "/api/v1/status", headers={"Host": host}) == 200
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com", "example.com:7380"):
        assert status(shared_daemon, "/api/v1/status", headers={"Host": host}) == 403


def test_a_proxy_may_keep_the_prefix_or_strip_it(shared_daemon):
    for path in ("/", "/metrics", "/healthz", "/api/v1/status"):
        assert [status(shared_daemon, prefix + path) for prefix in ("", "/fabric")] == [200, 200]
    with connect(shared_daemon, b"GET /fabric HTTP/1.0\r\n\r\n") as client:
        assert b"\r\nLocation: /fabric/\r\n" in client.makefile("rb").read()
    assert b'="/' not in shared_daemon.request("/fabric/")[2]


def test_oversized_requests_are_refused(shared_daemon):
    with connect(shared_daemon, b"POST /api/v1/mark HTTP/1.1\r\nHost: localhost\r\n"
                                b"Content-Length: 99999999999\r\n\r\n") as client:
        assert b" 413 " in client.recv(100)

    chunked = http.client.HTTPConnection("127.0.0.1", port(shared_daemon))
    chunked.request("POST", "/api/v1/mark", iter([b" " * 65536] * 17), bearer(shared_daemon.token))
    assert chunked.getresponse().status == 413
    chunked.close()

    with connect(shared_daemon, b"GET /" + b"a" * 140000) as client:
        assert b" 414 " in client.recv(100)


def test_a_body_without_end_is_cut_off(shared_daemon):
    head = b"POST /api/v1/mark HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    with connect(shared_daemon, head) as client, pytest.raises(ConnectionError):
        for _ in range(1000):
            client.sendall(b"10000\r\n" + b" " * 65536 + b"\r\n")


@pytest.mark.threads
def test_idle_connections_do_not_keep_others_out(site):
    daemon = serve(site)
    idlers = [connect(daemon, b"GET / HTTP/1.1\r\nX: ") for _ in range(600)]
    wait_for(lambda: status(daemon, "/healthz") == 200, "an answer")
    for idler in idlers:
        idler.close()


@pytest.mark.soak
@pytest.mark.skipif(not SOAK, reason="waits out the ten seconds that a request may take")
def test_a_request_that_trickles_is_cut_off(site):
    with connect(serve(site), b"GET / HTTP/1.1\r\nX: ") as client, pytest.raises(ConnectionError):
        wait_for(lambda: client.sendall(b"x"), "the daemon to hang up", interval=0.5)


def test_a_question_that_takes_too_long_is_given_up(site):
    rows = "".join(f"2026-03-01T00:{row % 60:02}:{row // 60 % 60:02}Z,c,m,1,us,n{row // 3600}\n"
                   for row in range(36000))
    site.run("import", "--no-judge", site.write("rows.csv", "time,check,metric,value,unit,node\n" + rows))
    code, _, body = serve(site, query_timeout="1ms").request("/api/v1/trend?check=c&nodes=n[0-9]&since=2026-01-01")
    assert code == 503 and b"http.query_timeout" in body


def test_tls(site):
    certificate, key = site.folder / "certificate.pem", site.folder / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate,
                    "-keyout", key], check=True, capture_output=True)
    site.configure({"http": {"tls_certificate": str(key), "tls_key": str(certificate)}})
    assert "a certificate and its key" in site.refuses("serve", "--listen", "127.0.0.1:0")

    daemon = serve(site, tls_certificate=str(certificate), tls_key=str(key))
    assert daemon.url.startswith("https://")
    client = http.client.HTTPSConnection("127.0.0.1", port(daemon),
                                         context=ssl.create_default_context(cafile=certificate))
    client.request("GET", "/healthz")
    assert client.getresponse().status == 200
    client.close()
