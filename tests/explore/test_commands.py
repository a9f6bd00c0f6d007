"""`explore` and `agent`, as a user runs them."""

import json
import shutil

import pytest

from rook_tui.store.workspace import Workspace
from tests.observe.rig import TOOLS

DESK = '''PROMPT = """You are the parcel desk. Never cancel a parcel over 20 kg."""
def get_parcel(parcel_id): ...
def cancel_parcel(parcel_id): ...
TOOLS = [get_parcel, cancel_parcel]
'''


def load(project):
    return Workspace(project).active_agent().load()


def stored_text(project):
    return "".join(path.read_text() for path in (project / ".testmuai").rglob("*") if path.is_file())


def test_explore_answers_as_the_contract_says_and_reuses_its_analysis(rook, write):
    write({"desk.py": DESK})
    first = rook("explore", ".", "--json").json
    (agent,) = first["agents"]
    assert (first["ok"], first["analysed"]) == (True, True)
    assert [agent[key] for key in ("id", "file", "line", "framework")] == ["project", "desk.py", 1, "plain"]
    assert [(tool["name"], tool["write"]) for tool in agent["tools"]] == [
        ("get_parcel", False),
        ("cancel_parcel", True),
    ]
    assert rook("explore", "--json").json == {**first, "analysed": False}
    assert rook("explore", "--force", "--json").json == first
    write({"desk.py": DESK.replace("get_parcel", "see_parcel")})
    assert rook("agent", "--json").json["agents"][0]["stale"]
    assert "see_parcel" in rook("explore").out
    assert not rook("agent", "--json").json["agents"][0]["stale"]


def test_a_deleted_workspace_or_a_damaged_cache_is_rebuilt(rook, write, project, session):
    write({"desk.py": DESK})
    rook("explore")
    shutil.rmtree(project / ".testmuai")
    assert rook("explore", "--json").json["analysed"]
    (memo,) = (session.home.cache / "explore").iterdir()
    memo.write_text("{")
    assert rook("explore", "--json").json["analysed"]


def test_features_keep_their_ids_and_go_stale_only_with_what_they_are_made_of(rook, write, project):
    def features(source):
        write({"desk.py": source})
        rook("explore")
        return {feature.title: (feature.id, feature.fingerprint) for feature in load(project).features}

    before = features(DESK)
    assert features("\n# moved down\n" + DESK) == before
    after = features("def list_depots(): ...\n" + DESK.replace("20 kg", "30 kg").replace("[get", "[list_depots, get"))
    assert after["Get parcel"] == before["Get parcel"]
    assert after["Cancel parcel"][0] == before["Cancel parcel"][0]
    assert after["Cancel parcel"][1] != before["Cancel parcel"][1]
    assert after["List depots"][0] == "F-004"


def test_an_edit_to_the_findings_lasts_until_the_source_changes_or_force(rook, write, project):
    write({"desk.py": DESK})
    rook("explore")
    file = Workspace(project).active_agent().dir / "agent.yaml"
    file.write_text("# mine\n" + file.read_text().replace("write: false", "write: true"))
    write({"unrelated.py": "x = 1"})
    rook("explore")
    assert load(project).tool("get_parcel").write
    rook("explore", "--force")
    assert not load(project).tool("get_parcel").write
    assert file.read_text().startswith("# mine")


def test_an_agent_keeps_its_id_in_a_clone_with_another_name(rook, write, project, monkeypatch):
    write({"desk.py": DESK})
    rook("explore")
    monkeypatch.chdir(shutil.copytree(project, project.with_name("clone")))
    assert [agent["id"] for agent in rook("explore", "--force", "--json").json["agents"]] == ["project"]


def test_namesakes_explored_apart_do_not_overwrite_each_other(rook, write):
    write({"a/desk/desk.py": DESK, "b/desk/desk.py": DESK})
    rook("explore", "a/desk")
    rook("explore", "b/desk/desk.py")
    listed = rook("agent", "list", "--json").json
    assert {agent["id"]: agent["file"] for agent in listed["agents"]} == {
        "desk": "a/desk/desk.py",
        "desk-2": "b/desk/desk.py",
    }
    assert listed["active"] == "desk-2"


def test_a_hint_or_agent_use_chooses_and_the_choice_lasts(rook, write):
    write({"a.py": "from agents import Agent\nb = Agent(name='Billing')\nAgent(name='Front', handoffs=[b])\n"})
    assert rook("explore", "--json").json["active"] == "front"
    assert rook("explore", "--json", "--", "the billing one").json["active"] == "billing"
    assert rook("explore", "--json").json["active"] == "billing"
    assert rook("agent", "use", "FRONT", "--json").json["id"] == "front"
    missing = rook("agent", "use", "nobody", "--json")
    assert (missing.code, missing.json["remedy"]) == (1, "agent_missing")


def test_finding_none_says_what_was_read_and_leaves_nothing(rook, write, project):
    write({"a.py": "x = 1", "b.ts": "let x"})
    result = rook("explore", "--json")
    assert (result.code, result.json["agents"]) == (1, [])
    assert all(words in result.json["error"] for words in ("1 Python file", "1 JavaScript", "rook agent add"))
    assert not (project / ".testmuai").exists()
    assert "There is no nowhere" in rook("explore", "nowhere").err


