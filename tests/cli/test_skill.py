"""`init --skill`, and that the skill tells the truth about Rook."""

import re
import shlex
import shutil
import subprocess
from functools import reduce
from pathlib import Path

import pytest

from rook_tui.commands.catalog import CATALOG
from rook_tui.store.samples import samples
from rook_tui.store.skills import stamped
from rook_tui.store.yaml_reader import parse_yaml
from tests.guard.harnesses import TOOLS
from tests.guard.rigs import QUIET
from tests.support.messages_api import messages_api, say, use

CLAUDE, CODEX = ".claude/skills/rook/SKILL.md", ".agents/skills/rook/SKILL.md"


def test_it_is_written_once_for_both_harnesses_and_leaves_nothing_when_removed(rook, project):
    assert rook("init", "--skill", "--json").json["changed"] == [CLAUDE, CODEX]
    assert parse_yaml(Path(CODEX).read_text().split("---")[1], CODEX).keys() == {"name", "description"}
    Path(CLAUDE).write_bytes(Path(CLAUDE).read_bytes().replace(b"\n", b"\r\n"))
    assert rook("init", "--skill", "--json").json["changed"] == []
    assert rook("init", "--skill", "--remove", "--json").json["changed"] == [CLAUDE, CODEX]
    assert list(project.iterdir()) == []


def test_an_older_skill_is_replaced_but_an_edited_one_only_after_a_yes(rook):
    rook("init", "--skill")
    Path(CLAUDE).write_text(stamped("An earlier release wrote this.\n"))
    assert rook("init", "--skill", "--json").json["changed"] == [CLAUDE]
    Path(CODEX).write_text(edited := Path(CODEX).read_text() + "Use the staging profile.\n")
    assert [rook("init", "--skill", *more).code for more in ((), ("--remove",))] == [1, 1]
    assert (Path(CODEX).read_text(), Path(CLAUDE).exists()) == (edited, True)
    assert rook("init", "--skill", "--framework", "codex", "--yes", "--json").json["changed"] == [CODEX]


def test_a_harness_gets_only_what_it_supports(rook):
    assert "not for hermes" in rook("init", "--skill", "--framework", "hermes").err
    assert "no guard for Codex" in rook("init", "--framework", "codex").err


def test_the_skill_does_not_make_the_project_look_like_an_agent(rook):
    Path(".mcp.json").write_text('{"mcpServers": {"notes": {"command": "notes-server"}}}')
    before = rook("explore", ".", "--json").json.get("agents")
    rook("init", "--skill")
    assert rook("explore", ".", "--force", "--json").json.get("agents") == before


def test_its_commands_examples_and_fields_are_real(rook, project):
    shutil.copytree(samples()["refund-desk"], project, dirs_exist_ok=True)
    rook("init", "--skill")
    skill = Path(CLAUDE).read_text()
    for line in re.findall(r"^rook (.*)", skill, re.M):
        assert CATALOG.parse(shlex.split(line, comments=True)).command.name.split()[0] == line.split()[0]
    rook("explore", ".")
    rook("profile", "add", "--from", "profiles/demo.yaml", "--no-test")
    drafted = rook("rules", "draft", "--json").json
    rules, scenario = re.findall(r"^```yaml\n(.*?)^```", skill, re.M | re.S)
    Path(drafted["file"]).write_text(rules)
    assert all(rule["reading"] for rule in rook("rules", "list", "--json").json["rules"])
    (folder := Path(drafted["file"]).with_name("scenarios")).mkdir(exist_ok=True)
    (folder / "refund-damaged.yaml").write_text(scenario)
    run = rook("run", "--yes", "--json").json
    assert (run["problems"], run["report"]["totals"]["executed"], bool(drafted["unread"])) == ([], 1, True)
    for path in re.findall(r"`(headline|problems|report\.\w+)`", skill):
        assert reduce(dict.get, path.split("."), run) is not None


@pytest.mark.external
def test_claude_code_offers_it_and_loads_it(rook, tmp_path):
    rook("init", "--skill")
    seen = []

    def respond(asked):
        seen.append(str(asked.body))
        return use("Skill", skill="rook") if "Skill" in asked.tools and not asked.results else say("ok")

    with messages_api(respond=respond, strict=False) as api:
        env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), **QUIET, **api.env}
        argv = [TOOLS / "claude-code/node_modules/.bin/claude", "-p", "Test my agent.", "--allowedTools", "Skill"]
        subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert any("Test the AI agent in this repository with Rook" in body for body in seen)
    assert any("Unable to Verify is not a Pass" in body for body in seen)
