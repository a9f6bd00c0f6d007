"""Code below the commands names no command and no flag. It carries a typed step instead."""

import ast
import re
from pathlib import Path

import pytest

import rook_tui
from rook_tui.commands.catalog import COMMANDS
from rook_tui.commands.spec import SHARED

PACKAGE = Path(rook_tui.__file__).parent
FRONT_ENDS = ("__main__.py", "cli", "tui", "commands", "api", "pytest_plugin.py")
EXEMPT = {
    "text/next_steps.py": "It is the table of words.",
    "store/servers.py": "The released `source` of an added server is the command that added it.",
    "guard/entry.py": "It is the guard's own front end, and installed hooks depend on what it prints.",
    "guard/rules": "They list the flags of other programs.",
    "guard/shell": "It lists the flags of other programs.",
    "guard/gate.py": "It words the guard's answer to a coding agent.",
    "guard/wiring/claude_code.py": "It writes the hook's command line.",
    "guard/wiring/hermes.py": "It signs the file that it writes, and knows that file again by its text.",
}

GROUPS = {name.split()[0] for name in COMMANDS}
FLAGS = {param.flag for command in COMMANDS.values() for param in (*command.params, *SHARED) if param.flag}
NAMES_A_COMMAND = re.compile(rf"\brook (?:(?:{'|'.join(GROUPS)})\b|--|$)")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def names_a_command_or_flag(text):
    # A lone word such as "--verbose" is an argument for another program, not a message.
    is_message = " " in text or "`" in text
    return bool(NAMES_A_COMMAND.search(text) or (is_message and FLAGS.intersection(FLAG.findall(text))))


def offending_lines(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = (node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [node.lineno for node in strings if node not in docstrings and names_a_command_or_flag(node.value)]


def test_nothing_below_the_commands_names_a_command_or_a_flag():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        name, source = path.relative_to(PACKAGE), path.read_text()
        worth_parsing = name.parts[0] not in FRONT_ENDS and ("rook " in source or "--" in source)
        if worth_parsing and (lines := offending_lines(source)):
            found[name.as_posix()] = lines
    assert {name: lines for name, lines in found.items() if not name.startswith(tuple(EXEMPT))} == {}
    assert [exempt for exempt in EXEMPT if not any(name.startswith(exempt) for name in found)] == []


@pytest.mark.parametrize(
    ("source", "offends"),
    [
        ('fail("Run `rook explore`.")', True),
        ('fail(f"Or run `rook {name}`.")', True),
        ('fail(f"`--max-gap` is {gap}.")', True),
        ('"""`rook doctor`, with `--json`."""', False),
        ('start(["claude", "--verbose"])', False),
        ('say("Run `pi -p` with `--approve`.")', False),
    ],
)
def test_the_search_tells_advice_from_other_strings(source, offends):
    assert bool(offending_lines(source)) is offends


def test_each_example_in_the_help_can_be_typed_into_a_shell_as_it_is():
    examples = [(name, line) for name, command in COMMANDS.items() for line in command.examples]
    assert [line for name, line in examples if f"rook {name.split()[0]}" not in line] == []
