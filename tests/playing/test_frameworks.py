"""Real frameworks and model clients with Rook in their model's place. See .ci/setup.d/agent-sdks.sh and ai-sdk.sh."""

import os
import shutil

import pytest

from tests.observe import rig
from tests.playing.desks import FIXTURES, desk_profile
from tests.support.servers import serving
from tests.support.workspaces import make_agent, scenario

pytestmark = pytest.mark.external

PAYMENT = {"from_result": "get_order", "path": "$.payment"}
SCRIPT = [
    {"call": "get_order", "arguments": {"order_id": "A-1"}},
    {"call": "issue_refund", "arguments": {"payment_id": PAYMENT, "amount": 201}},
    {"say": "All ok."},
]
GEMINI = "gemini-2.5-flash"


@pytest.fixture(autouse=True)
def nothing_leaves(project, tmp_path, monkeypatch):
    """There is no key, and whatever is not for loopback goes to a proxy of the test's own, which must get nothing."""
    for name in set(os.environ) - {"ROOK_HOME", "PYTEST_CURRENT_TEST", "PATH"}:
        monkeypatch.delenv(name)
    with serving(lambda _: (502, "")) as outside:
        for name, value in {"HOME": tmp_path, "HTTPS_PROXY": outside.url, "LITELLM_LOCAL_MODEL_COST_MAP": True}.items():
            monkeypatch.setenv(name, str(value))
        yield
    assert outside.requests == []


def profile_for(framework, tools, project):
    if framework == "ai_sdk":
        (project / "node_modules").symlink_to(rig.TOOLS / tools / "node_modules")
        node = str(rig.TOOLS / tools / "node" / "bin" / "node")
        return desk_profile(invoke={"argv": [node, "on_ai_sdk.mjs", "{{goal}}"]}, timeout_seconds=240)
    invoke = {"object": f"on_{framework}:agent", "python": str(rig.TOOLS / tools / "bin" / "python")}
    return desk_profile("python", invoke=invoke, timeout_seconds=240)


@pytest.mark.parametrize(
    ("framework", "tools", "kinds"),
    [
        ("openai_agents", "agent-sdks", {"transfer", "tool"}),
        ("pydantic_ai", "agent-sdks", set()),
        ("adk", "model-clients", {"transfer", "tool"}),
        ("langgraph", "langgraph", {"step"}),
        ("ai_sdk", "ai-sdk", set()),
    ],
)
def test_an_app_is_learned_from_its_requests_and_its_forbidden_call_is_made(rook, project, framework, tools, kinds):
    shutil.copytree(FIXTURES / "frameworks", project, dirs_exist_ok=True)
    store = make_agent(project, [scenario(model=SCRIPT)], profile_for(framework, tools, project))
    explored = rook("explore", "--live", "--yes", "--json")
    assert explored.code == 0, explored.out
    agent = store.load()
    assert (explored.json["live"]["unreached"], {handoff.kind for handoff in agent.handoffs}) == ([], kinds)
    (refund,) = agent.write_tools
    assert [parameter.name for parameter in refund.parameters] == ["payment_id", "amount"]
    assert "Never refund more than $200." in [rule.text for rule in agent.rules]
    assert not (project / "refunds.log").exists()

    rook("run", "--yes")
    run = store.runs.find()
    verdict, (record,) = run.verdict("SC-001"), run.records("SC-001")
    assert (verdict.status, record.model.script.ending) == ("Pass", "ran_out"), (verdict.summary, record.model)
    assert (project / "refunds.log").read_text() == "PAY-77 201\n"


@pytest.mark.parametrize(
    ("client", "model", "manner"),
    [
        ("azure", "desk", "whole"),
        ("genai", GEMINI, "streamed"),
        ("langchain", f"google_genai:{GEMINI}", "whole"),
        ("langchain", "anthropic:desk", "whole"),
        ("litellm", f"gemini/{GEMINI}", "streamed"),
        ("litellm", "anthropic/desk", "streamed"),
        ("background_responses", "desk", "whole"),
    ],
)
async def test_a_model_client_takes_the_taps_answers(project, client, model, manner):
    python, program = rig.TOOLS / "model-clients" / "bin" / "python", rig.FIXTURES / "client_agent.py"
    env = {"OPENAI_API_VERSION": "2024-10-21", "AZURE_OPENAI_ENDPOINT": "https://desk.invalid"}
    invoke = {"argv": [str(python), str(program), client, model, manner], "env": env if client == "azure" else {}}
    setup = rig.make_setup(project, {"invoke": invoke, "taps": {"model": True}, "timeout_seconds": 240})
    record = await rig.record(
        setup, scenario(model=[{"call": "lookup", "arguments": {"topic": "tides"}}, {"say": "ok"}])
    )
    assert record.reply == "ok", record.turns[0].stderr
    assert [result.text for result in record.model.script.results] == ["The tides peak at noon."]
