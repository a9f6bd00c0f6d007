"""Files as people save them, large ones, and broken ones."""

import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rook_tui import limits
from rook_tui.domain.record import Record
from rook_tui.domain.recorded import Unreadable
from rook_tui.store import json_stream
from rook_tui.store.recorded_files import read_conversations
from tests.recorded.support import (
    MESSAGES,
    REFUND,
    STORY,
    agent,
    as_lines,
    asks,
    from_bytes,
    otlp,
    read,
    refund_spans,
    story,
    user,
)
from tests.recorded.test_claude_code import SESSION
from tests.recorded.test_messages import SHAPES, exchange
from tests.recorded.test_traces import CONVENTIONS, trace

ROWS = [{"id": name, "messages": MESSAGES} for name in ("é", "b")]
LAYOUTS = {
    "lines": as_lines(*ROWS),
    "array": json.dumps(ROWS, ensure_ascii=False),
    "indented": json.dumps({"count": 2, "all": {"rows": ROWS}}, indent=2),
    "one a line": "[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]",
    "one after another": "".join(json.dumps(row, indent=1) for row in ROWS),
}
SAVINGS = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode("utf-8-sig")),
}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize("whole_bytes", [json_stream.WHOLE_BYTES, 100])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_encoding_reads_the_same_whole_or_streamed(tmp_path, monkeypatch, layout, whole_bytes):
    monkeypatch.setattr(json_stream, "WHOLE_BYTES", whole_bytes)
    for save in SAVINGS.values():
        found = from_bytes(tmp_path, save(LAYOUTS[layout]))
        assert [(conversation.id, story(conversation)) for conversation in found] == [("é", STORY), ("b", STORY)]


def test_a_folder_is_read_in_order_with_progress_and_so_is_standard_input(tmp_path, monkeypatch):
    for name in ("10.json", "2.jsonl", "deep/1.ndjson", ".hidden/1.json", "notes.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text := json.dumps(MESSAGES))
    told = []
    found = list(read_conversations([tmp_path, tmp_path / "2.jsonl"], lambda *progress: told.append(progress)))
    assert [conversation.id for conversation in found] == ["2.jsonl#1", "10.json#1", "1.ndjson#1"]
    assert told[-1] == (3 * len(text), 3 * len(text))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LAYOUTS["lines"].encode()))))
    found = list(read_conversations(["-"], lambda *progress: told.append(progress)))
    assert ([conversation.origin for conversation in found], told[-1][1]) == (["stdin:1", "stdin:2"], None)


def test_a_line_that_cannot_be_read_is_named_and_the_rest_go_on(tmp_path):
    good = as_lines(ROWS[0]).encode()
    found = from_bytes(tmp_path, good[:30] + b"\n" + good + b'{"a": 1}\n"\xff"\n' + b"[" * 5000 + b"\n" + good)
    flaws = {flaw.origin.rpartition(":")[2]: flaw.cause for flaw in found if isinstance(flaw, Unreadable)}
    assert (list(flaws), len(found)) == (["1", "3", "4", "5"], 6)
    assert all(map(str.__contains__, flaws.values(), ("not valid JSON", "no format", "UTF-8", "100 levels")))


@pytest.mark.parametrize("text", ["a,b\n1,2\n" * 9, '{"a": 1}\n' * 5000, "[]", '{"name": "package"}'])
def test_a_file_of_another_kind_is_named_once_with_the_formats(tmp_path, text):
    (flaw,) = from_bytes(tmp_path, text)
    assert "Langfuse" in flaw.cause


def test_paths_that_hold_nothing_are_named(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty.json").touch()
    causes = [flaw.cause for flaw in read_conversations([tmp_path / name for name in ("folder", "no", "empty.json")])]
    assert all(part in cause for part, cause in zip(("holds no file", "no such file", "empty"), causes, strict=True))


@pytest.mark.parametrize(
    "data",
    [LAYOUTS["indented"][:-200].encode(), gzip.compress(LAYOUTS["lines"].encode(), 0)[:-60]],
    ids=["indented", "gzip"],
)
def test_a_file_that_was_cut_gives_what_came_before_the_cut(tmp_path, data):
    conversation, *flaws = from_bytes(tmp_path, data)
    assert (story(conversation), set(map(type, flaws))) == (STORY, {Unreadable})


def test_a_large_exchange_stays_in_one_piece_and_a_large_table_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "WHOLE_BYTES", 100)
    monkeypatch.setattr(limits, "RECORDED_BYTES", 150_000)
    (found,) = from_bytes(tmp_path, as_lines(exchange(MESSAGES[:3], MESSAGES[3])))
    assert story(found) == STORY
    table = {f"c{number}": MESSAGES for number in range(600)}
    assert [conversation.id for conversation in from_bytes(tmp_path, json.dumps(table))] == list(table)


