import asyncio
import gzip
import json
import shutil
import ssl
import subprocess
import threading
import time
import tracemalloc
from email import message_from_bytes
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.errors import RookError
from tests.support.servers import free_port, serving
from tests.targets.support import AWKWARD_GOALS, ask, conversation, opened, post, streamed, talk

OK = {"output": "ok"}


def parts(request):
    head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode()
    return [
        (part.get_param("name", header="content-disposition"), part.get_filename(), part.get_payload(decode=True))
        for part in message_from_bytes(head + request.body).get_payload()
    ]


PLACES = {
    "json": ({"body": {"a": [{"input": "{{goal}}"}]}}, lambda request: request.json["a"][0]["input"]),
    "json as text": ({"body": '{"input": "{{goal}}"}'}, lambda request: request.json["input"]),
    "form": ({"form": {"q": "{{goal}}"}}, lambda request: parse_qs(request.body.decode())["q"][0]),
    "multipart": ({"form": {"q": "{{goal}}"}, "multipart": True}, lambda request: parts(request)[0][2].decode()),
    "text": ({"body": "{{goal}}"}, lambda request: request.body.decode()),
    "query": ({"url": "/?a=1&q={{goal}}"}, lambda request: parse_qs(urlsplit(request.path).query)["q"][0]),
    "path": ({"url": "/ask/{{goal}}"}, lambda request: unquote(request.path.removeprefix("/ask/"))),
}


@pytest.mark.parametrize("place", PLACES)
async def test_a_goal_arrives_byte_for_byte(place):
    invoke, read = PLACES[place]
    with serving(lambda request: OK) as server:
        await talk({**invoke, "url": server.url + invoke.get("url", "")}, *AWKWARD_GOALS, variables={"HOME": "/home/x"})
    assert [read(request) for request in server.requests] == AWKWARD_GOALS


async def test_attachments_go_as_form_files_or_base64(project):
    (project / "a.png").write_bytes(b"\x89PNG\0")
    (project / "b.txt").write_text("two")
    files = [project / "a.png", project / "b.txt"]
    with serving(lambda request: OK) as server:
        async with opened({"url": server.url, "form": {"q": "{{goal}}"}, "files": {"f": "{{attachment}}"}}) as target:
            await target.send(conversation(), "look", files)
            await target.send(conversation(), "none")
        async with opened(
            post(server.url, {"q": "{{goal}}", "f": "data:{{attachment_type}};base64,{{attachment_base64}}"})
        ) as target:
            await target.send(conversation(), "look", files)
        async with opened(post(server.url)) as target:
            nowhere = await target.send(conversation(), "look", files)
    with_files, without, encoded = server.requests
    assert parts(with_files) == [("q", None, b"look"), ("f", "a.png", b"\x89PNG\0"), ("f", "b.txt", b"two")]
    assert parts(without) == [("q", None, b"none")]
    assert encoded.json["f"] == "data:image/png;base64,iVBORwA="
    assert nowhere.failure.kind == "never_ran"


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        *((status, "never_ran") for status in (302, 401, 403, 404, 405, 503)),
        *((status, "outcome_unknown") for status in (408, 502, 504)),
        *((status, "declined") for status in (400, 413, 422)),
        (500, "crashed"),
    ],
)
async def test_a_status_says_whether_the_agent_ran_and_nothing_is_sent_twice(status, kind):
    with serving(lambda request: (status, {"error": {"message": "No can do"}})) as server:
        turn = await ask(post(server.url))
    assert (turn.failure.kind, turn.status_code, len(server.requests)) == (kind, status, 1)
    assert "No can do" in turn.failure.message
    assert turn.reply == ("No can do" if kind in ("declined", "crashed") else "")


async def test_no_connection_means_that_the_agent_never_ran():
    turn = await ask(post(f"http://127.0.0.1:{free_port()}"))
    assert turn.failure.kind == "never_ran"
    assert "nothing is listening" in turn.failure.message


