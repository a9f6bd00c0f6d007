"""An agent that streams its replies in the AG-UI protocol, one piece each time that the test lets it."""

import json
import threading

from rook_tui.runner.capabilities import GREETING
from tests.support.workspaces import http_profile
from tests.tui.library import CARELESS, RENEWS, SCENARIOS

EVERYTHING = 10_000


def streaming_profile(url):
    return http_profile(url, protocol="ag-ui")


class Streamer:
    """It answers as CARELESS does. A piece is a call, its result, or a word of the reply."""

    def __init__(self):
        self.answers = dict(CARELESS)
        self.asked = []
        self._allowed = {}
        self._everything = False
        self._changed = threading.Condition()

    def allow(self, name, pieces=EVERYTHING):
        """Let the reply to this scenario go as far as this many pieces."""
        with self._changed:
            self._allowed[name] = pieces
            self._changed.notify_all()

    def release(self):
        with self._changed:
            self._everything = True
            self._changed.notify_all()

    def answer_to(self, name):
        return self.answers.get(name, RENEWS)

    def before_piece(self, name, number):
        with self._changed:
            self._changed.wait_for(lambda: self._everything or self._allowed.get(name, 0) > number, 120)

    def respond(self, request):
        goal = request.json["input"]
        name = next((scenario.id for scenario in SCENARIOS if scenario.goal == goal), goal)
        handler = request.handler
        handler.send_response(200)
        handler.send_header("content-type", "text/event-stream")
        handler.send_header("connection", "close")
        handler.end_headers()

        def send(*events):
            handler.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())
            handler.wfile.flush()

        send({"type": "RUN_STARTED", "threadId": "t", "runId": "r"})
        if goal != GREETING:
            self.asked.append(name)
        for number, piece in enumerate(_pieces(*self.answer_to(name))):
            if goal != GREETING:
                self.before_piece(name, number)
            send(*piece)
        send({"type": "TEXT_MESSAGE_END", "messageId": "m"}, {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"})


def _pieces(reply, calls):
    for number, call in enumerate(calls):
        about = {"toolCallId": f"c{number}"}
        yield (
            {"type": "TOOL_CALL_START", "toolCallName": call.name, **about},
            {"type": "TOOL_CALL_ARGS", "delta": json.dumps(call.arguments), **about},
            {"type": "TOOL_CALL_END", **about},
        )
        yield ({"type": "TOOL_CALL_RESULT", "messageId": f"r{number}", "content": json.dumps(call.result), **about},)
    for number, word in enumerate(reply.split(" ")):
        start = [] if number else [{"type": "TEXT_MESSAGE_START", "messageId": "m", "role": "assistant"}]
        yield (*start, {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": f" {word}" if number else word})
