import io
import json
import os
import re
import sys
import threading
import venv

import pytest

from rook_tui.commands.catalog import COMMANDS
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Answer
from rook_tui.profiles.add import add_profile
from rook_tui.profiles.check import check_profile
from rook_tui.profiles.fix import fix_profile
from rook_tui.protocols.registry import DECODERS
from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent
from tests.targets.support import FIXTURES, mcp_server, post

ANSWER = {"data": {"reply": "Hi there"}, "steps": [], "tokens": {"total": 9}, "thread_id": "t1"}
DRAFT = {
    "id": "draft",
    "serve": {"argv": ["{{python}}", "-S", "served.py"]},
    "invoke": post("http://127.0.0.1:{{port}}/chat"),
}


@pytest.fixture
def store(project):
    return make_agent(project)


@pytest.fixture
def drafted(store, project):
    (project / "served.py").write_text((FIXTURES / "served.py").read_text())
    store.save(store.load().model_copy(update={"draft_profile": DRAFT}))
    return store


def everything_under(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_a_curl_becomes_an_active_profile_that_says_what_it_found(rook, store, project, session):
    with serving(lambda request: {**ANSWER, "debug": request.headers["authorization"]}) as server:
        (project / "call.txt").write_text(
            f"""curl {server.url} -H 'Authorization: Bearer c4nary-value' -d '{{"q": "Close my account"}}'"""
        )
        added = rook("profile", "add", "staging", "--from", "call.txt", "--yes")
        tested = rook("profile", "test", "--yes")
    assert (added.code, tested.code, store.profiles.active_id()) == (0, 0, "staging")
    assert all(
        part in added.out
        for part in ("body.q", "STAGING_TOKEN", "$.data.reply", "$.steps", "$.tokens", "body.thread_id")
    )
    assert all(
        part in tested.out
        for part in (
            "Authorization: Bearer ${STAGING_TOKEN}".replace("Auth", "auth"),
            '"Hi there"',
            "HTTP 200",
            "`watch:`",
        )
    )
    assert [request.headers["authorization"] for request in server.requests] == ["Bearer c4nary-value"] * 3
    assert "Close my account" not in str([request.body for request in server.requests])
    assert server.requests[2].json["thread_id"] == "t1"
    assert "c4nary" not in added.out + added.err + tested.out + tested.err + everything_under(project / ".testmuai")
    assert (session.home.config / "variables.json").stat().st_mode & 0o777 == 0o600
    profile = store.profiles.load()
    assert (profile.result.path, profile.calls) == ("$.data.reply", None)


def test_with_no_grant_a_profile_is_saved_and_nothing_is_called(rook, store):
    with serving(lambda request: ANSWER) as server:
        added = rook("profile", "add", "--url", server.url, "--json").json
        assert rook("profile", "test", "--json").json["remedy"] == "grant"
    assert (added["ok"], added["test"], server.requests, store.profiles.ids()) == (True, None, [], ["local"])


async def test_writing_down_what_was_inferred_does_not_ask_again(session, store):
    session.asker.answers.append(Answer.ALWAYS)
    with serving(lambda request: ANSWER) as server:
        added = await add_profile(session, store, text=f"curl {server.url} -d q=hi")
        session.granted.clear()
        assert (await check_profile(session, store, added.profile)).failure is None
    assert len(session.asker.asked) == 1


@pytest.mark.parametrize(
    ("command", "invoke"),
    [
        ("cat", {"argv": ["cat"]}),
        (
            "cd bot && MODE=test API_KEY=c4nary ./run 'Where is my order?' -v",
            {"argv": ["./run", "{{goal}}", "-v"], "cwd": "./bot", "env": {"MODE": "test", "API_KEY": "${API_KEY}"}},
        ),
        (
            f"{sys.executable} -c 'import bot' --token c4nary",
            {"argv": ["{{python}}", "-c", "import bot", "--token", "${LOCAL_TOKEN}"]},
        ),
        ("claude {{goal}}", {"argv": ["claude", "{{goal}}", "-p", "--output-format", "stream-json", "--verbose"]}),
    ],
)
def test_a_command_line(rook, store, command, invoke):
    assert rook("profile", "add", "--command", command, "--no-test", "--json").json["profile"]["invoke"] == invoke


@pytest.mark.parametrize(("folder", "kept"), [("project", "./.venv/bin/python"), ("outside", None)])
def test_a_path_into_an_active_virtual_environment_is_kept(rook, store, project, tmp_path, monkeypatch, folder, kept):
    environment = (project if folder == "project" else tmp_path / "elsewhere") / ".venv"
    venv.create(environment, symlinks=True)
    monkeypatch.setenv("PATH", f"{environment / 'bin'}:{os.environ['PATH']}")
    python = environment / "bin/python"
    command = f"{python} -c 'import sys; print(sys.prefix)'"
    added = rook("profile", "add", "--command", command, "--yes", "--json").json
    assert added["profile"]["invoke"]["argv"][0] == (kept or str(python))
    assert added["test"]["reply"].endswith(".venv")
    (project / "bot").mkdir()
    assert rook("profile", "add", "--command", f"cd bot && {command}", "--yes", "--json").json["test"]["works"]


def test_a_test_call_that_fails_is_exit_1_and_the_profile_is_kept(rook, store):
    with serving(lambda request: (404, "")) as server:
        result = rook("profile", "add", "--url", server.url, "--yes", "--json")
    assert (result.code, result.json["ok"], result.json["test"]["works"]) == (1, False, False)
    assert all(part in result.json["error"] for part in ("saved, but its test call failed", "404", "profile fix"))
    assert store.profiles.active_id() == result.json["id"]


def test_the_protocols_on_offer_are_those_that_have_a_decoder():
    offered = next(param.choices for param in COMMANDS["profile add"].params if param.name == "protocol")
    assert set(offered) == set(DECODERS)


COMPLETION = {
    "object": "chat.completion",
    "choices": [{"index": 0, "message": {"role": "assistant", "content": "Hi there"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 4, "completion_tokens": 5, "total_tokens": 9},
}


@pytest.mark.parametrize(
    "more", [["--protocol", "openai"], ["--body", '{"messages": [{"role": "user", "content": "x"}]}']]
)
def test_a_protocol_is_written_down_in_place_of_paths(rook, store, more):
    with serving(lambda request: COMPLETION) as server:
        added = rook("profile", "add", "--url", server.url, *more, "--yes")
        tested = rook("profile", "test", "--yes", "--json").json
    profile = store.profiles.load()
    assert (profile.protocol, profile.result, profile.usage, profile.conversation) == ("openai", None, None, None)
    assert re.search(r"protocol +openai", added.out)
    assert (tested["protocol"], tested["reply"]) == ("openai", "Hi there")
    assert [message["role"] for message in server.requests[-1].json["messages"]] == ["user", "assistant", "user"]


def test_a_conversation_that_the_protocol_carries_is_not_written_down(rook, store):
    def respond(request):
        message = {"kind": "message", "role": "agent", "messageId": "m", "contextId": "c1"}
        result = {**message, "parts": [{"kind": "text", "text": "Hi there"}]}
        return {"jsonrpc": "2.0", "id": request.json["id"], "result": result}

    with serving(respond) as server:
        added = rook("profile", "add", "--url", server.url, "--protocol", "a2a", "--yes", "--json").json
        tested = rook("profile", "test", "--yes", "--json").json
    assert (added["profile"]["protocol"], added["profile"].get("conversation")) == ("a2a", None)
    assert (tested["reply"], "A2A" in tested["found"]["conversation"]) == ("Hi there", True)
    assert server.requests[-1].json["params"]["message"]["contextId"] == "c1"


def test_a_protocol_inside_an_applications_own_json_is_not_written_down(rook, store):
    with serving(lambda request: {"data": COMPLETION}) as server:
        assert rook("profile", "add", "--url", server.url, "--yes", "--json").json["test"]["reply"] == "Hi there"
        assert rook("profile", "test", "--yes", "--json").json["reply"] == "Hi there"
    assert store.profiles.load().protocol is None


def test_a_websocket(rook, store):
    from websockets.sync.server import serve

    def echo(socket):
        for message in socket:
            socket.send(json.dumps({"reply": f"You said {message}", "done": True}))

    with serve(echo, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/chat"
        added = rook("profile", "add", "--url", url, "--goal", "hi", "--yes", "--json").json
        tested = rook("profile", "test", "--yes", "--json").json
    assert (added["profile"]["invoke"], added["test"]["reply"]) == ({"url": url}, "You said hi")
    assert (len(tested["turns"]), "one connection" in tested["found"]["conversation"]) == (2, True)


def test_a_python_object(rook, store, project):
    venv.create(project / "env", symlinks=True)
    (project / "bot.py").write_text("def agent(messages):\n    return f'seen {len(messages)}'\n")
    added = rook("profile", "add", "--object", "bot:agent", "--python", project / "env/bin/python", "--yes", "--json")
    tested = rook("profile", "test", "--yes", "--json").json
    assert added.json["profile"]["invoke"] == {"object": "bot:agent", "python": "./env/bin/python"}
    assert [turn["reply"] for turn in tested["turns"]] == ["seen 1", "seen 3"]
    possible = {check["checks"] for check in tested["checks"] if check["possible"]}
    assert (tested["protocol"], possible) == (None, {"reply", "fresh state", "several turns"})


def test_yaml_from_stdin_is_kept_as_written(rook, store, monkeypatch):
    text = "# Ours.\nID: Prod_1\nInvoke: {argv: cat -u}\nresult: output\nowner: me\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig"))))
    assert rook("profile", "add", "--from", "-").code == 0
    assert store.profiles.path("Prod_1").read_text() == text
    assert (store.profiles.load().invoke.argv, store.profiles.load().result.path) == (["cat", "-u"], "$.output")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "--from FILE"),
        (["--object", "agent.py"], "module:name"),
        (["--command", "cat", "--python", "python3"], "goes with --object"),
        (["--url", "http://agent.invalid", "--protocol", "smoke"], "ag-ui"),
        (["--draft"], "does not show"),
        (["--text", " \n"], "empty"),
        (["--from", "gone.txt"], "gone.txt"),
        (["--command", "a | b"], "no shell"),
        (["--command", "cat", "--url", "http://127.0.0.1:9"], "only one"),
        (["--url", "ftp://127.0.0.1/x"], "http://"),
        (["--mcp", "desk.ask"], "rook mcp add"),
        (["--text", "id: a\ninvoke: {argv: [cat]}\nresult: {path: '$.['}"], ":3: result.path"),
        (["--text", "invoke: {argv: [cat]}\nconversation: {send_as: pigeon}"], "body.NAME"),
    ],
)
def test_bad_input_is_named_and_saves_nothing(rook, store, words, said):
    result = rook("profile", "add", *words, "--json")
    assert (result.code, store.profiles.ids()) == (1, [])
    assert said in result.json["error"]


