"""Dify's service API: chat, agent, chatflow, completion and workflow apps, blocking or streaming."""

from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import UNNAMED_TOOL, Call
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import Json
from rook_tui.text.strings import as_text

_SINGLE_TURN_PATHS = ("/completion-messages", "/workflows/run")
_PATHS = ("/chat-messages", *_SINGLE_TURN_PATHS)
_ACTING_NODES = ("tool", "http-request")
# An agent's steps have no error flag. In place of a result, Dify's tool engine writes one of these openings.
_NEVER_RAN = ("there is not a tool named ", "tool parameters validation error: ")
_RAISED = ("tool invoke error: ", "unknown error: ", "Please check your tool provider credentials")
# The label of an Agent node's log of one call, before the tool's name.
_CALL_LABEL = "CALL "


class DifyDecoder(Decoder):
    name = "dify"
    title = "Dify"
    example_body: ClassVar[Any] = {"query": "{{goal}}", "inputs": {}, "user": "rook", "response_mode": "streaming"}

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.shows_calls = False
        self._message_key = object()
        self._pieces: list[str] = []
        self._final: str | None = None
        self._is_agent = self._is_chat = False
        self._steps: dict[str, list[Call]] = {}
        self._silent_agent_nodes: set[str] = set()

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = member(event.data)
        if data.get("event") == "error":
            return {"message_id", "code", "status"} <= data.keys() or {"workflow_run_id", "code"} <= data.keys()
        if "workflow_run_id" in data:
            return "task_id" in data and isinstance(data.get("data"), dict)
        return isinstance(data.get("event"), str) and "task_id" in data and "message_id" in data

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        return url.partition("?")[0].endswith(_PATHS) and {"inputs", "user"} <= member(as_data(body)).keys()

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        if not (profile.invoke and profile.invoke.url):
            return False
        return _is_chat(profile.invoke.url, cls._body_of(profile))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        if not _is_chat(request.url, request.body):
            return []
        if known := turn.memory.get("dify.conversation"):
            request.body["conversation_id"] = known
        elif request.body.get("conversation_id") == turn.session:
            request.body["conversation_id"] = ""  # Dify answers 404 to an id that it did not make.
        # A conversation is found only for the user who began it.
        request.body["user"] = turn.memory.setdefault("dify.user", request.body["user"])
        return []

    def read(self, event: Event) -> None:
        item = member(event.data)
        kind, data = word(item.get("event")), member(item, "data")
        self._is_chat = self._is_chat or bool(item.get("message_id"))
        if conversation := word(item.get("conversation_id")):
            self.answer.conversation_id, self.answer.conversation_key = conversation, "conversation_id"
            self.turn.memory["dify.conversation"] = conversation
        self.answer.usage = usage_from(member(item, "metadata").get("usage")) or self.answer.usage
        if kind == "agent_thought":
            self._read_step(item)
        elif kind == "agent_log":
            self._read_log(data)
        elif kind.startswith("node_"):
            self._read_node(kind, data)
        elif kind.startswith("workflow_") or (not kind and "workflow_run_id" in item):
            self._read_workflow(kind or "workflow_finished", data)
        elif kind == "error":
            self._read_error(item)
        elif kind == "message_end":
            self.answer.ending = self.answer.ending or kind
        else:
            self._read_words(kind, item, data)

    def _say(self, text: str) -> None:
        self._pieces.append(text)
        self.timeline.say(text, self._message_key)

    def _has_said(self, text: str) -> bool:
        return text.strip() in "".join(self._pieces)

    def _conclude(self, text: str) -> None:
        """This is the whole reply. What was streamed before it has reached the user all the same."""
        self._final = text
        if not self._has_said(text):
            self._message_key = object()
            self._say(text)

    def _read_words(self, kind: str, item: Json, data: Json) -> None:
        text = word(item.get("answer") or data.get("text"))
        if kind in ("message_replace", "text_replace"):
            if not self._has_said(text) and self._final is None:
                self.answer.notes.append("Dify's moderation replaced the reply.")
            self._conclude(text)
        elif kind == "message" and self._is_agent:
            self._conclude(text)  # The newer agents close with all of their answer.
        elif kind in ("message", "agent_message", "text_chunk"):
            self._is_agent = self._is_agent or kind == "agent_message"
            self._say(text)
        elif kind == "reasoning_chunk":
            self.timeline.think(word(data.get("reasoning")), ("node", word(data.get("node_id"))))
        elif kind == "human_input_required":
            self.timeline.say(word(data.get("form_content")), object())

    def _begin_call(self, call_id: str, name: str, arguments: Any) -> Call:
        self._message_key = object()
        return self.timeline.call(call_id, name, arguments)

    def _settle(self, call: Call, result: Any) -> None:
        if word(result).startswith(_NEVER_RAN):
            self.timeline.settle(call, result, status="rejected")
        else:
            self.timeline.settle(call, result, failed=word(result).startswith(_RAISED))

    def _read_step(self, step: Json) -> None:
        """An agent sends each step several times: empty, then with its calls, then with their results."""
        self.shows_calls = True
        step_id, thought = as_text(step.get("id") or step.get("position")), word(step.get("thought"))
        # A step's thought is often just the words that were streamed during it.
        if not self._has_said(thought):
            self.timeline.think(thought, step_id, replace=True)
        names = [name for name in word(step.get("tool")).split(";") if name]
        calls = self._steps.setdefault(step_id, [])
        calls += [self._begin_call(step_id, name, None) for name in names[len(calls) :]]
        for place, (call, name) in enumerate(zip(calls, names, strict=False)):
            # Arguments and results are kept by the tool's name, so only those of its last call in a step survive.
            is_kept = name not in names[place + 1 :]
            if is_kept and step.get("tool_input"):
                self.timeline.update(call, arguments=_for_tool(step["tool_input"], name, names))
            if step.get("observation"):
                self._settle(call, _for_tool(step["observation"], name, names) if is_kept else None)

    def _read_log(self, log: Json) -> None:
        """An Agent node in a workflow logs each call when it starts and when it ends."""
        self._silent_agent_nodes.discard(word(log.get("node_id")))
        if not (label := word(log.get("label"))).startswith(_CALL_LABEL):
            return
        log_id = word(log.get("id"))
        if log_id not in self._steps:
            self._steps[log_id] = [self._begin_call(log_id, label.removeprefix(_CALL_LABEL), None)]
        if log.get("status") == "start" or not self._steps[log_id]:
            return
        call, data = self._steps[log_id][0], member(log, "data")
        details = member(data, "output") if "tool_response" in member(data, "output") else data
        self.timeline.update(call, arguments=details.get("tool_call_input", details.get("tool_call_args")))
        result = details.get("tool_response", details.get("output"))
        if log.get("status") == "error":
            self.timeline.settle(call, log.get("error") or result, failed=True)
        else:
            self._settle(call, result)

    def _read_node(self, kind: str, node: Json) -> None:
        """A node that acts on the world is a call, named by its title. Each of its retries is another."""
        if node.get("node_type") == "agent" and kind == "node_started":
            self._silent_agent_nodes.add(word(node.get("node_id")))
        if node.get("node_type") not in _ACTING_NODES:
            return
        run_id, name = word(node.get("id")), word(node.get("title")) or node["node_type"]
        call = self.timeline.unanswered(run_id, name) or self._begin_call(run_id, name, None)
        if node.get("inputs") is not None:
            self.timeline.update(call, arguments=node["inputs"])
        if kind != "node_started":
            failed = kind == "node_retry" or node.get("status") in ("failed", "exception")
            self.timeline.settle(call, (failed and node.get("error")) or node.get("outputs"), failed=failed)

    def _read_workflow(self, kind: str, run: Json) -> None:
        answer, status = self.answer, run.get("status")
        if kind == "workflow_started":
            self.shows_calls = True
            return
        answer.ending = kind
        answer.usage = answer.usage or usage_from(run.get("total_tokens"))
        if status == "failed":
            answer.error, answer.error_kind = word(run.get("error")) or "The workflow failed.", "crashed"
        elif status == "stopped":
            answer.error = "The workflow was stopped before its end."
        elif kind == "workflow_paused" or status == "paused":
            answer.error = "The workflow waits for a person to fill in a form, which Rook does not do."
        elif status == "partial-succeeded":
            answer.notes.append("A node of the workflow failed, and the workflow went on.")
        if (outputs := member(run, "outputs")) and not self._is_chat:
            self._conclude(as_text(next(iter(outputs.values())) if len(outputs) == 1 else outputs))

    def _read_error(self, error: Json) -> None:
        if not self.answer.error:
            self.answer.error = word(error.get("message") or error.get("code")) or "The stream reported an error."
            self.answer.error_kind = "crashed" if error.get("status") == 500 else "outcome_unknown"

    def reply(self) -> str:
        return "".join(self.timeline.messages) if self._final is None else self._final

    def finish(self) -> None:
        super().finish()
        if not self._silent_agent_nodes:
            return
        self.shows_calls = False
        if self.timeline.calls:
            # Otherwise the calls of the other nodes would be taken for all that there were.
            self.timeline.call(None, UNNAMED_TOOL, status="executed")
            self.answer.notes.append("An Agent node logged none of its steps, so it counts as a call to any tool.")


def _is_chat(url: str, body: Any) -> bool:
    """Workflow and completion apps have no conversations."""
    return {"query", "user"} <= member(body).keys() and not url.partition("?")[0].endswith(_SINGLE_TURN_PATHS)


def _for_tool(value: Any, name: str, names: list[str]) -> Any:
    """A step's arguments or results are JSON with a member for each tool, though one tool's may stand alone."""
    by_tool = member(as_data(value))
    if by_tool and by_tool.keys() <= set(names):
        return by_tool.get(name)
    return value if len(set(names)) == 1 else None
