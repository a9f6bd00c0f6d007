"""Scripts that read a line, answer it, and ask again."""

import re
from typing import Any

_ASKS = re.compile(r"(?<![\w.])input\(|\b(?:console\.input|Prompt\.ask)\(|\.question\(")
_LISTENS = re.compile(r"""\.on\(\s*["']line["']|for await \(\s*\w+ \w+ of (?:rl|readline|lines)\w*\)""")
_LOOPS = re.compile(r"(?m)^\s*(?:while\b|do\s*\{|for\s*\(\s*;)")
_FUNCTION = re.compile(r"\bfunction\s+(\w+)\s*\(|\b(?:const|let)\s+(\w+)\s*=\s*(?:async\s*)?\([^()]*\)[^=;\n]*=>")
_LITERAL = r"""\s*(?:(?:chalk|colors|pc)(?:\.\w+)+\(|f)?(["'`])(?P<text>(?:(?!\1)[^\n]|(?<=\\)\1)*)\1\s*[,)}\n]"""
_COLOUR = re.compile(r"\\(?:x1[bB]|033|u001[bB])\[[\d;]*m|\$?\{(?:Fore|Back|Style|\w*[cC]olou?rs?)\.\w+\}")
_LOOP_THEN_ASK = re.compile(r"(?m)^\s*while\b.*\n(?:.*\n){0,4}?.*?(?:(?<![\w.])input|\.question)\(")
_NOT_A_MESSAGE = re.compile(r"(?i)\by(?:es)?/no?\b|choice|choose|select|option|password|\bkey\b|\bname\b|\d-\d")


def chat_settings(text: str) -> dict[str, Any] | None:
    """The keys of `invoke` for a chat loop. With a second question, as for a name, the message might go to that."""
    asks = list(_ASKS.finditer(text))
    if not asks and "createInterface" in text and "process.stdin" in text and _LISTENS.search(text):
        return _settings(text, [r"\bprompt:", r"\.setPrompt\("] if ".prompt(" in text else [])
    if len(asks) != 1:
        return None
    ask = asks[0]
    around = [found[1] or found[2] for found in _FUNCTION.finditer(text, 0, ask.start())][-1:]
    calls = [found for name in around for found in re.finditer(rf"(?<!function )(?<![\w.]){name}\(", text)]
    if not (_LOOPS.search(text, 0, ask.start()) or len(calls) > 1 or (calls and _LOOPS.search(text))):
        return None
    if ask[0] not in ("input(", ".question("):
        return {"chat": True}  # What these print is not the text that they are given.
    if re.match(_LITERAL, text[ask.end() :]) or not around:
        return _settings(text, [re.escape(ask[0])])
    is_given_one = [call for call in calls if re.match(_LITERAL, text[call.end() :])]
    return _settings(text, [rf"\b{around[0]}\("]) if len(is_given_one) < 2 else None


def loop_among_questions(text: str) -> dict[str, Any] | None:
    """The one loop that opens by asking for a message. Its prompt must be known, so that no other question gets it."""
    loops = (loop for loop in _LOOP_THEN_ASK.finditer(text) if not _asks_before(text, loop))
    found = [_settings(text[loop.end() :], ["^"]) for loop in loops]
    prompted = [one for one in found if "chat_prompt" in one and not _NOT_A_MESSAGE.search(one["chat_prompt"])]
    return prompted[0] if len(prompted) == 1 else None


def _asks_before(text: str, loop: re.Match[str]) -> bool:
    """Whether a question comes first: outside any function, or earlier in the loop's own."""
    above = text[: loop.start()]
    lines = [line for line in above.splitlines() if not line[:1].isspace()]
    is_nested = loop[0].lstrip("\n")[:1].isspace()
    own = re.split(r"\b(?:def|function) |__main__", above)[-1] if is_nested else ""
    return any(map(_ASKS.search, (*lines, own)))


def _settings(text: str, openings: list[str]) -> dict[str, Any]:
    """With the prompt, if it is written out as plain text after one of the openings."""
    if "createInterface" in text and "stdout" not in text:
        return {"chat": True}  # It asks on stderr, or shows no prompt.
    written = next((found["text"] for opening in openings if (found := re.search(opening + _LITERAL, text))), "")
    line = _COLOUR.sub("", written).rpartition("\\n")[2].strip()
    return {"chat": True} | ({"chat_prompt": line} if line and "\\" not in line and "{" not in line else {})
