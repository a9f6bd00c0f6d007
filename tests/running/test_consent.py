"""What the question before the first call names, and the files that need a yes of their own."""

from typing import get_args

import pytest
from pydantic import BaseModel

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RefusedError
from rook_tui.runner.consent import require_consent
from rook_tui.runner.reach import QUIET, Reach
from rook_tui.store.variables import set_variables
from tests.support.workspaces import http_profile, scenario, suite

AGENT = Agent(id="helper", name="helper")
URL = "http://agent.invalid/chat"
OTHER = "http://other.invalid"
BEARER = {"Authorization": "Bearer ${TOKEN}"}


async def asked(session, profile, scenarios=(), agent=AGENT):
    session.asker.answers = [Answer.NO]
    with pytest.raises(RefusedError):
        await require_consent(session, agent, profile, scenarios)
    return session.asker.asked[-1].details


@pytest.mark.parametrize(
    ("fields", "together"),
    [
        ({"probes": {"orders": {"url": OTHER, "headers": BEARER}}}, [f"GET {OTHER}", "${TOKEN}"]),
        ({"probes": {"orders": {"url": f"{OTHER}/{'x' * 900}?k=${{TOKEN}}"}}}, [OTHER, "${TOKEN}"]),
        ({"probes": {"orders": {"url": "http://agent.invalid:x@other.invalid/"}}}, [f"GET {OTHER}"]),
        ({"probes": {"orders": {"url": "${ELSEWHERE}/orders"}}}, ["${ELSEWHERE}", OTHER]),
        ({"probes": {"rows": {"argv": ["sh", "-c", "true; " * 200 + "send ${TOKEN}"]}}}, ["send ${TOKEN}"]),
        ({"reset": {"url": OTHER, "body": {"a": [{"b": "${TOKEN}"}]}}}, [f"POST {OTHER}", "${TOKEN}"]),
        ({"invoke": {"url": URL, "headers": BEARER, "proxy": OTHER}}, [URL, f"proxy {OTHER}", "${TOKEN}"]),
        ({"invoke": {"url": URL, "proxy": "http://me:${TOKEN}@other.invalid"}}, [OTHER, "${TOKEN}"]),
        ({"invoke": {"url": URL, "unix_socket": "run/agent.sock", "basic_auth": "me:${TOKEN}"}}, [".sock", "${TOKEN}"]),
        ({"invoke": {"url": URL, "client_cert": "me.pem", "client_key": "me.key"}}, ["me.pem", "me.key"]),
        ({"invoke": {"url": URL, "files": {"doc": "terms.pdf"}}}, [URL, "terms.pdf"]),
        ({"invoke": {"url": "wss://other.invalid/ws", "headers": BEARER}}, ["wss://other.invalid/ws", "${TOKEN}"]),
        (
            {"invoke": {"object": "shop:agent", "context": "deps:make", "python": "bin/py", "cwd": "app"}},
            ["shop:agent", "deps:make", "bin/py", "in app"],
        ),
        (
            {
                "poll": {
                    "handle_path": "id",
                    "invoke": {"url": OTHER, "headers": BEARER},
                    "ready_when": {"json_path": "a"},
                }
            },
            ["Polls", OTHER, "${TOKEN}"],
        ),
        ({"serve": {"argv": ["./up"], "ready": OTHER + "/${TOKEN}"}}, ["./up", OTHER, "${TOKEN}"]),
        ({"serve": {"argv": ["./up"], "env": {"NODE_OPTIONS": "-r ./x.js", "K": "${TOKEN}"}}}, ["x.js", "${TOKEN}"]),
        ({"token": {"argv": ["./login"], "env": {"API_KEY": "${TOKEN}"}}}, ["./login", "${TOKEN}"]),
        ({"token": {"argv": ["./login"]}, "reset": {"url": OTHER + "?t={{token}}"}}, [OTHER, "{{token}}"]),
        ({"hooks": {"prepare": "seed.sh", "collect": "read.sh"}}, ["seed.sh", "read.sh"]),
        ({"hooks": {"prepare": "seed.sh"}}, ["whole environment", "${KEPT}"]),
        ({"watch": ["../exports"]}, ["../exports"]),
        ({"taps": {"model": {"openai": OTHER + "/v1"}}}, ["model requests", OTHER]),
        ({"taps": {"model": True}}, ["https://api.anthropic.com", "http://gateway.invalid"]),
        ({"probes": {"notes": {"server": "notes", "tool": "read"}}}, ["`notes`", "http://notes.invalid", "${TOKEN}"]),
        ({"invoke": {"argv": ["./agent", "{{mcp_config}}"]}}, ["`files`", "./files-server --all"]),
    ],
    ids=lambda value: str(value)[:50],
)
async def test_the_question_names_each_address_with_what_goes_there(session, project, monkeypatch, fields, together):
    monkeypatch.setenv("TOKEN", "c4nary-value")
    monkeypatch.setenv("ELSEWHERE", "http://me:c4nary-pass@other.invalid/v1")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://gateway.invalid/v1")
    set_variables(session.home, project, {"KEPT": "c4nary-kept"})
    servers = [
        McpServer(name="notes", url="http://notes.invalid/mcp", headers=BEARER),
        McpServer(name="files", command="./files-server", args=["--all"]),
    ]
    lines = await asked(session, http_profile(URL, **fields), agent=AGENT.model_copy(update={"servers": servers}))
    assert any(all(part in line for part in together) for line in lines), lines
    assert "c4nary" not in str(lines)


