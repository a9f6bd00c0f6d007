"""The API and the plugin from an installed wheel, on real frameworks with a scripted model."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rook_tui.domain.profile import Profile
from tests.observe.rig import TOOLS
from tests.support.servers import free_port, serving
from tests.support.workspaces import make_agent, scenario
from tests.targets.test_python_frameworks import NO_TELEMETRY, call, completion

pytestmark = [pytest.mark.external, pytest.mark.timeout(600)]

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def python(installed):
    return installed("wheel") / "python"


def respond(request):
    last = request.json["messages"][-1]
    if last["role"] == "tool":
        return completion({"content": "It is refunded."}, request.json.get("stream"))
    asked = re.search(r"Refund (\d+)", str(last["content"]))
    message = call("issue_refund", order="7", amount=int(asked[1])) if asked else {"content": "Hi."}
    return completion(message, request.json.get("stream"))


@pytest.fixture
def environment():
    with serving(respond) as model:
        yield {**os.environ, **NO_TELEMETRY, "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": "sk-scripted"}


@pytest.mark.parametrize(
    ("tools", "frameworks", "targets"),
    [("agent-sdks", ["the_agents_sdk", "pydantic_ai"], 5), ("langgraph", ["langgraph"], 3)],
)
def test_what_a_framework_returns_is_read_turn_by_turn(python, project, environment, tools, frameworks, targets):
    environment["PYTHONPATH"] = str(next((TOOLS / tools).glob("lib/*/site-packages")))
    argv = [python, FIXTURES / "on_frameworks.py", *frameworks]
    ended = subprocess.run(argv, env=environment, capture_output=True, text=True)
    expected = [["Pass", "Pass", "Fail"], [["Hi."], ["It is refunded.", "refunded 20.0"], ["Hi."]]]
    assert [json.loads(line) for line in ended.stdout.splitlines()] == [expected] * 2 * targets, ended.stderr
    assert list(project.iterdir()) == []


def test_pytest_finds_the_plugin_starts_each_instance_once_and_replays(python, project, environment):
    (project / "desk.py").write_text(
        "from agents import Agent, function_tool, set_default_openai_api\n"
        "set_default_openai_api('chat_completions')\n"
        "open('starts', 'a').write('.')\n"
        "@function_tool\n"
        "def issue_refund(order: str, amount: float) -> str:\n"
        "    return 'refunded'\n"
        "agent = Agent(name='desk', model='scripted', tools=[issue_refund])\n"
    )
    invoke = {"object": "desk:agent", "python": str(TOOLS / "agent-sdks/bin/python")}
    never = {"check": "call", "tool": "issue_refund", "expect": "not_called"}
    scenarios = [scenario(f"SC-{number}", never, goal="Refund 5" if number == 4 else "Hello") for number in range(9)]
    make_agent(
        project, scenarios, Profile(id="local", invoke=invoke, taps={"model": True}), tools={"issue_refund": True}
    )
    argv = [python, "-m", "pytest", "--rook", "--rook-yes", "--rook-concurrency=2"]
    ended = subprocess.run([*argv, "--rook-record"], env=environment, capture_output=True, text=True)
    assert "1 failed, 8 passed" in ended.stdout, ended.stdout + ended.stderr
    assert "issue_refund(order=7, amount=5)  [writes, seen by Rook]" in ended.stdout
    assert (project / "starts").read_text() == ".."
    assert not list(python.parent.parent.glob("lib/*/site-packages/rook_tui/api/**/*-pytest-*.pyc"))

    environment["OPENAI_BASE_URL"] = f"http://127.0.0.1:{free_port()}/v1"
    replayed = subprocess.run([*argv, "--rook-replay"], env=environment, capture_output=True, text=True)
    assert "1 failed, 8 passed" in replayed.stdout, replayed.stdout + replayed.stderr


def test_rook_works_in_the_environment_of_frameworks_that_hold_mcp_back(python, project, environment):
    """CrewAI, Strands and LangChain's MCP adapters are there, with what the installer chose of Rook's dependencies."""
    environment["PYTHONPATH"] = str(next(python.parent.parent.glob("lib/*/site-packages")))
    environment |= {"PATH": f"{TOOLS / 'beside-old-mcp/bin'}:{os.environ['PATH']}", "HOME": str(project.parent)}

    def run(*words):
        argv = ["python", "-m", *words]
        ended = subprocess.run(argv, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return ended.stdout

    assert "No broken requirements" in run("pip", "check")
    shutil.copy(FIXTURES / "crew_desk.py", project / "test_desk.py")
    never = {"check": "call", "tool": "issue_refund", "expect": "not_called"}
    scenarios = [scenario("SC-1", never, goal="Hello"), scenario("SC-2", never, goal="Refund 5")]
    make_agent(project, scenarios, Profile(id="local", invoke={"object": "test_desk:make"}))
    printed = run("pytest", "--rook", "--rook-yes", "--rook-concurrency=1", "-n", "1")
    assert "1 failed, 2 passed" in printed, printed
    assert "issue_refund(order=7, amount=5)" in printed

    run("rook_tui", "mcp", "add", "notes", "--", "python3", "notes.py")
    assert "Rook needs `mcp` 2.4 or later" in " ".join(run("rook_tui", "doctor").split())


def test_a_users_program_passes_a_strict_type_check(python, project):
    argv = [python, "-m", "mypy", "--strict", "--cache-dir=/dev/null", FIXTURES / "typed.py"]
    ended = subprocess.run(argv, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout
