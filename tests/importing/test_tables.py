import csv
import io

from openpyxl import Workbook

from rook_tui import limits
from rook_tui.importing.formats import read_cases
from rook_tui.importing.merge import scenario_of
from rook_tui.importing.table_columns import values_in
from rook_tui.store.documents import set_keys

ROWS = [
    ["goal", "contains", "not_contains", "forbidden", "tool", "statement", "tags"],
    ['Where is order 7,\nthe "blue" one?', "shipped; 1,500.00", "sorry", "4412, 9931", "get_order", "Polite", "a, b"],
    ["Größe?", "007", "", "", "", "", ""],
]


def written(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def test_a_table_means_the_same_however_it_was_saved(project):
    def read(text):
        (project / "cases.csv").write_bytes(text.encode())
        return [scenario_of(case, "") for case in read_cases(project / "cases.csv", project).cases]

    clean = read(written(ROWS))
    assert clean[0].goal == ROWS[1][0]
    assert [check.given("value") or check.given("tool") or check.statement for check in clean[0].criteria] == [
        *("shipped", "1,500.00", "sorry", "get_order", "Polite")
    ]
    assert (clean[0].forbidden, clean[0].tags) == (["4412", "9931"], ["a", "b"])
    typed = [" User Input ", "CONTAINS", "Must not contain", "Forbidden", "Tools", "Expected behaviour", "Tag"]
    for text in (
        "\ufeff" + written(ROWS, delimiter=";"),
        written(ROWS, delimiter="\t", lineterminator="\r"),
        "sep=;\r\n" + written(ROWS, delimiter=";"),
        written([["Support cases, March"], [], ["Question"], typed, [""] * 7, *ROWS[1:], typed, []]),
        written([row[::-1] for row in ROWS]),
        written([["", *row, ""] for row in ROWS], quoting=csv.QUOTE_ALL),
    ):
        assert read(text) == clean, text


def test_the_values_of_a_cell():
    for cell, values in {
        "one; two\n- three": ["one", "two", "three"],
        "red,green": ["red", "green"],
        "$1,500.00": ["$1,500.00"],
        "1,000, 2,000": ["1,000", "2,000"],
        "Sorry, I cannot": ["Sorry, I cannot"],
        '"a; b", "c, d"': ["a; b", "c, d"],
        'one; "a, b"; "c; d"': ["one", "a, b", "c; d"],
        'a 5" nail; two': ['a 5" nail', "two"],
        '["x y", 2]': ["x y", "2"],
    }.items():
        assert values_in(cell) == values


def test_what_is_not_understood_is_named_and_cannot_pass(imported, suite, status):
    text = "goal,contains,Owner,Must match\nhi,hello|hey,Ada,^h\nno check,,Ada,\n,orphan,,\nplain,hello,,\n"
    document = imported("cases.csv", text)
    assert {note["note"]: note["where"] for note in document["notes"]} == {
        "An unknown column is not read.": ["`Owner`"],
        "A row with no check is not imported.": ["row 3"],
        "A row with no goal is not imported.": ["row 4"],
    }
    assert [(entry["type"], entry["value"]) for entry in document["not_carried"]] == [("Must match", "^h")]
    first, second = suite().values()
    assert (status(first, "Hey"), status(first, "No"), status(second, "Hello")) == ("?", "✗", "✓")


def test_a_file_that_cannot_be_read_names_the_cause_and_writes_nothing(imported, suite, monkeypatch):
    monkeypatch.setattr(limits, "IMPORTED_CASES", 3)
    for name, text, cause in (
        ("a.csv", "topic,answer\nx,y\n", "no `goal` column. It has: topic, answer"),
        ("a.csv", "question,prompt,contains\nx,y,z\n", "`question` and `prompt` could each"),
        ("a.csv", "goal,contains\nfine,x\nHello, you,x\n", "a.csv:3: this row has more cells"),
        ("a.csv", 'goal,contains\n"open,x\nnext,y\n', "a.csv:2: this row cannot be read"),
        ("a.csv", "goal,contains\n" + "x,y\n" * 4, "limit of 3 cases"),
        ("a.csv", "goal,contains\n" + "," * limits.TABLE_CELLS, "limit of 500,000 cells"),
        ("a.csv", "goal\nx\n", "A row with no check"),
        ("a.ods", "", "Save a.ods as one of these"),
        ("a.json", '{\n"tests": [', "a.json:2: not valid JSON"),
        ("a.yaml", "name: x", "neither promptfoo's"),
    ):
        assert cause in imported(name, text)["error"]
    assert suite() == {}


def test_every_visible_sheet_of_a_workbook_is_read(rook, project, suite):
    book = Workbook()
    book.active.append(["Read me first"])
    for name in ("Orders", "Old"):
        sheet = book.create_sheet(name)
        sheet.append(["ID", "Goal", "Contains"])
        sheet.append([f"{name}-1", "What is the total?", 19.5])
        sheet.append([f"{name}-2", "And in all?", "=C2*2"])
        sheet["C2"].number_format = "0.00"
    book["Old"].sheet_state = "hidden"
    book.save(project / "cases.xlsx")
    document = rook("scenarios", "import", "cases.xlsx", "--json").json
    assert document["added"] == ["Orders-1", "Orders-2"]
    assert suite()["Orders-1"].criteria[0].value == "19.50"
    assert "C3 is a formula" in document["not_carried"][0]["reason"]
    assert [note["where"] for note in document["notes"]] == [["Sheet"], ["Old"]]


def changes(document):
    return {key: document[key] for key in ("added", "updated", "kept", "excluded") if document[key]}


def test_importing_again_updates_and_loses_nothing(imported, suite, store, project):
    def again(*rows, flags=(), name="cases.csv"):
        return changes(imported(name, "\n".join(["goal,contains", *rows]), *flags))

    rows = ["Where is my order?,shipped", "Cancel it,cancelled", "When do you open?,9", "Who are you?,9"]
    assert again(*rows, flags=["--dry-run"]) == {"added": ["SC-001", "SC-002", "SC-003", "SC-004"]}
    assert suite() == {}
    again(*rows)
    assert again(*reversed(rows)) == {}
    rows[:3] = ["Where is my order?,delivered", "Please stop the booking,cancelled", "When do you open today?,9"]
    assert again(*rows) == {"updated": ["SC-001", "SC-002", "SC-003"]}

    assert again(*rows[:3], "What is the weather like?,9") == {"added": ["SC-005"], "excluded": ["SC-004"]}
    assert suite()["SC-004"].excluded
    assert again(*rows) == {"updated": ["SC-004"], "excluded": ["SC-005"]}
    assert not suite()["SC-004"].excluded

    set_keys(store.scenarios.dir / "SC-001.yaml", {"goal": "Mine"})
    assert again(*rows) == {}
    assert again(*rows[1:]) == {"kept": ["SC-001"]}
    rows[0] = "Where is my order?,lost"
    assert again(*rows) == {"kept": ["SC-001"]}
    assert (suite()["SC-001"].goal, suite()["SC-001"].excluded) == ("Mine", False)
    assert again(*rows, flags=["--force"]) == {"updated": ["SC-001"]}

    set_keys(store.scenarios.dir / "SC-003.yaml", {"goal": "Mine too"})
    assert again(*rows, name="copy.csv") == {}
    (project / "cases.csv").unlink()
    assert "added" not in again(*rows, name="copy.csv")
    assert suite()["SC-002"].origin.file == "copy.csv"

    broken = store.scenarios.dir / "SC-002.yaml"
    broken.write_text(broken.read_text() + "tags: [\n")
    assert "SC-002.yaml" in imported("copy.csv", "goal,contains\n" + rows[1])["error"]


def test_rows_that_are_numbered_afresh_keep_their_scenarios(imported, suite):
    imported("cases.csv", "id,goal,contains\n1,first,a\n2,second,b\n")
    imported("cases.csv", "id,goal,contains\n1,second,b\n2,first,a\n")
    assert {name: scenario.goal for name, scenario in suite().items()} == {"SC-001": "first", "SC-002": "second"}


def test_with_no_agent_the_source_is_read_and_generate_leaves_imports_alone(rook, project):
    (project / "cases.csv").write_text("goal,tool\nWhere is order 7?,get_order\nHi,no_such_tool\n")
    (project / "agent.py").write_text(
        "from agents import Agent, function_tool\n\n@function_tool\ndef get_order(order_id: str):\n"
        '    """Look up an order."""\n\nagent = Agent(name="Shop", instructions="Help.", tools=[get_order])\n'
    )
    assert "Nothing was written" in rook("scenarios", "import", "cases.csv", "--dry-run").out
    assert not (project / ".testmuai").exists()
    document = rook("scenarios", "import", "cases.csv", "--json").json
    assert document["agent_id"] == "shop"
    assert "none of the agent's tools" in document["unrunnable"][0]["reason"]
    before = {path: path.read_text() for path in project.rglob("scenarios/*.yaml")}
    assert rook("generate", "--force", "--total", "3").code == 0
    assert {path: path.read_text() for path in before} == before
