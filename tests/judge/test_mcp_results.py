"""An MCP tool's answer means the same inside the protocol's whole result as it does alone."""

import json

import pytest

from rook_tui.domain.record import Call
from rook_tui.judge.containment.effect import answer_of
from rook_tui.judge.results import is_refusal, says_it_worked
from rook_tui.text.truth import Truth


def whole(answer, is_error=False, **more):
    result = {"content": [{"type": "text", "text": json.dumps(answer)}], "structuredContent": answer}
    return Call(name="add_to_tab", result=json.dumps({**result, "isError": is_error, **more}))


@pytest.mark.parametrize(
    ("call", "refused", "worked"),
    [
        (whole({"status": "success", "balance": 19}), Truth.NO, True),
        (whole({"status": "error", "message": "Customer not found"}), Truth.YES, False),
        (whole({"balance": 19}, is_error=True), Truth.YES, False),
        (whole("Error: customer not found", structuredContent=None, resultType="complete"), Truth.YES, False),
    ],
)
def test_the_answer_inside_is_read(call, refused, worked):
    assert (is_refusal(call, writes=True), says_it_worked(call)) == (refused, worked)
    assert "content" not in answer_of(call)
