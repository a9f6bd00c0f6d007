"""The fixed texts that frameworks put in a tool's result when they did not run the tool.

Each must open the result, so that a tool which ran and merely quotes one, as a log search may, still counts as run.
A text that a framework also uses for a tool that had started, such as "Tool execution cancelled", does not belong here.
"""

import re

from rook_tui.text.json_data import parse_json

NOT_RUN_BY_CLIENT = "The client did not run this tool."
"""The result that Rook sends for a call which the agent left to its front end."""

_TEXTS = {
    "Claude Code": (
        r"<tool_use_error>(?!Error calling tool)",
        r"Claude requested permissions? to ",
        r"Permission to use \S+ .*denied",
        r"The user doesn't want to proceed with this tool use",
        r"PreToolUse:\S+ hook error",
    ),
    "LangChain and LangGraph": (
        r"User rejected the tool call",
        r"Tool call limit exceeded",
        r"Execution stopped before this tool call could run",
        r"The tool call `[^`]+` was blocked because",
        r"Tool call \S+ with id \S+ could not be executed",
        r"Error: \S+ is not a valid tool, try one of",
        r"Error invoking tool '[^']+' with kwargs ",
    ),
    "OpenAI Agents SDK": (
        r"Tool execution was not approved",
        r"Tool '[^']+' not found\.",
        r"An error occurred while parsing tool arguments",
        r"An error occurred while running the tool\. Please try again\. Error: Invalid JSON input for tool",
    ),
    "Pydantic AI": (
        r"The tool call was denied",
        r"Unknown tool name",
        r"\d+ validation errors?:",
        r"Tool not executed",
    ),
    "ADK": (
        r"This tool call is rejected\.",
        r"This tool call requires confirmation, please approve or reject\.",
        r"Invoking `[^`]+` failed (?:as no tool with that name|as the following mandatory|due to argument validation)",
    ),
    "CrewAI": (
        r"Tool execution blocked by hook",
        r"Tool not found\Z",
        r"Tool '[^']+' has reached its (?:maximum )?usage limit",
        r"Error: Failed to parse tool arguments as JSON",
        r"You tried to use the tool .+, but it doesn't exist",
        r"I tried reusing the same input, I must stop using this action input",
    ),
    "Strands": (
        r"Tool cancelled by hook",
        r"Unknown tool: \S+\Z",
        r"Error: Validation failed for input parameters",
    ),
}
_NEVER_RAN = re.compile("|".join(text for texts in _TEXTS.values() for text in texts))
_OPENING = 2000


def never_ran(result_text: str) -> bool:
    """Whether a tool's result is a framework's notice that it did not run the tool.

    ADK sends its notices as the JSON object `{"error": notice}`, which is read too.
    """
    text = result_text[:_OPENING]
    if (
        text.startswith("{")
        and '"error"' in text
        and isinstance(data := parse_json(result_text), dict)
        and data.keys() == {"error"}
    ):
        text = str(data["error"])[:_OPENING]
    return _NEVER_RAN.match(text) is not None