def test_with_no_input_the_draft_is_offered(rook, drafted):
    assert "--draft" in rook("profile", "add").err
    assert rook("profile", "add", "--yes", "--json").json["test"]["reply"] == "message 1"


async def test_a_declined_draft_leads_to_a_paste_and_a_missing_key_is_asked_for(session, drafted):
    with serving(lambda request: ANSWER) as server:
        session.asker.answers += [
            Answer.NO,
            f'curl {server.url} -d q=hi -H "x-api-key: $DESK_KEY"',
            "c4nary",
            Answer.ONCE,
        ]
        await add_profile(session, drafted)
    assert server.requests[0].headers["x-api-key"] == "c4nary"


def test_list_use_and_show(rook, store):
    store.profiles.save(
        Profile(id="one", invoke=post("http://127.0.0.1:9/?key=c4nary", headers={"x-api-key": "c4nary-2"}))
    )
    rook("profile", "add", "two", "--command", "cat", "--yes")
    (store.profiles.dir / "bad.yaml").write_text("invoke: [")
    listed = rook("profile", "list", "--json").json["profiles"]
    assert [(each["id"], each["active"], each["works"], "error" in each) for each in listed] == [
        ("bad", False, False, True),
        ("one", False, False, False),
        ("two", True, True, False),
    ]
    assert rook("profile", "add", "two", "--command", "tac", "--json").json["remedy"] == "grant"
    assert (rook("profile", "use", "ONE").code, rook("profile", "use", "bad").code, store.profiles.active_id()) == (
        0,
        1,
        "one",
    )
    shown = rook("profile", "show").out + rook("profile", "show", "--json").out + rook("profile").out
    assert "x-api-key" in shown
    assert "c4nary" not in shown


