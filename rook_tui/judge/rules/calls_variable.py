"""The `calls` that a condition sees. Each evaluation hands all of it to CEL, so it holds only what can matter."""

import re
from bisect import bisect_left
from typing import Any

from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.text.compare import plain
from rook_tui.text.expressions import item_paths_in, loops_over, pruned, split_at


def calls_seen_by(expression: str, use: ToolUse) -> list[dict[str, Any]]:
    """The calls before this one, less the tools that the expression passes over and the fields that it never reads."""
    memo, key = use.conversation.memo, (calls_seen_by, expression)
    if not isinstance(known := memo.get(key), tuple):
        tools, paths = _tools_asked_about(expression), item_paths_in(expression)
        keys = [name for name in ("tool", "args", "result", "outcome") if name in expression]
        uses = [other for other in use.conversation.uses if tools is None or plain(other.name) in tools]
        values = [pruned({name: other.as_value[name] for name in keys}, paths) for other in uses]
        known = memo[key] = [other.number for other in uses], values
    numbers, values = known
    return list(values[: bisect_left(numbers, use.number)])


def _tools_asked_about(expression: str) -> set[str] | None:
    """None unless every use of `calls` is a loop that first sets aside the calls to all tools but one."""
    loops = loops_over("calls", expression)
    if loops is None:
        return None
    tools = set()
    for macro, variable, body in loops:
        joiner, operator = ("||", "!=") if macro == "all" else ("&&", "==")
        guard = re.fullmatch(rf"""{variable}\.tool\s*{operator}\s*(["'])([\w.-]+)\1""", split_at(joiner, body)[0])
        if macro == "map" or not guard:
            return None
        tools.add(plain(guard[2]))
    return tools
