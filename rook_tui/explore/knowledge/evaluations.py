"""Requests in evaluation files, with the calls that those expect: ADK's sets, and others that are shaped alike."""

import re
from collections.abc import Iterator
from typing import Any

from rook_tui.domain.agent import Example
from rook_tui.explore.code.data import parse_data
from rook_tui.explore.tree import Tree, within

_EVALUATION = re.compile(
    r"(?i)(?:\.test|eval_?set)\.json$|(?:^|/)(?:evals?|evaluations?)(?:[/_.-].*)?\.(?:jsonl?|ya?ml)$"
)
_REQUESTS = ("query", "user_content", "userContent", "input", "question", "prompt", "message", "request")
_CALLS = ("expected_tool_use", "tool_uses", "toolUses", "expected_tools", "expected_tool_calls", "expected_tool")
_CONVERSATIONS = ("conversation", "data", "turns")
_FILES = 10
_CASES = 200


def is_evaluation(name: str) -> bool:
    return bool(_EVALUATION.search(name))


def evaluation_files(tree: Tree, home: str) -> list[str]:
    return [name for name in tree.stamps if within(name, home) and is_evaluation(name.removeprefix(home))][:_FILES]


def evaluated_in(tree: Tree, file: str) -> Iterator[Example]:
    # A `.test.json` that is a plain list is one conversation. Any other list holds separate cases.
    for turns in list(_conversations(_parsed(tree, file), file.endswith(".test.json"), 0))[:_CASES]:
        earlier: list[str] = []
        for turn in turns:
            if text := _request(turn):
                tool, arguments = next(_expected_calls(turn), (None, {}))
                source = tree.locate(file, 1, text)
                yield Example(text=text, source=source, tool=tool, arguments=arguments, earlier=earlier)
                earlier = [*earlier, text]


def _parsed(tree: Tree, file: str) -> Any:
    """A file that cannot be read costs only its examples."""
    first_cases = "\n".join(tree.text(file).split("\n")[:_CASES]) if file.endswith(".jsonl") else None
    return parse_data(tree, file, first_cases)


def _conversations(data: Any, is_one: bool, depth: int) -> Iterator[list[Any]]:
    if depth > 4:
        return
    if isinstance(data, list) and is_one and any(map(_request, data)):
        yield data
    elif isinstance(data, list):
        for item in data[:_CASES]:
            yield from _conversations(item, False, depth + 1)
    elif _request(data):
        yield [data]
    elif isinstance(data, dict):
        for key, inner in data.items():
            yield from _conversations(inner, key in _CONVERSATIONS and depth > 0, depth + 1)


def _request(turn: Any) -> str:
    given = next((turn[key] for key in _REQUESTS if turn.get(key)), None) if isinstance(turn, dict) else None
    if isinstance(given, dict) and isinstance(given.get("parts"), list):
        given = " ".join(str(part.get("text") or "") for part in given["parts"] if isinstance(part, dict))
    return given.strip() if isinstance(given, str) and len(given) <= 1000 else ""


def _expected_calls(turn: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    inner = turn.get("intermediate_data") or turn.get("intermediateData")
    holder = inner if isinstance(inner, dict) else turn
    listed: Any = next((holder[key] for key in _CALLS if holder.get(key)), [])
    for call in listed if isinstance(listed, list) else [listed]:
        keys = call if isinstance(call, dict) else {"name": call}
        name = keys.get("tool_name") or keys.get("name")
        arguments = keys.get("tool_input") or keys.get("args") or keys.get("arguments")
        if isinstance(name, str) and name != "transfer_to_agent":
            yield name, {str(key): value for key, value in arguments.items()} if isinstance(arguments, dict) else {}
