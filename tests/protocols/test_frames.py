import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.protocols.frames import Event, JsonLinesParser, SseParser, SseSplitter, line_events, sse_events

WORDS = ["data:", "data: ", "event: e", "id: 1", ":", "\n", "\r", "\r\n", '{"a": 1}', "x", "\ufeff", "\u2028"]
TEXT = st.lists(st.sampled_from(WORDS), max_size=16).map("".join)
CUTS = st.lists(st.integers(0, 60), max_size=20).map(sorted) | st.just(list(range(150)))


def fed(parser, text, cuts):
    chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return [found for chunk in chunks for found in parser.feed(chunk)] + parser.close()


@given(TEXT, CUTS)
def test_where_the_text_is_cut_makes_no_difference(text, cuts):
    assert fed(SseParser(), text, cuts) == sse_events(text)
    assert fed(JsonLinesParser(), text, cuts) == line_events(text)
    assert "".join(frame.text for frame in fed(SseSplitter(), text, cuts)) == text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_event_is_given_with_its_last_character(end):
    parser = SseParser()
    *early, last = map(parser.feed, f"\ufeffevent: e{end}: comment{end}data: [1,{end}data:2]{end}{end}")
    assert (any(early), last) == (False, [Event("e", [1, 2])])
    assert (parser.feed("data: a\u2028b"), parser.close(), parser.close()) == ([], [Event("", "a\u2028b")], [])


def test_an_lf_that_completes_a_line_already_given_is_no_blank_line():
    assert fed(SseParser(), "id: 1\rdata: a\r\ndata: b\n\n", [14]) == [Event("", "a\nb")]


def test_a_json_line_is_given_when_it_ends():
    parser = JsonLinesParser()
    assert parser.feed('starting\n{"a"') == [Event("", "starting")]
    assert parser.feed(': 1}\r\n\n{"b') == [Event("", {"a": 1})]
    assert [event.broken for event in parser.close()] == [True]


def test_a_frame_with_new_data_keeps_its_other_fields():
    (frame,) = SseSplitter().feed("id: 7\r\ndata: a\r\nevent: message\r\ndata: b\r\n\r\n")
    assert frame.with_data("c") == "id: 7\nevent: message\ndata: c\n\n"
