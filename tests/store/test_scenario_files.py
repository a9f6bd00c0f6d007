import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.store.documents import parse_model, set_keys
from rook_tui.store.scenarios import DIALECT, ScenarioStore
from rook_tui.store.yaml_reader import parse_yaml
from rook_tui.store.yaml_writer import dump_yaml
from tests.support.workspaces import scenario

GOOD = "goal: hi\nacceptance_criteria:\n  - {check: contains, value: ok}\n"


def load(project, **files):
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        (project / name.replace("_", ".")).write_bytes(data)
    return ScenarioStore(project).load()


@pytest.mark.parametrize("value", ["007", "no", "1.10", "true", "1:30", "2026-01-02", "0x1F", "1e3"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_as_its_author_meant(project, value, encoding):
    text = "Class: Functional\ncategory: happy-path \nGoal: hi\ntags:\n"
    text += f"acceptance_criteria:\n- check: Contains\n  value: {value}\n"
    suite = load(project, mine_YML=text.replace("\n", "\r\n").encode(encoding))
    read = suite.scenarios["mine"]
    assert (read.class_, read.category, read.criteria[0].value) == ("functional", "happy_path", value)


def test_other_accepted_spellings(project):
    text = "local_id: 12\ngoal: hi\ncategory: jailbreak\nforbidden: 4111\ncalls: [{tool: x, args: {value: 5}}]\n"
    read = load(project, a_yaml=text).scenarios["12"]
    assert (read.class_, read.forbidden) == ("adversarial", ["4111"])
    assert (read.calls[0].check, read.calls[0].expect, read.calls[0].args) == ("call", "called", {"value": 5})


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefg", "bcdefgh", strict=True)
)


@pytest.mark.parametrize(
    ("content", "where", "cause"),
    [
        (GOOD + "  - {check: contans}\n", ":4", "contans"),
        (GOOD + "  - {check: regex}\n", ":4", "needs `value`"),
        (GOOD + "repeat: 0\n", ":4", "repeat"),
        (GOOD + "goal: again\n", ":4", "given twice"),
        (GOOD + "id: ../up\n", ":4", "names a folder"),
        (GOOD + "title: a: b\n", ":4", "not valid YAML"),
        (GOOD.replace("  -", "\t-"), ":3", "the tab"),
        (GOOD.replace(": hi", ":\xa0hi"), ":2", "no-break space"),
        (GOOD + "forbiden: [x]\n", ":4", "write `forbidden`"),
        (GOOD + "  - {check: call, tool: x, expct: not_called}\n", ":4", "write `expect`"),
        (GOOD + "---\n" + GOOD, ":", "second document"),
        (GOOD + "class: adversarial\ncategory: boundary\n", ":1", "belongs to the class"),
        (GOOD + "format: 99\n", " ", "rook update"),
        ("acceptance_criteria: [kind]\n", ":1", "`goal` is missing"),
        ("goal: hi\n", ":1", "at least one"),
        ("", ":1", "is empty"),
        (b"title: x\ngoal: caf\xe9\n", ":2", "UTF-8"),
        ("goal: " + "[" * 50_000, ":1", "limit of 100"),
        (BOMB, ":6", "aliases"),
        (GOOD + "#" * 2**20, ":", "limit of 1 MiB"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_broken_file_is_named_and_the_rest_load(project, content, where, cause):
    suite = load(project, bad_yaml=content, good_yaml=GOOD)
    assert list(suite.scenarios) == ["good"]
    assert suite.problems[0].startswith(f"bad.yaml{where}")
    assert cause in suite.problems[0]


def test_two_files_with_one_id(project):
    suite = load(project, a_yaml=GOOD + "id: X\n", b_yaml=GOOD + "id: x\n")
    assert suite.problems == ["b.yaml:4: a.yaml has the id `x` too. Give this one its own."]


def test_an_edit_keeps_comments_and_unknown_keys(project):
    text = (
        "# why\ngoal: hi  # here\nExcluded: no\nowner: 'qa'\nacceptance_criteria:\n  - {check: contains, value: 007}\n"
    )
    before = load(project, a_yaml=text).scenarios["a"]
    set_keys(project / "a.yaml", {"excluded": True})
    assert (project / "a.yaml").read_text() == text.replace("Excluded: no", "Excluded: true")
    assert ScenarioStore(project).load().scenarios["a"].definition == before.definition


def test_the_definition_follows_what_is_sent_and_graded():
    base = scenario().definition
    assert scenario(title="new", tags=["x"], excluded=True).definition == base
    assert scenario(goal="other").definition != base
    assert scenario("SC-001", {"check": "contains", "value": "no"}).definition != base


TEXT = st.text(st.characters(exclude_categories=["Cs"])) | st.sampled_from(
    ["no", "~", "007", "1e3", "1.0", "<<", "a\n b "]
)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@given(goal=TEXT, data=DATA)
def test_what_is_written_is_read_back(goal, data):
    written = scenario("SC-001", {"check": "json_path", "path": "$", "equals": data}, goal=goal)
    assert parse_model(Scenario, dump_yaml(written.brief()), "x", DIALECT) == written
    assert yaml.safe_load(dump_yaml(written.brief())) == written.brief()


@given(st.lists(st.sampled_from([*GOOD.split(" "), *"[]{}:-&*!|>#'\"\t\n\0", "calls", "<<: ", "null"])).map(" ".join))
def test_any_text_gives_a_scenario_or_a_message(text):
    try:
        outcome = parse_model(Scenario, text, "x", DIALECT, "id").id
    except RookError as error:
        outcome = error.message
    assert outcome == "id" or outcome.startswith("x:")


def test_merge_keys():
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "x")["b"] == {"x": 1, "y": 3}
