"""The events of Google's Agent Development Kit, as `adk api_server` sends them from `/run` and `/run_sse`.

The server writes their fields in camel case and Agent Engine in snake case, so they are read by their plain keys.
"""

import re
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import quote

from rook_tui.domain.profile import Profile
from rook_tui.protocols.answer import AT_TOKEN_LIMIT, member, pick, plain_key, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data, listed_objects
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.strings import as_text

_RUN = re.compile(r"([^?#]*)/run(?:_sse)?/?(\?[^#]*)?")
_CONFIRMATION, _INPUT, _CREDENTIAL = "adk_request_confirmation", "adk_request_input", "adk_request_credential"
_BLOCKED = ("SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "JAILBREAK", "MODEL_ARMOR")
# A session that exists gets 409, or 400 from an older server. A gateway may offer only the route that runs the agent.
_NO_SESSION_NEEDED = (400, 403, 404, 405, 409)


@dataclass(slots=True)
class _Session:
    exists: bool = False
    questions: dict[str, str] = field(default_factory=dict)
    """What the last turn asked of the user: the name of each of ADK's own calls, by its id."""


class AdkDecoder(Decoder):
    name = "adk"
    title = "ADK"

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.shows_calls = False
        self._keys = count()
        self._growing: dict[tuple[str, str, bool], tuple[int, list[str]]] = {}
        """The key and the pieces of each message that will come again whole, by author, branch and whether thought."""
        self._questions: dict[str, str] = {}
        self._held: set[str] = set()
        """The calls that wait for a confirmation or a sign-in."""
        self._more_expected = False
        self._output: Any = None

    @classmethod
    def recognises(cls, event: Event) -> bool:
        first = as_object(event.data[0] if isinstance(event.data, list) and event.data else event.data)
        if "author" not in first:
            return first.keys() == {"error", "error_details"} and "error_type" in member(first, "error_details")
        return "invocationId" in first or "invocation_id" in first or "parts" in member(first, "content")

    def read(self, event: Event) -> None:
        for item in listed_objects(event.data):
            if "author" in item:
                self._read_event(item)
            elif item.get("error"):
                self.answer.error, self.answer.error_kind = as_text(item["error"]), "crashed"

    def _read_event(self, event: Json) -> None:
        self.shows_calls = True
        author, actions = word(event.get("author")), member(event, "actions")
        parts = objects(member(event, "content").get("parts"))
        if author != "user":
            for thought in (True, False):
                text = "".join(word(part.get("text")) for part in parts if bool(part.get("thought")) is thought)
                self._add_words(event, text, thought)
        # A partial event's calls and usage come again in the whole one, and only that one is acted on.
        if event.get("partial"):
            return
        self.answer.usage = total([self.answer.usage, usage_from(pick(event, "usagemetadata"))])
        self._output = event.get("output", self._output)
        for requests in ("requestedtoolconfirmations", "requestedauthconfigs"):
            self._held.update(as_object(pick(actions, requests)))
        self._read_error(event, recovered=bool(parts))
        if parts or pick(event, "finishreason", "errorcode"):
            self._more_expected = False
        for part in parts:
            self._read_part(part, event)
        if pick(actions, "skipsummarization") or pick(actions, "escalate") or pick(actions, "endofagent"):
            self._more_expected = False
        if successor := word(pick(actions, "transfertoagent")):
            self.timeline.hand_off(successor, speaker=author)

    def _add_words(self, event: Json, text: str, thought: bool) -> None:
        author = word(event.get("author"))
        add = self.timeline.think if thought else self.timeline.say
        place = (author, word(event.get("branch")), thought)
        if event.get("partial"):
            if text:
                key, pieces = self._growing.setdefault(place, (next(self._keys), []))
                pieces.append(text)
                add(text, key, speaker=author)
            return
        if not (text or member(event, "content") or pick(event, "finishreason", "errorcode")):
            return
        key, pieces = self._growing.pop(place, (next(self._keys), []))
        streamed = "".join(pieces).strip()
        if streamed in text:
            add(text, key, speaker=author, replace=True)
        elif text.strip() not in streamed:
            # A callback changed the reply after its pieces had gone out, so the user has had both.
            add(text, next(self._keys), speaker=author)

    def _read_part(self, part: Json, event: Json) -> None:
        author = word(event.get("author"))
        if call := as_object(pick(part, "functioncall")):
            self._read_call(call, event)
        elif response := as_object(pick(part, "functionresponse")):
            self._read_response(response, author)
        elif code := as_object(pick(part, "executablecode")):
            self.timeline.call(None, "code_execution", code, speaker=author)
        elif (ran := as_object(pick(part, "codeexecutionresult"))) and (
            waiting := self.timeline.unanswered(name="code_execution")
        ):
            self.timeline.settle(waiting, ran.get("output"), failed=ran.get("outcome") not in (None, "OUTCOME_OK"))

    def _read_call(self, call: Json, event: Json) -> None:
        call_id, name, arguments = word(call.get("id")), word(call.get("name")), member(call, "args")
        author, long_running = word(event.get("author")), pick(event, "longrunningtoolids")
        self.answer.add_asked(name, arguments)
        if name == _CONFIRMATION:
            self._questions[call_id] = name
            original = as_object(pick(arguments, "originalfunctioncall"))
            original_id, tool = word(original.get("id")), word(original.get("name"))
            self._held.add(original_id)
            if tool and not self.timeline.unanswered(original_id, tool):
                self.timeline.call(original_id, tool, original.get("args"), speaker=author)
        elif name == _INPUT:
            self._questions[call_id] = name
            self.timeline.say(word(arguments.get("message")), next(self._keys), speaker=author)
        elif name == _CREDENTIAL:
            self.answer.notes.append("The agent asked its user to sign in to a tool, which Rook cannot do.")
        elif name:
            self.timeline.call(call_id, name, call.get("args"), speaker=author)
            if isinstance(long_running, list) and call_id in long_running:
                self.answer.notes.append(f"{name} is a long-running tool, so its work may go on after this turn.")
            else:
                self._more_expected = True

    def _read_response(self, response: Json, author: str) -> None:
        call_id, name, result = word(response.get("id")), word(response.get("name")), response.get("response")
        # A call that is held gets a stand-in for its result.
        if name in (_CONFIRMATION, _INPUT, _CREDENTIAL) or (call_id and call_id in self._held):
            return
        call = self.timeline.unanswered(call_id, name or None)
        if call is None and name:
            call = self.timeline.call(call_id, name, speaker=author)
        if call:
            # `error` is the key that the format sets aside for a failure, and `isError` is an MCP tool's flag.
            error = as_object(result).get("error")
            failed = bool(error) or as_object(result).get("isError") is True
            self.timeline.settle(
                call, result, failed=failed, status="rejected" if never_ran(word(error)) else "executed"
            )
            self._more_expected = True

    def _read_error(self, event: Json, *, recovered: bool) -> None:
        answer, code = self.answer, word(pick(event, "errorcode"))
        if "MAX_TOKENS" in (code, pick(event, "finishreason")):
            answer.notes.append(AT_TOKEN_LIMIT)
        elif code not in ("", "STOP"):
            answer.error = ": ".join(filter(None, (code, word(pick(event, "errormessage")))))
            answer.error_kind = "declined" if code in _BLOCKED else "outcome_unknown"
        elif answer.error and recovered:
            answer.notes.append(f"The run went on after an error: {answer.error}")
            answer.error = ""

    def finish(self) -> None:
        """No event says that a run is over. It was cut if a message, a call or a result still lacks what follows it."""
        unfinished = bool(self._growing) or (self._more_expected and not (self._held or self._questions))
        self.answer.cut = self.answer.streamed and unfinished and not self.answer.error
        if self.shows_calls:
            self.turn.memory[self.name] = _Session(exists=True, questions=self._questions)

    def reply(self) -> str:
        """A workflow may end in a node's output, with no words."""
        return "\n".join(self.timeline.closing_messages) or ("" if self._output is None else as_text(self._output))

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        return _has_message(body) and (_RUN.fullmatch(url) is not None or pick(body, "appname") is not None)

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        return profile.invoke is not None and _has_message(profile.invoke.body)

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        if not _has_message(body := request.body):
            return []
        session: _Session = turn.memory.get(cls.name) or _Session()
        # A user of its own keeps one conversation's `user:` state and memories from the next.
        user = body.setdefault(_key(body, "userId"), turn.session)
        session_id = body.setdefault(_key(body, "sessionId"), turn.session)
        if session.questions:
            parts = [_answer(call_id, name, turn) for call_id, name in session.questions.items()]
            body[_key(body, "newMessage")] = {"role": "user", "parts": parts}
        app, address = pick(body, "appname"), _RUN.fullmatch(request.url)
        if session.exists or not app or not address:
            return []
        app, user, session_id = (quote(as_text(name), safe="") for name in (app, user, session_id))
        url = f"{address[1]}/apps/{app}/users/{user}/sessions/{session_id}{address[2] or ''}"
        return [Request("POST", url, turn.session_state, tolerated=() if turn.session_state else _NO_SESSION_NEEDED)]


def _has_message(body: Any) -> bool:
    return isinstance(body, dict) and ("newMessage" in body or "new_message" in body)


def _key(body: Json, name: str) -> str:
    """The field as the request spells it, since the server takes either spelling."""
    return next((key for key in body if plain_key(key) == plain_key(name)), name)


def _answer(call_id: str, name: str, turn: TurnState) -> Json:
    """ADK refuses a message that has both text and an answer, so a confirmation goes without the user's words."""
    if name == _CONFIRMATION:
        response: Json = {"confirmed": turn.approves}
    else:
        response = as_object(as_data(turn.sent)) or {"result": turn.sent}
    return {"functionResponse": {"id": call_id, "name": name, "response": response}}
