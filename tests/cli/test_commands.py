import pkgutil
import subprocess
import sys
from importlib import import_module
from typing import Annotated

import pytest

from rook_tui import __version__, commands
from rook_tui.commands.catalog import CATALOG, COMMANDS
from rook_tui.commands.spec import SHARED, Command, Param, standalone_command
from rook_tui.errors import RookError
from rook_tui.store.home import Home
from tests.support.workspaces import make_agent, suite


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_each_command_has_help(command, rook):
    page = rook(*command.name.split(), "--help").out
    assert f"rook {command.usage}" in page
    assert all(param.spelling in page for param in command.params)


def test_a_command_has_the_same_defaults_with_and_without_a_flag():
    for name, command in COMMANDS.items():
        if not any(param.required for param in command.params):
            assert CATALOG.parse(name.split()).values == CATALOG.parse([*name.split(), "--verbose"]).values


def test_every_declared_command_is_in_the_catalog():
    modules = [import_module(found.name) for found in pkgutil.walk_packages(commands.__path__, "rook_tui.commands.")]
    declared = {value.name for module in modules for value in vars(module).values() if isinstance(value, Command)}
    assert declared == COMMANDS.keys()


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (str, "annotated with a Param"),
        (Annotated[bytes, Param("ID", "")], "cannot be read as"),
        (Annotated[int | str, Param("ID", "")], "cannot be read as"),
        (Annotated[int, Param("--total N", "")], "may be left out"),
        (Annotated[str, Param("[ID]", "")], "may be left out"),
        (Annotated[bool, Param("--total N", "")], "is a bool"),
        (Annotated[str | None, Param("--force", "")], "is a bool"),
    ],
)
def test_a_parameter_that_could_get_a_value_of_another_type_is_refused(annotation, message):
    def handler(*, value: annotation): ...

    with pytest.raises(TypeError, match=message):
        standalone_command("example", "")(handler)


def test_what_a_handler_imports_can_be_loaded_before_it_runs():
    code = "from rook_tui.commands.catalog import CATALOG; CATALOG.parse(['budget']).preload()"
    code += "; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "rook_tui.llm.spending" in loaded.split()


def test_with_no_terminal_bare_rook_prints_help(rook):
    assert rook().out == rook("help").out
    assert all(name in rook().out for name in COMMANDS)


def test_version(rook):
    assert rook("--version").out == f"rook {__version__}\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["runn"], "Did you mean `run`?"),
        (["generate", "--class"], "needs a value"),
        (["run", "--bogus"], "--bogus"),
        (["run", "--repeat", "x"], "--repeat"),
        (["scenarios", "burn"], "list, exclude, include, delete"),
        (["scenarios", "exclude"], "ID"),
        (["help", "nothing"], "Unknown command"),
        (["demo", "nothing"], "Choose from"),
    ],
)
def test_a_usage_error_is_one_json_document_and_exit_1(rook, words, message):
    result = rook(*words, "--json")
    assert (result.code, result.json["ok"], result.json["remedy"]) == (1, False, "fix_input")
    assert message in result.json["error"]


def test_every_option_that_takes_a_value_is_refused_without_one():
    for name, command in COMMANDS.items():
        for param in (*command.params, *SHARED):
            if param.flag and param.kind != "flag":
                for following in ([], ["--yes"], ["--allow=a.*"], ["--", "text"]):
                    with pytest.raises(RookError, match=f"`{param.flag}` needs a value"):
                        CATALOG.parse([*name.split(), param.flag, *following])


def test_a_value_may_begin_with_a_dash():
    assert CATALOG.parse(["run", "--name=--yes"]).values["name"] == "--yes"
    assert CATALOG.parse(["profile", "add", "--from", "-"]).values["file"] == "-"


def test_shared_flags_go_anywhere_and_the_tail_is_never_a_flag():
    invocation = CATALOG.parse(["--allow", "a.*", "--yes", "run", "--tag", "a, b", "--tag=c", "--", "--json", "please"])
    assert (invocation.options.yes, invocation.options.allow, invocation.options.json) == (True, ("a.*",), False)
    assert (invocation.values["tags"], invocation.values["text"]) == (["a", "b", "c"], "--json please")


@pytest.mark.parametrize("word", ["help", "--version"])
def test_help_and_version_import_nothing_heavy(word):
    code = f"import sys; from rook_tui.cli.main import main; main([{word!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"asyncio", "pydantic", "rich", "httpx", "yaml", "textual"} & set(loaded.splitlines()[-1].split())


def test_a_replay_imports_nothing_for_asking_a_model():
    code = "import sys, rook_tui.runner.run, rook_tui.runner.replay.rulings; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nltk", "rook_tui.llm.answers", "anthropic", "openai"} & set(loaded)


def test_our_own_bug_is_a_message_and_a_log(rook, monkeypatch):
    monkeypatch.setattr("rook_tui.store.workspace.Workspace.active_agent", lambda self: 1 / 0)
    result = rook("scenarios", "list", "--json")
    assert (result.code, result.json["remedy"]) == (1, "report")
    assert "Traceback" not in result.err
    assert "ZeroDivisionError" in next(Home.find().logs.glob("crash-*.log")).read_text()


def test_excluding_including_and_deleting(rook, project):
    make_agent(project, suite(3))
    excluded = rook("scenarios", "exclude", "SC-001,sc-002", "SC-009", "--json").json
    assert (excluded["changed"], excluded["unknown"]) == (["SC-001", "SC-002"], ["SC-009"])
    assert rook("scenarios", "include", "SC-002", "SC-003", "--json").json["changed"] == ["SC-002"]
    rook("scenarios", "delete", "SC-003")
    listed = rook("scenarios", "--json").json["scenarios"]
    assert [(each["scenario_id"], each["excluded"]) for each in listed] == [("SC-001", True), ("SC-002", False)]


def test_outside_text_cannot_drive_the_terminal(rook, project):
    make_agent(project, suite(1, title="[/bold] \x1b[2J :smile:"))
    assert "[/bold] \\x1b[2J :smile:" in rook("scenarios", "list").out


def test_a_path_that_a_space_has_split_gets_the_fix(rook):
    assert "Put quotes around" in rook("scenarios", "import", "my", "cases.csv", "--json").json["error"]
