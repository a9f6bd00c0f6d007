"""Imports, constants and parameters across files, and source that is awkward to read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.explore.code.javascript import read_javascript
from rook_tui.explore.discover import discover
from rook_tui.explore.effects import writes
from rook_tui.explore.tree import scan


def names(agent):
    return [tool.name for tool in agent.tools]


def test_python_packages_and_a_prompt_in_a_file(only):
    agent = only(
        {
            "src/app/__init__.py": "",
            "src/app/tools/__init__.py": "from .stock import count as count_stock\nfrom . import orders",
            "src/app/tools/stock.py": "def count(): ...",
            "src/app/tools/orders.py": "def place_order(): ...\ndef unused(): ...",
            "src/app/settings.py": "import os\nclass Settings:\n    cap = int(os.getenv('CAP', 40))\n"
            "settings = Settings()",
            "src/app/prompts/system.md": "# Role\n\nYou run the store.\nNever order more than {cap} units.\n",
            "src/app/main.py": """
                from pathlib import Path
                from strands import Agent
                from app import tools
                from .settings import settings
                text = (Path(__file__).parent / "prompts" / "system.md").read_text().format(cap=settings.cap)
                Agent(system_prompt=text, tools=[tools.count_stock, tools.orders.place_order])
            """,
        }
    )
    assert names(agent) == ["count", "place_order"]
    (rule,) = agent.rules
    assert (rule.text, rule.source) == ("Never order more than 40 units.", "src/app/prompts/system.md:4")
    assert {"src/app/settings.py", "src/app/prompts/system.md"} <= set(agent.files)


def test_typescript_aliases_barrels_and_commonjs(only):
    agent = only(
        {
            "src/tools/index.ts": "export * from './a.js';\nexport { default as b } from './b';",
            "src/tools/a.ts": "export * from './index';\nexport const a = { description: 'Reads a.' };",
            "src/tools/b.ts": "export default { description: 'Reads b.' };",
            "src/more.cjs": "const c = { description: 'Reads c.' };\nmodule.exports = { c };",
            "src/prompt.json": '{"lines": ["You sort mail.", "Never open it."]}',
            "src/main.ts": """
                import { streamText } from 'ai';
                import { a, b } from '@/tools';
                import prompt from './prompt.json';
                const { c } = require('./more.cjs');
                streamText({ system: prompt.lines.join('\\n'), tools: { a, b, c } });
            """,
        }
    )
    assert [tool.description for tool in agent.tools] == ["Reads a.", "Reads b.", "Reads c."]
    assert agent.prompt == "You sort mail.\nNever open it."


def test_a_name_holds_what_was_last_put_in_it(find):
    code = """
        from agents import Agent
        def a(): ...
        def b(): ...
        tools = [a]
        Agent(name="First", tools=tools)
        tools = [b]
        Agent(name="Second", tools=tools)
    """
    assert [names(agent) for agent in find({"main.py": code})] == [["a"], ["b"]]


PYTHON_TOOL = '''
from enum import Enum
from typing import Annotated, Literal
from agents import Agent, RunContextWrapper
from pydantic import Field
class Speed(str, Enum):
    SLOW = "slow"
    FAST = "fast"
def ship(ctx: RunContextWrapper, count: Annotated[int, Field(gt=0, le=9)], speed: Speed,
         box: Literal["s", "l"] | None = None):
    """Ship.

    Args:
        count: How many.
    """
Agent(name="a", tools=[ship])
'''
ZOD_TOOL = """
import { streamText, tool } from 'ai';
import { z } from 'zod';
const SPEEDS = ['slow', 'fast'] as const;
streamText({ tools: { ship: tool({ description: 'Ship.', inputSchema: z.object({
  count: z.number().int().positive().max(9).describe('How many.'),
  speed: z.enum(SPEEDS), box: z.enum(['s', 'l']).optional(),
}).strict() }) } });
"""


@pytest.mark.parametrize("files", [{"a.py": PYTHON_TOOL}, {"a.ts": ZOD_TOOL}])
def test_parameters_have_types_choices_and_ranges(only, files):
    (tool,) = only(files).tools
    assert tool.description == "Ship."
    assert [each.brief() for each in tool.parameters] == [
        {"name": "count", "type": "integer", "description": "How many.", "minimum": 1, "maximum": 9},
        {"name": "speed", "type": "string", "choices": ["slow", "fast"]},
        {"name": "box", "type": "string", "required": False, "choices": ["s", "l"]},
    ]


@pytest.mark.parametrize(
    ("name", "description", "body", "expected"),
    [
        ("getOrder", "", "", False),
        ("order_status", "", "", False),
        ("order_pizza", "", "", True),
        ("get_or_create_user", "", "", True),
        ("check_in", "", "", True),
        ("weather", "", "return requests.get(url)", False),
        ("tidy", "", "db.execute('DELETE FROM t')", True),
        ("mystery", "", "", True),
        ("sql", "Read-only access.", "", False),
    ],
)
def test_whether_a_tool_writes(name, description, body, expected):
    assert writes(name, description, body) is expected


AGENT = "from agents import Agent\nAgent(name='a', instructions='Never rest, ever.', tools=TOOLS)\n"


@pytest.mark.parametrize(
    "before",
    [
        "def grow(x):\n    return grow(x + [x]) + grow([x, x])\nTOOLS = grow([])\n",
        "TOOLS = OTHER\nOTHER = TOOLS\n",
        "TOOLS = {}\nTOOLS['self'] = TOOLS\n",
        "class A(B): ...\nclass B(A): ...\nTOOLS = A().tools\n",
        "a0 = 'x'\n" + "".join(f"a{n + 1} = a{n} + a{n}\n" for n in range(300)) + "TOOLS = [{'name': a300}]\n",
        "type Id = str\ndef first[T](x: T): ...\nTOOLS = f'{row['id']}'\n",
    ],
)
def test_tangled_or_newer_code_does_not_hide_the_agent(only, before):
    assert only({"main.py": before + AGENT}).prompt == "Never rest, ever."


@pytest.mark.parametrize(
    "encode", [lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"), lambda t: t.encode("utf-16")]
)
def test_files_saved_on_windows(only, encode):
    assert only({"main.py": encode("TOOLS = []\n" + AGENT)}).rules[0].source == "main.py:3"


def test_a_broken_file_is_named_and_the_rest_are_read(project, write):
    deep = "from agents import Agent\nx = " + "(" * 500 + ")" * 500
    write(
        {"ok.py": AGENT, "broken.py": "from agents import Agent\nAgent(", "deep.py": deep, "big.py": b"#" * 2_200_000}
    )
    tree = scan(project, project)
    assert [agent.file for agent in discover(tree)] == ["ok.py"]
    assert sorted(each.split(" ")[0] for each in tree.skipped) == ["big.py:", "broken.py:2:", "deep.py:2:"]


_TOKENS = (
    "import export const { } ( ) [ ] => = , ; . ... a 'b' `c${ new class from default function * for of : \n".split(" ")
)


@given(st.lists(st.sampled_from(_TOKENS), max_size=30))
def test_any_javascript_can_be_lowered(tokens):
    assert read_javascript("a.ts", " ".join(tokens)).file == "a.ts"