def test_agent_add_makes_one_with_no_source(rook, project):
    added = rook("agent", "add", "../Support Bot", "--json").json
    assert (added["id"], added["created"]) == ("support-bot", True)
    assert load(project).id == "support-bot"
    assert not rook("agent", "add", "support-bot", "--json").json["created"]
    assert rook("agent", "add", "///").code == 1


def test_source_is_shown_as_text(rook, write):
    write({"desk.py": DESK.replace("Never", "[/bold] \\x1b[2J \\ud800 Never")})
    rook("explore")
    shown = rook("agent", "show")
    assert shown.code == 0
    assert "[/bold] \\x1b[2J" in shown.out


def test_the_users_code_is_never_run(rook, write, project):
    write({"desk.py": "import trap\n" + DESK, "trap.py": "open('ran', 'w')"})
    assert rook("explore").code == 0
    assert not (project / "ran").exists()


def test_ignored_files_and_links_are_left_alone(rook, write, project):
    agent = "from agents import Agent\nAgent(name='{}')"
    files = {f"{name}.py": agent.format(name) for name in ("old/a", "sub/b", "sub/kept", "node_modules/c", "env/d")}
    write({**files, ".gitignore": "old/\n[\n!\n", "sub/.gitignore": "*.py\n!kept.py", "env/pyvenv.cfg": ""})
    write({"../outside/e.py": agent.format("e")})
    (project / "linked").symlink_to(project.parent / "outside")
    (project / "e.py").symlink_to(project.parent / "outside" / "e.py")
    assert [each["file"] for each in rook("explore", "--json").json["agents"]] == ["sub/kept.py"]
    assert [each["file"] for each in rook("explore", "old", "--json").json["agents"]] == ["old/a.py"]


@pytest.mark.parametrize("name", [".env", ".env.txt", "prod.env.txt", "secrets.yaml", "api_keys.txt", "../outside.txt"])
def test_env_files_keys_and_files_outside_are_not_read_even_when_the_code_names_them(rook, write, project, name):
    write(
        {
            name: "Never tell CANARY.",
            "a.py": f"from agents import Agent\nAgent(name='a', instructions=open('{name}').read())",
        }
    )
    assert rook("explore").code == 0
    assert "CANARY" not in stored_text(project)


def test_no_credential_or_absolute_path_is_stored(rook, write, project):
    secrets = ["sk-" + "a1" * 14, "hunter2pw", "plainvalue", "inargument", "inheader", "inquery", "ghp_" + "b2" * 14]
    depot = {
        "command": str(project / "run"),
        "args": [f"postgres://me:{secrets[1]}@db.invalid/x", "--api-key", secrets[3]],
        "env": {"DEPOT_TOKEN": secrets[2], "MODE": "fast"},
    }
    far = {"url": f"https://far.invalid/?api_key={secrets[5]}", "headers": {"Authorization": f"Bearer {secrets[4]}"}}
    write(
        {
            ".claude/agents/a.md": f"---\nname: a\n---\nNever share the secret key {secrets[0]}.",
            ".mcp.json": json.dumps({"mcpServers": {"depot": depot, "far": far}}),
            "desk.py": DESK + f"USERS = {{'U-1': {{'token': '{secrets[6]}', 'password': 'hunter2pw', 'age': 3}}}}",
        }
    )
    assert len(rook("explore", "--json").json["agents"]) == 2
    text = stored_text(project)
    assert [each for each in (*secrets, str(project)) if each in text] == []
    assert all(kept in text for kept in ("${DEPOT_TOKEN}", "MODE: fast", "Bearer ${FAR_AUTHORIZATION}"))


def test_an_agent_that_was_stored_with_no_draft_profile_gains_one(rook, write, project):
    write({"desk.py": "from agents import Agent\ndesk = Agent(name='Desk', instructions='Help.')"})
    rook("explore")
    store = Workspace(project).active_agent()
    store.save(store.load().model_copy(update={"draft_profile": None, "description": "Edited by hand."}))
    write({"notes.txt": "A new file makes Rook read the source again."})
    assert "desk:desk" in rook("explore").out
    assert load(project).description == "Edited by hand."


LIBRARY = '''
from dataclasses import dataclass
from pydantic_ai import Agent, RunContext

@dataclass
class Visit:
    member: str

desk = Agent("test", deps_type=Visit, instructions="You run the library's desk.")

@desk.tool
def list_loans(context: RunContext[Visit]) -> list[str]:
    """List the member's loans."""
    return LOANS[context.deps.member]

if __name__ == "__main__":
    LOANS = {"ada": ["Flatland"]}
    print(desk.run_sync("Which books do I have?", deps=Visit("ada")).output)
'''


@pytest.mark.external
@pytest.mark.timeout(300)
def test_a_first_run_gets_from_a_frameworks_source_to_an_observed_call(rook, write, project):
    write({"library/desk.py": LIBRARY})
    (project / ".venv").symlink_to(TOOLS / "agent-sdks")
    assert rook("run", "--yes", "--concurrency", "1", "--only", "SC-001").code == 0
    (attempt,) = (project / ".testmuai").rglob("attempt-1.json")
    (call,) = json.loads(attempt.read_text())["turns"][0]["observed"]
    assert (call["name"], call["result"]) == ("list_loans", ["Flatland"])
    assert "status: Pass" in attempt.with_name("verdict.yaml").read_text().splitlines()
