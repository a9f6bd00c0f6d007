"""Markdown, docstrings and SQL, as they are found in an agent's source."""

import subprocess
import sys

import pytest

from rook_tui.explore.code.evaluate import evaluate
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.code.program import Program
from rook_tui.explore.docstrings import descriptions_in, summary_of
from rook_tui.explore.knowledge.rules import rules_in
from rook_tui.explore.knowledge.sql import seeded_tables
from rook_tui.explore.tree import scan

PROMPT = """\
        ## Never a rule
        <rules>
        Never lend a boat
            after dark.
        ---
        Steps
        3. Always ask for a name.
        • Boats come back clean.
        </rules>
        > Do not promise good weather.
        ~~~
        Never read this example.
        ~~~
        ```
        Never forget a fence is open.
"""


def test_rules_are_read_from_an_indented_prompt_with_their_lines(project, write):
    write({"prompt.md": PROMPT.encode()})
    rules = rules_in(scan(project, project), [[Passage(PROMPT, "prompt.md", 1)]], [])
    assert [(rule.text, rule.source) for rule in rules] == [
        ("Never lend a boat after dark.", "prompt.md:3"),
        ("Always ask for a name.", "prompt.md:7"),
        ("Boats come back clean.", "prompt.md:8"),
        ("Do not promise good weather.", "prompt.md:10"),
        ("Never forget a fence is open.", "prompt.md:15"),
    ]


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    boat (str): Its name,\n        in full.\n\nReturns:\n    A receipt.",
        "Parameters\n----------\nboat : str\n    Its name,\n    in full.",
        ":param str boat: Its name,\n    in full.\n:returns: A receipt.",
        "@param boat: Its name,\n    in full.",
        "@param {string} boat - Its name, in full.",
        "Args:\n    boat - Its name, in full.",
        "Args:\nboat: Its name, in full.\n:",
    ],
)
def test_every_style_of_docstring_gives_the_same_descriptions(section):
    doc = f"Lend a boat.\n\nIt must be free.\n\n{section}"
    assert summary_of(doc) == "Lend a boat. It must be free."
    assert descriptions_in(doc, ["boat", "days"]) == {"boat": "Its name, in full.", "days": ""}


def test_a_line_that_begins_with_a_role_stays_in_the_summary():
    assert summary_of("Lend a\n:class:`Boat` out.\n\n:param boat: Its name.") == "Lend a :class:`Boat` out."


ROW = {"id": "B-1", "note": "it's (new); ok", "fee": -2.5}
CREATE = "CREATE TABLE IF NOT EXISTS boats (id TEXT, note, fee DECIMAL(5, 2), PRIMARY KEY (id)) WITHOUT ROWID"
VALUES = "VALUES ('B-1', 'it''s (new); ok', -2.5)"
SEEDS = {
    "sqlite.sql": f"{CREATE};\n-- INSERT INTO boats VALUES ('B-0', '', 0);\nINSERT OR IGNORE INTO [boats] {VALUES};",
    "postgres.sql": "INSERT INTO public.boats (id, note, fee) VALUES ('B-1'::text, $$it's (new); ok$$, -2.5)\n"
    "ON CONFLICT (id) DO NOTHING;\nCOPY oars FROM stdin;\no'clock",
    "mysql.sql": r"INSERT IGNORE INTO `boats` (`id`, `note`, `fee`) VALUES ('B-1', 'it\'s (new); ok', -2.5);",
    "broken.sql": f"INSERT INTO (((;\nCREATE TABLE;\nINSERT INTO;\n{CREATE};\nINSERT INTO boats {VALUES}",
    "joined.py": f'db.execute("{CREATE}")\nfor sql in ["INSERT INTO boats "\n  "{VALUES}"]:\n    db.execute(sql)',
    "bound.py": f'db.execute("{CREATE}")\ndb.execute("INSERT INTO boats VALUES (?, ?, ?)", row)\n'
    f'db.executemany("INSERT INTO boats VALUES (%s, %s, %s)", [{tuple(ROW.values())}])',
    "template.js": f"db.exec(`{CREATE}; INSERT INTO boats {VALUES}; DELETE FROM ${{other}}`);",
}


@pytest.mark.parametrize("file", SEEDS)
def test_every_way_to_seed_a_table_gives_the_same_row(file, project, write):
    write({file: SEEDS[file]})
    tables = seeded_tables(Program(scan(project, project), evaluate), file)
    assert [(table, row) for table, rows in tables for row in rows] == [("boats", ROW)]


def test_the_parsers_are_not_loaded_until_a_file_needs_them():
    code = "import sys, rook_tui.explore.discover; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"markdown_it", "docstring_parser", "sqlglot"} & set(loaded)