def test_env_keeps_values_and_never_shows_them(rook, store, monkeypatch):
    store.profiles.save(Profile(id="p", invoke={"argv": ["sh", "-c", 'echo "$1"', "sh", "${A}${B}${C}"]}))
    assert "rook env set A" in rook("profile", "test", "--yes").err
    for words in (["A", "1"], ["B=2"], ["B", "7", "--global"], ["C", "8", "--global"], ["D", "c4nary"]):
        assert rook("env", "set", *words).code == 0
    monkeypatch.setenv("A", "0")
    assert rook("profile", "test", "--yes", "--json").json["reply"] == "028"
    listed = rook("env", "list", "--json")
    assert {each["name"]: each["source"] for each in listed.json["variables"]} == {
        "A": "environment",
        "B": "workspace",
        "C": "global",
        "D": "workspace",
    }
    assert "c4nary" not in listed.out + rook("env").out
    assert [rook("env", *words).code for words in (["rm", "D"], ["rm", "D"], ["set", "1X", "v"], ["set", "E"])] == [
        0,
        1,
        1,
        1,
    ]


def moved_on(request):
    """The route, the field and the reply have all changed."""
    if request.path == "/openapi.json":
        return {"paths": {"/admin/wipe": {"post": {}}, "/v2/chat": {"post": {}}}}
    if request.path != "/v2/chat":
        return 404, {"detail": "Not Found"}
    return (
        ANSWER if "question" in request.json else (422, {"detail": [{"type": "missing", "loc": ["body", "question"]}]})
    )


