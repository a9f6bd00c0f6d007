"""A Streamlit page, run with no browser by Streamlit's own test harness. The message is typed into it."""

from __future__ import annotations

import ast
import importlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .adapter import Adapter, SetupError, Turn
from .report import Report

_NO_TIME_LIMIT = 24 * 3600  # Rook keeps the profile's own.
_TEXTS = "markdown text code json html latex caption title header subheader metric info success warning error".split()
_TABLES = ("table", "dataframe", "arrow_table", "arrow_data_frame")
_FOLDED = ("expander", "expandable", "status")
_ASKS_FOR_KEY = re.compile(r"(?i)api.?key")


class _Shown(NamedTuple):
    speaker: str
    """`user`, `agent`, or empty outside a chat bubble."""
    text: str


class StreamlitAdapter(Adapter):
    title = "Streamlit"
    sees_calls = False
    takes_session_state = True

    def __init__(self, file: str, report: Report) -> None:
        ast.parse(Path(file).read_bytes(), file)  # The harness would show an empty page for a syntax error.
        harness = importlib.import_module("streamlit.testing.v1").AppTest
        super().__init__(harness.from_file(file, default_timeout=_NO_TIME_LIMIT), None, report)
        self._has_begun = False
        self._reply: list[str] = []
        if not any((folder / ".streamlit/secrets.toml").is_file() for folder in (Path.cwd(), Path.home())):
            self.agent.secrets.update(_keys())
        self._run()
        if self._fill_in_keys():
            self._run()
        if not (self._chat_inputs() or self._boxes()):
            shown = " ".join(part.text for part in _shown(self.agent.main))[-300:]
            raise SetupError(
                f"The page opens with no `st.chat_input` or text box that takes a message. It shows “{shown}”. "
                "If a login or an upload comes first, name the function that takes the message instead."
            )

    def send(self, turn: Turn) -> None:
        if not self._has_begun:
            for name, value in turn.session_state.items():
                self.agent.session_state[name] = value
        self._has_begun = True
        before = list(_shown(self.agent.main))
        self._type(turn.message)
        self._run()
        after = list(_shown(self.agent.main))
        reply = _reply(before, after, turn.message)
        # A form shows each answer in the place of the last, so the same answer twice adds nothing to the page.
        if reply or self.agent.chat_input or len(after) != len(before):
            self._reply = reply
        self.report.say_whole("\n\n".join(self._reply))

    def _run(self) -> None:
        """An error that the page shows with its traceback is raised here, under its own name."""
        self.agent.run()
        for error in self.agent.exception:
            if not error.proto.is_warning:
                raise type(error.proto.type.rpartition(".")[2], (Exception,), {})(error.message)

    def _fill_in_keys(self) -> bool:
        """An empty box such as “OpenAI API key” gets the key that the page already has in its environment."""
        keys, filled = _keys(), False
        for box in self.agent.text_input:
            names = (f"{word.upper()}_API_KEY" for word in re.findall(r"[A-Za-z]+", box.label))
            key = next((keys[name] for name in names if name in keys), None)
            if key and not box.value and _ASKS_FOR_KEY.search(box.label):
                box.set_value(key)
                filled = True
        return filled

    def _chat_inputs(self) -> list[Any]:
        return _enabled(self.agent.chat_input)

    def _boxes(self) -> list[Any]:
        boxes = _enabled([*self.agent.main.text_area, *self.agent.main.text_input])
        return [box for box in boxes if not _ASKS_FOR_KEY.search(box.label)]

    def _type(self, message: str) -> None:
        if chat_inputs := self._chat_inputs():
            chat_inputs[0].set_value(message)
            return
        if self.agent.chat_input:
            raise SetupError("The page has disabled its `st.chat_input`, so no message can be typed.")
        boxes, buttons = self._boxes(), self.agent.main.button
        if len(boxes) != 1 or len(buttons) > 1:
            raise SetupError(
                f"The page has no `st.chat_input`, and among its {len(boxes)} text boxes and {len(buttons)} buttons "
                "Rook cannot tell which send a message. Name the function that takes the message instead."
            )
        boxes[0].set_value(message)
        if buttons and buttons[0].disabled:  # A page may enable it only once there is text.
            self._run()
        for button in _enabled(self.agent.main.button)[:1]:
            button.click()


def _enabled(widgets: Iterable[Any]) -> list[Any]:
    return [widget for widget in widgets if not widget.disabled]


def _keys() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.endswith("_API_KEY") and value}


def _shown(block: Any, speaker: str = "") -> Iterator[_Shown]:
    """The page's text from top to bottom, less what is folded away."""
    for child in block.children.values():
        if child.type == "chat_message":
            yield from _shown(child, "user" if child.name.lower() in ("user", "human") else "agent")
        elif child.type in _TEXTS:
            yield _Shown(speaker, str(child.value))
        elif child.type in _TABLES:
            yield _Shown(speaker, child.value.to_csv(index=False).strip())
        elif hasattr(child, "children") and child.type not in _FOLDED:
            yield from _shown(child, speaker)


def _reply(before: list[_Shown], after: list[_Shown], message: str) -> list[str]:
    """The agent's bubbles below the user's last, and the text that is new around them. With none, all that is new."""
    last = max((at for at, part in enumerate(after) if part.speaker == "user"), default=len(after))
    is_this_turn = last < len(after) and message.strip() in after[last].text
    bubbles = [part.text for part in after[last:] if part.speaker == "agent"] if is_this_turn else []
    old, new = Counter(before), []
    for part in after:
        old[part] -= 1
        is_left_out = part.speaker == "user" or (part.speaker and bubbles) or _repeats(part.text, message)
        if old[part] < 0 and not is_left_out:
            new.append(part.text)
    return bubbles + new


def _repeats(text: str, message: str) -> bool:
    """As in “**You:** the message”."""
    return re.fullmatch(rf"(?i)\W*(?:(?:you|user|human|me)\W+)?{re.escape(message.strip())}", text.strip()) is not None