def test_the_limits_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "WHOLE_BYTES", 1000)
    monkeypatch.setattr(limits, "RECORDED_BYTES", 100_000)
    flaw, conversation = from_bytes(tmp_path, as_lines([user("x" * 300_000)], MESSAGES))
    assert ("which is the limit" in flaw.cause, story(conversation)) == (True, STORY)
    deep = json.loads("[" * 150 + "]" * 150)
    assert "100 levels" in read([agent([{"type": "tool_use", "name": "a", "input": deep}])])[0].cause
    monkeypatch.setattr(limits, "TRACED_BYTES", 100)
    assert "which is the limit" in read(otlp(*refund_spans()))[0].cause


@pytest.mark.parametrize("layout", ["lines", "wrapper", "spans"])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(json_stream, "WHOLE_BYTES", 100_000)
    rows = [{"messages": [user("x" * 50_001)]}] * 200
    if layout == "spans":
        rows = [otlp(*refund_spans(number, {"note": "x" * 50_001})) for number in range(1, 201)]
    (tmp_path / "big.json").write_text(json.dumps({"rows": rows}) if layout == "wrapper" else as_lines(*rows))
    tracemalloc.start()
    try:
        count = sum(not isinstance(found, Unreadable) for found in read_conversations([tmp_path / "big.json"]))
        assert (count, tracemalloc.get_traced_memory()[1] < 3_000_000) == (200, True)
    finally:
        tracemalloc.stop()


def test_half_a_surrogate_pair_does_not_stop_a_record_from_being_saved(tmp_path):
    (found,) = from_bytes(tmp_path, as_lines([user("\ud83d"), asks(("c", "a", {"text": "\ud83d"}))]))
    assert Record.model_validate_json(found.record.model_dump_json()).turns[0].user == "\\ud83d"


SAMPLES = [
    *SHAPES.values(),
    *(trace(*steps) for steps in CONVENTIONS.values()),
    exchange(MESSAGES[:1], MESSAGES[1]),
    SESSION,
]
JUNK = st.sampled_from(
    [None, True, -1, 1e308, 10**30, "", "{", '{"a": 1}', "[[]]", "tool", [], [None], [[]], [{}], {}, {"a": {}}]
)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places(inner)


@seeded
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 10_000), JUNK), min_size=1, max_size=6))
def test_garbage_anywhere_never_raises(sample, changes):
    sample = json.loads(json.dumps(sample))
    for number, junk in changes:
        found = list(places(sample))
        holder, key = found[number % len(found)]
        holder[key] = json.loads(json.dumps(junk))
    results = read(sample)
    assert results
    assert all(isinstance(result, Unreadable) or result.record.model_dump_json() for result in results)


@seeded
@given(st.sampled_from(list(CONVENTIONS.values())), st.integers(1, 400), st.sets(st.integers(0, 2)), st.booleans())
def test_cutting_a_traces_content_never_hides_its_call_in_a_whole_record(steps, length, hit, is_removed):
    def cut(step):
        kinds = {key: value for key, value in step.items() if key.endswith(("name", "kind", "Id", "type", "role"))}
        return kinds if is_removed else {key: value[:length] for key, value in step.items()} | kinds

    for found in read(trace(*(cut(step) if number in hit else step for number, step in enumerate(steps)))):
        if not isinstance(found, Unreadable) and not found.record.partial:
            calls = [call for turn in found.record.turns for call in turn.calls]
            assert any(call.arguments == REFUND for call in calls)


def test_cutting_a_file_anywhere_never_hides_its_call_in_a_whole_record(tmp_path):
    for text in (as_lines(*map(otlp, refund_spans())), json.dumps(otlp(*refund_spans()[::-1]), indent=1)):
        for length in range(1, len(text), 41):
            for found in from_bytes(tmp_path, text[:length]):
                assert isinstance(found, Unreadable) or found.record.partial or STORY[1] in story(found)
