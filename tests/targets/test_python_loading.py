"""Finding a Python agent: its module, its context, its interpreter and its variables."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from tests.targets.python_projects import chat, reply, start_error

DEPS = {
    "app.py": "def agent(message, deps): return repr(deps)",
    "deps.py": """
        import contextlib, dataclasses
        @dataclasses.dataclass
        class Database: pass
        @dataclasses.dataclass
        class Deps:
            customer_id: int
            db: object = None
        async def make(): return Deps(1)
        @contextlib.contextmanager
        def opened(): yield Deps(2)
    """,
}


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ("deps:make", "Deps(customer_id=1, db=None)"),
        ("deps.py:opened", "Deps(customer_id=2, db=None)"),
        ("deps:Deps(customer_id=-3, db={'a': [Database()]})", "Deps(customer_id=-3, db={'a': [Database()]})"),
        ("{'tier': 'a:b'}", "{'tier': 'a:b'}"),
    ],
)
async def test_context_names_a_factory_or_a_call(tmp_path, context, expected):
    assert await reply(tmp_path, DEPS, context=context) == expected


@pytest.mark.parametrize(
    "expression", ["Deps(1 + 1)", "Deps(lambda: 1)", "Deps.__class__", "Deps(**{})", "Deps(", "[x for x in Deps]"]
)
async def test_anything_but_names_literals_and_calls_is_refused_before_the_import(tmp_path, expression):
    message = await start_error(tmp_path, {**DEPS, "app.py": "open('imported', 'w')"}, context=f"deps:{expression}")
    assert "is not a name or a call" in message
    assert not (tmp_path / "imported").exists()


AGENT = "from .words import WORD\ndef agent(message): return WORD"


@pytest.mark.parametrize(
    ("name", "files", "cwd"),
    [
        ("desk.bot:agent", {"src/desk/__init__.py": "", "src/desk/bot.py": AGENT, "src/desk/words.py": ""}, "."),
        ("a/desk/bot.py:agent", {"a/desk/__init__.py": "", "a/desk/bot.py": AGENT, "a/desk/words.py": ""}, "."),
        ("./desk/bot.py:agent", {"desk/bot.py": AGENT, "desk/words.py": ""}, "."),
        ("desk.bot:agent", {"back/desk/bot.py": AGENT, "back/desk/words.py": ""}, "back"),
        ("my bots/json.py:agent", {"my bots/json.py": AGENT.replace(".words", "words"), "my bots/words.py": ""}, "."),
        ("report:agent", {"report.py": AGENT.replace(".words", "words"), "words.py": ""}, "."),
    ],
)
async def test_the_object_is_found_in_any_layout(tmp_path, name, files, cwd):
    files = {path: "WORD = 'found'" if path.endswith("words.py") else text for path, text in files.items()}
    assert await reply(tmp_path, files, name=name, cwd=cwd) == "found"


async def test_a_script_is_run_up_to_its_first_call_of_the_agent(tmp_path):
    code = """
        def agent(message, deps): return deps + suffix
        if __name__ == "__main__":
            with open("words.txt") as file:
                suffix, deps = "!", file.read()
                print(agent(input(), deps))
    """
    assert await reply(tmp_path, {"app.py": code, "words.txt": "set up"}, script=True, context="app:deps") == "set up!"


async def test_the_projects_own_environment_is_used_through_its_symlink(tmp_path):
    await asyncio.to_thread(subprocess.run, [sys.executable, "-m", "venv", "--without-pip", tmp_path / "back/.venv"])
    packages = next((tmp_path / "back/.venv").glob("lib/*/site-packages"))
    (packages / "only_here.py").write_text("")
    code = "import only_here, shutil, sys\ndef agent(message): return f\"{sys.prefix} {shutil.which('python')}\""
    for written in (None, "back/.venv/bin/python", "back/.venv"):
        said = await reply(tmp_path, {"back/app.py": code}, name="back/app.py:agent", python=written)
        assert said.endswith("back/.venv/bin/python")


async def test_with_no_environment_the_python_on_path_is_used(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(Path(sys.executable).resolve())
    code = "import sys\ndef agent(message): return sys.executable"
    assert (await reply(tmp_path, code, python=None, env={"PATH": str(tmp_path / "bin")})).endswith("/bin/python")


async def test_the_nearest_env_file_fills_in_what_is_not_set_and_its_secrets_are_masked(tmp_path):
    files = {
        ".env": "A=far",
        "desk/.env": "export A='near' # a comment\nB=file\nC=file\nSHOP_API_KEY=k-0123456789abcdef",
        "desk/bot.py": "import os\nagent = lambda m: ' '.join(map(os.getenv, ('A', 'B', 'C', 'SHOP_API_KEY')))",
    }
    (turn,) = await chat(tmp_path, files, name="desk.bot:agent", env={"B": "profile"}, variables={"C": "shell"})
    assert turn.reply == "near profile shell ${SHOP_API_KEY}"
    assert "0123456789" not in turn.model_dump_json()


async def test_langgraph_json_names_the_env_file(tmp_path):
    files = {"langgraph.json": '{"env": "dev.env"}', "dev.env": "A=dev", ".env": "A=other"}
    assert await reply(tmp_path, {**files, "app.py": "import os\nagent = lambda m: os.environ['A']"}) == "dev"


@pytest.mark.parametrize(
    ("code", "options", "parts"),
    [
        ("import not_installed", {}, [Path(sys.executable).name, "'not_installed'", "app.py:1", "`invoke.python`"]),
        ("", {"name": "nowhere.app:agent"}, ["No module named 'nowhere'", "`invoke.cwd`"]),
        ("", {"name": "gone.py:agent"}, ["there is no file `gone.py`"]),
        ("", {"name": "app"}, ["`package.module:name`"]),
        ("", {"cwd": "gone"}, ["no folder `gone`"]),
        ("", {"python": ".venv/bin/python"}, ["no interpreter at `.venv/bin/python`"]),
        ("", {"python": "false"}, ["exited with code 1", "Python 3.9"]),
        ("def answer(message): ...", {}, ["`app` has no `agent`", "It has `answer`."]),
        ("agent = 3", {}, ["gives int", "Pydantic AI"]),
        ("def agent(): return agent", {}, ["Rook cannot call"]),
        ("class agent:\n  def run(self, text): ...\n  def load(self, path): ...", {}, ["as in `app:agent().run`."]),
        ("class Desk:\n  def ask(self, query): ...\nagent = Desk()", {}, ["as in `app:agent.ask`."]),
        ("def agent(message, tenant): ...", {}, ["`tenant`", "a default"]),
        ("import os\nos.environ['NOT_SET']", {}, ["KeyError: 'NOT_SET' at app.py:2", "`.env`"]),
        ("input()", {}, ["`invoke.script: true`"]),
        ("def agent(:", {}, ["SyntaxError", "app.py", "`invoke.python`"]),
    ],
)
async def test_an_object_that_cannot_be_loaded_says_why_and_how_to_fix_it(tmp_path, code, options, parts):
    message = await start_error(tmp_path, code, **options)
    assert [part for part in parts if part not in message] == []