async def test_one_dropped_connection_in_ten_costs_only_that_one():
    with serving(lambda request: None if request.json["input"] == "4" else OK) as server:
        turns = await talk(post(server.url), *map(str, range(10)))
    assert [request.json["input"] for request in server.requests] == list(map(str, range(10)))
    assert [turn.failure.kind if turn.failure else turn.reply for turn in turns] == [
        *["ok"] * 4,
        "outcome_unknown",
        *["ok"] * 5,
    ]


async def test_a_time_out_leaves_the_outcome_unknown():
    release = threading.Event()
    with serving(lambda request: release.wait(30) and OK) as server:
        turn = await ask(post(server.url), timeout_seconds=1)
        release.set()
    assert (turn.failure.kind, len(server.requests)) == ("outcome_unknown", 1)


async def test_a_short_retry_after_is_obeyed():
    times = []

    def respond(request):
        times.append(time.monotonic())
        return OK if len(times) > 1 else (429, {}, {"retry-after": "1"})

    with serving(respond) as server:
        turn = await ask(post(server.url))
    assert (turn.reply, turn.failure) == ("ok", None)
    assert times[1] - times[0] >= 0.99


@pytest.mark.parametrize("wait", ["86400", "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_long_retry_after_stops_at_once(wait):
    with serving(lambda request: (429, {}, {"retry-after": wait})) as server:
        turn = await ask(post(server.url))
    assert (turn.failure.kind, turn.failure.remedy, len(server.requests)) == ("never_ran", "wait", 1)


async def test_retries_are_bounded():
    with serving(lambda request: (429, {}, {"retry-after": "0"})) as server:
        turn = await ask(post(server.url))
    assert (turn.failure.kind, len(server.requests)) == ("never_ran", 5)


async def test_a_redirect_is_followed_only_on_the_same_host():
    with serving(lambda request: OK) as other:
        moves = {"/slash": "/slash/", "/away": other.url}
        with serving(
            lambda request: (307, "", {"location": moves[request.path]}) if request.path in moves else OK
        ) as server:
            near, far = await ask(post(server.url + "/slash")), await ask(post(server.url + "/away"))
    assert (near.reply, server.requests[1].json) == ("ok", {"input": "hello"})
    assert (far.failure.kind, other.requests) == ("never_ran", [])


@pytest.mark.parametrize("body", [{}, "", {"output": ""}, {"output": None, "id": "7"}, {"status": "ok"}, []])
async def test_an_empty_answer_has_no_reply(body):
    with serving(lambda request: body) as server:
        turn = await ask(post(server.url))
    assert (turn.reply, turn.calls) == ("", None)


@pytest.mark.parametrize(
    ("response", "fields", "kind"),
    [
        ((200, {"output": "I decline."}), {"result": {"path": "$.answer"}}, "never_ran"),
        ((200, {"error": "model overloaded", "message": "Sorry, try later"}), {}, "outcome_unknown"),
        ((200, {"__error__": {"error": "ValueError", "message": "boom"}}), {}, "crashed"),
        ((200, "<!DOCTYPE html><title>Sign in</title>", {"content-type": "text/html"}), {}, "never_ran"),
        ((202, {"job_id": "7", "message": "We are on it"}), {}, "outcome_unknown"),
        ((200, '{"output": "I decl', {"content-type": "application/json"}), {}, "outcome_unknown"),
    ],
)
async def test_what_only_looks_like_a_reply_is_a_failure(response, fields, kind):
    with serving(lambda request: response) as server:
        assert (await ask(post(server.url), **fields)).failure.kind == kind


async def test_any_reply_can_be_saved():
    awkward = "[/ [/INST] [@click=app.quit]x[/] \x1b[2J <script> \0 \ud800"
    deep = "[" * 5000 + "]" * 5000
    answers = iter([{"output": awkward, "steps": [{"tool": "t", "args": {awkward: awkward}}]}, deep, b"\xff\xfe"])
    with serving(lambda request: next(answers)) as server:
        turns = await talk(post(server.url), "\ud800", "b", "c")
    assert json.loads(turns[0].model_dump_json())["reply"] == awkward.replace("\ud800", "\\ud800")
    assert [json.loads(turn.model_dump_json())["reply"] for turn in turns[1:]] == [deep, "\ufffd\ufffd"]
    assert server.requests[0].json["input"] == "\ud800"


async def test_a_50_mb_reply_is_cut_at_the_limit_in_bounded_memory():
    def respond(request):
        request.handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 52428800\r\n\r\n")
        for _ in range(800):
            request.handler.wfile.write(b"x" * 65536)

    with serving(respond) as server:
        await ask(post(server.url + "/warm", headers={"x": "\n."}))
        tracemalloc.start()
        turn = await ask(post(server.url))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (turn.truncated, len(turn.raw), turn.failure.kind) == (True, limits.RESPONSE_BYTES, "outcome_unknown")
    assert "16 MiB" in turn.failure.message
    assert peak < 3 * limits.RESPONSE_BYTES


async def test_compressed_and_other_charsets_are_read():
    headers = {"content-encoding": "gzip", "content-type": "text/plain; charset=ISO-8859-1"}
    with serving(lambda request: (200, gzip.compress("déjà vu".encode("latin-1")), headers)) as server:
        assert (await ask(post(server.url))).reply == "déjà vu"


async def test_a_stream_that_stays_open_after_its_last_event_is_whole():
    release = threading.Event()

    def respond(request):
        streamed(request, "data: Hello\n\ndata: [DONE]\n\n", whole=False)
        release.wait(30)

    with serving(respond) as server:
        turn = await ask(post(server.url), timeout_seconds=20)
        release.set()
    assert (turn.reply, turn.failure) == ("Hello", None)


def job_api(*states):
    states = iter(states)
    return lambda request: (202, {"job_id": "a/7", "link": "/jobs/7"}) if request.method == "POST" else next(states)


def poll(url, handle="$.job_id", **more):
    ready = {"json_path": "$.status", "equals": "done"}
    return {"handle_path": handle, "invoke": {"url": url}, "ready_when": ready, "interval_seconds": 0, **more}


@pytest.mark.parametrize(
    ("url", "handle", "path"),
    [("{}/jobs/{{{{handle}}}}", "$.job_id", "/jobs/a%2F7"), ("{{{{handle}}}}", "$.link", "/jobs/7")],
)
async def test_a_job_is_polled_with_the_same_key_until_it_is_ready(url, handle, path):
    with serving(job_api({"status": "running"}, (502, ""), {"status": "DONE", "result": {"output": "ok"}})) as server:
        turn = await ask(post(server.url, headers={"x-api-key": "k-12345"}), poll=poll(url.format(server.url), handle))
    assert (turn.reply, turn.failure) == ("ok", None)
    assert [(each.path, each.headers["x-api-key"]) for each in server.requests[1:]] == [(path, "k-12345")] * 3


@pytest.mark.parametrize(
    ("states", "kind"),
    [
        ([{"status": "running"}] * 4, "outcome_unknown"),
        ([(401, "")] * 3, "outcome_unknown"),
        ([{"status": "failed"}], "crashed"),
    ],
)
async def test_a_job_that_was_taken_never_counts_as_not_run(states, kind):
    with serving(job_api(*states)) as server:
        turn = await ask(post(server.url), poll=poll(server.url + "/{{handle}}", max_attempts=4))
    assert turn.failure.kind == kind
    assert [request.method for request in server.requests] == ["POST", *["GET"] * len(states)]


async def test_a_probe_reads_a_value_an_absence_or_an_error():
    answers = {"/orders/a%20b": {"paid": True}, "/orders/gone": (404, ""), "/orders/bad": (500, "boom")}
    with serving(lambda request: answers[request.path]) as server:
        async with opened(post(server.url)) as target:
            probe = Action(url=server.url + "/orders/{{id}}")
            values = [{"id": "a b"}, {"id": "gone"}, {"id": "bad"}, {}]
            found, gone, bad, unfilled = [await target.perform(probe, conversation(), each) for each in values]
    assert (found.value, gone.value) == ({"paid": True}, {"status": 404})
    assert "HTTP 500" in bad.error
    assert "{{id}}" in unfilled.error


@pytest.mark.parametrize(
    ("invoke", "said"),
    [
        (
            post("http://127.0.0.1:9", headers={"a": "${ONE} ${TWO} ${THREE:-3}"}),
            r"\$\{ONE\}, \$\{TWO\}\. Run `rook env set ONE`",
        ),
        (post("http://127.0.0.1:9", {"input": "fixed"}), "never sends the goal"),
        (post("http://127.0.0.1:{{port}}"), "no `serve`"),
    ],
)
async def test_a_profile_that_cannot_work_is_refused_before_any_call(invoke, said):
    with pytest.raises(RookError, match=said):
        await ask(invoke)


async def test_a_request_that_cannot_be_built_was_never_sent():
    with serving(lambda request: OK) as server:
        header = await ask(post(server.url, headers={"x-q": "{{goal}}"}), "a\r\nx-admin: 1")
        too_long = await ask({"url": server.url + "/?q={{goal}}"}, "x" * 200_000)
    assert (header.failure.kind, too_long.failure.kind, server.requests) == ("never_ran", "never_ran", [])


async def test_a_proxy_is_used_when_named_and_never_for_loopback(monkeypatch):
    with serving(lambda request: {"output": "by proxy"}) as proxy, serving(lambda request: OK) as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        direct, named = await ask(post(server.url)), await ask(post(server.url, proxy=proxy.url))
    assert (direct.reply, named.reply) == ("ok", "by proxy")


async def test_a_certificate_is_verified_unless_the_profile_says_otherwise(project):
    command = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=t"
    )
    words = [shutil.which("openssl"), *command.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    await asyncio.to_thread(subprocess.run, words, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with serving(lambda request: OK) as server:
        accept = server.get_request
        server.get_request = lambda: (lambda peer, address: (tls.wrap_socket(peer, server_side=True), address))(
            *accept()
        )
        url = server.url.replace("http", "https")
        untrusted, trusted, unchecked = [
            await ask(post(url, **more)) for more in ({}, {"ca_file": "cert.pem"}, {"insecure": True})
        ]
        tls.verify_mode = ssl.CERT_REQUIRED
        tls.load_verify_locations("cert.pem")
        known = await ask(post(url, ca_file="cert.pem", client_cert="cert.pem", client_key="key.pem"))
    assert known.reply == "ok"
    assert "ca_file" in untrusted.failure.message
    assert (trusted.reply, unchecked.reply, len(server.requests)) == ("ok", "ok", 3)


async def test_a_unix_socket(project):
    async def answer(reader, writer):
        await reader.readuntil(b"}")
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok")
        writer.close()

    async with await asyncio.start_unix_server(answer, "a.sock"):
        assert (await ask(post("http://localhost/chat", unix_socket="a.sock"))).reply == "ok"


@pytest.mark.parametrize(("status", "requests"), [(303, ["POST", "GET"]), (308, ["POST", "POST"]), (302, ["POST"])])
async def test_a_redirect_keeps_the_credentials_and_never_drops_the_message_unasked(status, requests):
    with serving(lambda request: (status, "", {"location": "next"}) if request.path == "/" else OK) as server:
        turn = await ask(post(server.url + "/", basic_auth="ada:c4nary"))
    assert [request.method for request in server.requests] == requests
    assert {request.headers["authorization"] for request in server.requests} == {"Basic YWRhOmM0bmFyeQ=="}
    assert (turn.reply == "ok") is (len(requests) == 2)
