import pytest

from rook_tui.text.json_data import NOT_JSON, load_json, parse_json


def test_comments_are_read_only_where_they_are_asked_for():
    data = '{"a": 1, // why\n}'.encode("utf-8-sig")
    assert (load_json(data, comments=True), parse_json(data)) == ({"a": 1}, NOT_JSON)


@pytest.mark.parametrize("text", ["{", b"\xff{", "[" * 100_000], ids=["cut", "not UTF-8", "deep"])
def test_whatever_is_wrong_is_a_value_error(text):
    assert parse_json(text, any_depth=True) is NOT_JSON
    with pytest.raises(ValueError, match=r"column|decode|nested"):
        load_json(text, comments=True)


def test_only_a_tap_reads_past_the_limit_on_nesting():
    text = "[" * 150 + "]" * 150
    assert (parse_json(text), str(parse_json(text, any_depth=True))) == (NOT_JSON, text)