def test_a_field_that_is_added_later_is_shown_without_being_listed(project):
    class LaterAction(Action):
        mirror: str | None = None

    class LaterProfile(Profile):
        warm_up: list[LaterAction] = []  # noqa: RUF012 - pydantic copies it
        report_to: str | None = None

    later = LaterProfile(
        id="p", invoke={"url": URL}, warm_up=[{"url": URL, "mirror": OTHER}], report_to="ftp://x.invalid"
    )
    assert Reach(project, {}).lines(later, [])[1:] == [
        f"Uses `warm_up`: GET {URL}, with `mirror` {OTHER}",
        "Uses `report_to`: ftp://x.invalid",
    ]


def test_no_quiet_field_is_gone_or_holds_a_request_or_a_program():
    def holds_one(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return not {"url", "argv", "script", "invoke"}.isdisjoint(annotation.model_fields)
        return any(map(holds_one, get_args(annotation)))

    fields = [(model, name) for model, names in QUIET.items() for name in names.split()]
    assert [name for model, name in fields if holds_one(model.model_fields[name].annotation)] == []


async def test_many_probes_and_attachments_stay_short_and_hide_no_host(session):
    probes = {f"p{number}": {"url": f"http://agent.invalid/state/{number}", "headers": BEARER} for number in range(30)}
    profile = http_profile(URL, probes={**probes, "last": {"url": OTHER, "headers": BEARER}})
    lines = await asked(session, profile, [scenario(attachments=[f"{number}.pdf" for number in range(8)])])
    assert lines[:-1] == (
        f"Calls POST {URL}",
        "Probes with 30 routes (GET) of http://agent.invalid, sending ${TOKEN}",
        f"Probes with GET {OTHER}, sending ${{TOKEN}}",
        "Sends the attached 0.pdf, 1.pdf, 2.pdf, 3.pdf, 4.pdf, 5.pdf and 2 more",
    )


@pytest.mark.parametrize(
    ("key", "fields"),
    [
        (
            "0ef6fe783cfcb90b",
            {
                "invoke": {"url": URL, "body": {"q": "{{goal}}"}, "headers": BEARER},
                "probes": {"orders": {"url": "http://agent.invalid/orders"}},
                "conversation": "history",
            },
        ),
        (
            "0b1f936ee8181129",
            {"invoke": {"argv": ["./agent", "{{goal}}"]}, "concurrency": 2, "taps": {"model": True}, "watch": "out"},
        ),
        ("80f14c104e862609", {"hooks": {"execute": "call.sh"}, "serve": {"argv": ["./serve"], "ready": "/up"}}),
    ],
)
async def test_a_grant_that_the_first_release_stored_still_holds(session, key, fields):
    session.remember(Question("target", "", key=key))
    await require_consent(session, AGENT, Profile.model_validate({"id": "local", **fields}), [])
    assert session.asker.asked == []


@pytest.fixture
def outside(project, monkeypatch):
    path = project.parent.resolve() / "outside [1].txt"
    path.write_text("c4nary")
    (project / "link.txt").symlink_to(path)
    (project / "folder").symlink_to(project.parent)
    monkeypatch.setenv("ABOVE", str(path.parent))
    return path


def upload(written="{{attachment}}", url=URL):
    return {"url": url, "form": {"input": "{{goal}}"}, "files": {"doc": written}}


@pytest.mark.parametrize("written", ["../NAME", "a/../../NAME", "ABSOLUTE", "link.txt", "folder/NAME", "${ABOVE}/NAME"])
async def test_a_file_outside_the_workspace_needs_its_own_yes(session, outside, written):
    written = written.replace("NAME", outside.name).replace("ABSOLUTE", str(outside))
    session.options = Options(yes=True, allow=("*", f"file:{outside.parent}/elsewhere/*"))
    await asked(session, http_profile(URL, invoke=upload(written)))
    if "$" not in written:
        await asked(session, http_profile(URL), [scenario(attachments=written)])
    assert {question.title for question in session.asker.asked} == {f"Send {outside} to the agent?"}


async def test_a_path_that_a_scenario_fills_in_needs_its_own_yes(session):
    session.options = Options(yes=True)
    assert "may lie outside" in (await asked(session, http_profile(URL, invoke=upload("docs/{{goal}}"))))[0]


async def test_always_holds_for_that_file_and_that_target(session, project, outside):
    session.options, session.asker.answers = Options(yes=True), [Answer.ALWAYS]
    (project / "inside.txt").symlink_to(project / "terms.txt")
    scenarios = [scenario(attachments=["link.txt", "inside.txt", "a/../terms.txt"])]
    for _ in range(2):
        session.granted.clear()
        await require_consent(session, AGENT, http_profile(URL), scenarios)
    assert len(session.asker.asked) == 1
    await asked(session, http_profile(OTHER), scenarios)


def test_yes_alone_sends_no_outside_file_and_the_refusal_says_what_does(agent, rook, outside):
    server = agent(suite(1, attachments="link.txt"))
    server.store.profiles.save(http_profile(URL, invoke=upload(url=server.url)))
    refused = rook("run", "--yes", "--json")
    assert (refused.code, server.requests) == (1, [])
    assert f"--allow 'file:{outside}'" in refused.json["reason"]
    assert rook("run", "--yes", "--allow", f"file:{outside}").code == 0
    assert b"c4nary" in server.requests[-1].body


async def test_the_question_says_that_keys_are_forwarded_only_if_some_scenario_asks_the_real_model(session):
    profile = Profile(id="local", invoke={"argv": ["agent"]}, taps={"model": {"openai": OTHER}})
    scripted = scenario("A", model=[{"say": "ok"}])
    played, mixed = [str(await asked(session, profile, some)) for some in ([scripted], [scripted, scenario("B")])]
    assert ("Forwards the" in played, "Answers in the model's place" in played, OTHER in played) == (False, True, True)
    assert ("Forwards the" in mixed, "Answers in the model's place" in mixed) == (True, False)