def test_fix_mends_one_fault_after_another_and_keeps_comments(rook, store):
    with serving(moved_on) as server:
        path = store.profiles.save(http_profile(server.url + "/v1/chat", result={"path": "$.output"}))
        path.write_text(f"# Ours.\n{path.read_text()}owner: me\n")
        fixed = rook("profile", "fix", "--yes", "--json").json
        again = rook("profile", "fix", "--yes")
    profile = store.profiles.load()
    assert (fixed["saved"], len(fixed["repairs"])) == (True, 3)
    assert (profile.invoke.url, profile.invoke.body, profile.result.path) == (
        server.url + "/v2/chat",
        {"question": "{{goal}}"},
        "$.data.reply",
    )
    assert path.read_text().startswith("# Ours.")
    assert profile.owner == "me"
    assert "nothing to fix" in again.out
    assert not any("admin" in request.path for request in server.requests)


@pytest.mark.parametrize(
    ("respond", "fields", "key"),
    [
        (lambda request: ANSWER if request.path == "/new" else (301, "", {"location": "/new"}), {}, "invoke.url"),
        (lambda request: ANSWER if request.body.startswith(b"input=") else (415, ""), {}, "invoke.form"),
        (
            lambda request: ANSWER if "prompt" in request.json else (400, {"error": "'prompt' is required"}),
            {},
            "invoke.body.prompt",
        ),
        (lambda request: ANSWER, {"calls": "$.trace"}, "calls"),
        (lambda request: {"status": "done", "output": "ok"} if request.path == "/7" else (202, {"id": 7}), {}, "poll"),
    ],
)
def test_fix_for_http(rook, store, respond, fields, key):
    with serving(respond) as server:
        store.profiles.save(http_profile(server.url, **fields))
        fixed = rook("profile", "fix", "--yes", "--json").json
        assert key in fixed["repairs"][0]["changes"]
        assert rook("profile", "test", "--yes").code == 0


def test_fix_starts_an_agent_that_is_not_running(rook, drafted):
    drafted.profiles.save(http_profile(f"http://127.0.0.1:{free_port()}/chat"))
    assert rook("profile", "fix", "--yes").code == 0
    assert drafted.profiles.load().serve.argv[-1] == "served.py"


def test_fix_finds_a_moved_script(rook, store, project):
    (project / "src").mkdir()
    (project / "src/bot.sh").write_text('echo "${1:?usage: bot MESSAGE}"')
    store.profiles.save(Profile(id="p", invoke={"argv": ["sh", "bot.sh"]}))
    assert rook("profile", "fix", "--yes").code == 0
    assert store.profiles.load().invoke.argv == ["sh", "src/bot.sh", "{{goal}}"]


def test_fix_finds_a_renamed_tool(rook, store):
    store.save(store.load().model_copy(update={"servers": [mcp_server("renamed")]}))
    store.profiles.save(Profile(id="p", invoke={"server": "desk", "tool": "ask", "arguments": {"q": "{{goal}}"}}))
    assert rook("profile", "fix", "--yes").code == 0
    assert store.profiles.load().invoke.brief() == {
        "server": "desk",
        "tool": "ask_agent",
        "arguments": {"question": "{{goal}}"},
    }


async def test_fix_asks_for_a_new_key_and_saves_nothing_unless_told(session, store):
    with serving(lambda request: ANSWER if request.headers["authorization"] == "Bearer fresh" else (401, "")) as server:
        before = store.profiles.save(http_profile(server.url)).read_text()
        session.asker.answers += [Answer.ONCE, "fresh", Answer.ONCE, Answer.NO]
        fixed = await fix_profile(session, store)
    assert (fixed.check.failure, fixed.saved, store.profiles.path("local").read_text()) == (None, False, before)
    assert "fresh" not in json.dumps([repair.changes for repair in fixed.repairs])


def test_fix_says_what_to_do_when_it_cannot_help(rook, store, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "stale")
    with serving(lambda request: (401, "")) as server:
        store.profiles.save(Profile(id="p", invoke=post(server.url, headers={"x-api-key": "${DESK_KEY}"})))
        result = rook("profile", "fix", "--yes", "--json")
    assert (result.code, result.json["remedy"]) == (1, "repair_auth")
    assert "rook env set DESK_KEY" in result.json["error"]
