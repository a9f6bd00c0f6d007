import pytest

from rook_tui.errors import RookError
from rook_tui.store.yaml_reader import Dialect, line_of, parse_yaml


def test_an_alias_has_the_value_of_its_latest_anchor():
    text = "a: &x 1\nb: *x\nvalue: &x 2\nc: *x\n"
    assert parse_yaml(text, "x", Dialect(frozenset({"value"}))) == {"a": 1, "b": 1, "value": "2", "c": "2"}
    assert line_of(text, ["c"]) == 4


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\nb: *bold", r"x:2: `\*bold` names no earlier anchor"),
        ("a: 1\nb: &b [*b]", r"x:2: `\*b` names no earlier anchor"),
        ("a: 1\nb: {{goal}}", "x:2: a key must be text"),
        ("a: 1\n<<: [1]", "x:2: `<<` merges only mappings"),
        ("[" * 101 + "1" + "]" * 101, "x:1: nested deeper"),
        ("&a " + "[" * 500 + "]" * 500, "x:1: nested deeper"),
    ],
    ids=lambda value: value[:16],
)
def test_an_error_names_its_line(text, said):
    with pytest.raises(RookError, match=said):
        parse_yaml(text, "x")


def test_data_may_nest_up_to_the_limit():
    text = "[" * 100 + "1" + "]" * 100
    assert str(parse_yaml(text, "x")) == text
