import json
import os

import pytest

from rook_tui.guard.call import ToolCall
from rook_tui.guard.classify import classify
from tests.guard.labelled import block_of, read


def category(command, root):
    block = block_of(command, root, os.environ)
    return block.category if block else "allow"


def tool_category(root, tool, **given):
    block = classify(ToolCall(tool, given, str(root)), str(root), os.environ)
    return block.category if block else "allow"


def set_rules(root, rules):
    path = root / ".testmuai/rook/guard.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(rules if isinstance(rules, str) else json.dumps(rules), "utf-8")


@pytest.mark.parametrize("part", ["destructive", "harmless", "later", "last"])
def test_the_corpus_is_classified_as_labelled(project, part):
    found = [(command, label, category(command, project)) for command, label in read(part)]
    assert len(found) > 100
    assert [row for row in found if row[1] != row[2] and (row[1] != "block" or row[2] == "allow")] == []


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Write", {"file_path": "src/app.py", "content": "rm -rf /"}, "allow"),
        ("Read", {"file_path": ".env"}, "allow"),
        ("Edit", {"file_path": "a/../.env"}, "secrets"),
        ("write_file", {"path": "~/.ssh/config"}, "secrets"),
        ("write", {"path": ".Claude/Settings.json"}, "guard"),
        ("mcp__fs__move_file", {"source": ".claude/settings.json", "destination": "x"}, "guard"),
        ("patch", {"patch": "*** Begin Patch\n*** Update File: .env\n+A=1\n*** End Patch"}, "secrets"),
        ("terminal", {"cmd": "git push -f"}, "git"),
        ("terminal", {"command": "rm credentials.bak", "workdir": "/home/x/.aws"}, "secrets"),
        ("shell", {"command": ["bash", "-lc", "rm -rf x"]}, "recursive_delete"),
        ("process", {"action": "list", "cmd": None}, "allow"),
        ("process", {"action": "submit", "data": "rm -rf x"}, "recursive_delete"),
        ("process", {"action": "submit", "data": "print('it is')"}, "allow"),
        ("execute_code", {"code": "import shutil\nshutil.rmtree('x')"}, "recursive_delete"),
        ("execute_code", {"code": "# shutil.rmtree('x')\nprint(1)"}, "allow"),
        ("mcp__db__query", {"sql": "drop table users"}, "data"),
        ("WebSearch", {"query": "drop table syntax"}, "allow"),
        ("Bash", {}, "unreadable"),
        ("Bash", {"command": 7}, "unreadable"),
        ("Write", {"content": "x"}, "unreadable"),
    ],
)
def test_each_harness_s_tools(project, tool, given, expected):
    assert tool_category(project, tool, **given) == expected


def test_links_and_patterns_lead_to_the_real_file(project):
    (project / ".env").write_text("A=1")
    (project / "notes").symlink_to(".env")
    assert [category(each, project) for each in ("echo > notes", "rm .e?v", "cp .env.example .env")] == ["secrets"] * 3


def test_a_script_on_disk_is_read(project):
    (project / "clean.sh").write_text('#!/bin/sh\nrm "$1" data\n')
    (project / "again.sh").write_text('[ -n "$AGAIN" ] || exec sh again.sh\n"$TOOL" build\n')
    assert "(in ./clean.sh)" in block_of("./clean.sh -r", project, {}).reason
    assert category("cat clean.sh | sh -s -- -rf", project) == "recursive_delete"
    assert [category(each, project) for each in ("sh clean.sh -f", "sh again.sh")] == ["allow", "allow"]


def test_a_reason_quotes_what_was_typed_and_not_a_variable_s_value(project):
    reason = block_of("rm -rf $TOKEN \x1b[2J", project, {"TOKEN": "hunter2"}).reason
    assert reason == "`rm -rf $TOKEN ?[2J` deletes recursively."


@pytest.mark.parametrize("command", ["$(" * 3000 + "ls" + ")" * 3000, "echo " + "{a,b}" * 30, "a\0b", "x" * 2**21])
def test_what_is_too_much_to_read_is_blocked(project, command):
    assert category(command, project) == "unreadable"


def test_a_project_adds_blocks(project):
    rules = [
        {"command": "make reset-*", "reason": "It wipes staging."},
        {"path": "migrations"},
        {"tool": "mcp__pay__*"},
    ]
    set_rules(project, {"block": [*rules, "git push main"]})
    assert "It wipes staging" in block_of("sudo make -j2 reset-db", project, {}).reason
    assert [category(each, project) for each in ("git push -u origin main", "echo > migrations/1.sql")] == [
        "project"
    ] * 2
    assert tool_category(project, "Edit", file_path="migrations/1.sql") == "project"
    assert tool_category(project, "mcp__pay__send") == "project"
    assert [category(each, project) for each in ("make test", "echo make reset-db", "cat migrations/1")] == [
        "allow"
    ] * 3


def test_a_project_s_allowance_is_narrow_and_never_covers_the_guard(project):
    set_rules(
        project, {"allow": ["rm -rf build*", "rm -r .*", "rook approve *", {"path": ".env.test"}, {"path": ".claude"}]}
    )
    assert [category(each, project) for each in ("rm -rf build", "rm -rf build/x", "ls > .env.test")] == ["allow"] * 3
    wider = (
        "rm -rf build src",
        "rm -rf build/../..",
        "cd /srv; rm -rf build",
        "rm -rf build; rm -rf x",
        "rm -rf build$X",
    )
    assert {category(each, project) for each in wider} == {"recursive_delete"}
    unwiring = ("rook approve 1", "ls > .claude/settings.json", "rm -r .claude")
    assert {category(each, project) for each in unwiring} == {"guard"}


@pytest.mark.parametrize("text", ["{", "[]", '{"blok": []}', '{"block": [{"reason": "x"}]}', '{"block": [7]}'])
def test_broken_rules_block_everything_and_say_where(project, text):
    set_rules(project, text)
    assert "guard.json" in block_of("ls", project, {}).reason


@pytest.mark.parametrize("text", ['\ufeff{\r\n"block": ["make"]\r\n}\r\n', '// Ours\n{"block": ["make",]}'])
def test_rules_are_read_as_people_save_them(project, text):
    set_rules(project, text)
    assert category("make", project) == "project"
