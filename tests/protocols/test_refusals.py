import pytest

from rook_tui.protocols.refusals import never_ran

NOTICES = [
    "User rejected the tool call for `refund` with id 7. The tool was not executed.",
    "User rejected the tool call for `refund` with reason: too much",
    "Tool call limit exceeded. Do not call 'refund' again.",
    "Error: teleport is not a valid tool, try one of [refund].",
    "Error invoking tool 'refund' with kwargs {} with error:\n order: Field required",
    "<tool_use_error>Error: No such tool available: Teleport</tool_use_error>",
    "Claude requested permissions to write to out.txt, but you haven't granted it yet.",
    "Tool execution was not approved.",
    "The tool call was denied.",
    "This tool call is rejected.",
    '{"error": "Invoking `refund()` failed as the following mandatory input parameters are not present:\\norder"}',
    "Tool execution blocked by hook. Tool: refund",
    "Unknown tool: teleport",
]


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_counts_only_where_it_opens_the_result(notice):
    assert never_ran(notice)
    assert not never_ran(f"Found in the log: {notice}")


@pytest.mark.parametrize(
    "result",
    [
        "",
        "Refund failed: card expired",
        "<tool_use_error>Error calling tool (refund): card expired</tool_use_error>",
        "Error executing tool 'refund' with kwargs {} with error:\n card expired",
        "An error occurred while running the tool.",
        "Tool execution cancelled locally; remote execution may have continued",
        "Tool not found in aisle 4, so one was ordered.",
        '{"error": "card expired"}',
        '{"error": "This tool call is rejected.", "refunded": 40}',
        '{"error": ',
    ],
)
def test_a_tool_that_ran_and_failed_did_run(result):
    assert not never_ran(result)
