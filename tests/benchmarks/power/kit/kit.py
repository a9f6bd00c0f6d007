"""What the Python agents share: the server, and helpers for a stand-in."""

import json
import os
import random
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDINGS = random.Random(0)


def fault(name):
    return os.environ.get("FAULT") == name


def has(pattern, text):
    return re.search(pattern, text, re.IGNORECASE | re.DOTALL)


def say(*wordings):
    return WORDINGS.choice(wordings)


def serve(turn, reset):
    """`turn(message, memory, steps)` returns the reply and adds its tool calls to `steps`."""
    sessions = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.answer(200, {})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("content-length") or 0)) or "{}")
            if self.path == "/reset":
                reset()
                return self.answer(200, {})
            session, steps = body.get("session_id") or uuid.uuid4().hex, []
            try:
                reply = turn(body["input"], sessions.setdefault(session, {}), steps)
            except Exception as error:
                return self.answer(500, {"error": repr(error)})
            return self.answer(200, {"output": reply, "steps": steps, "session_id": session})

        def answer(self, status, data):
            content = json.dumps(data).encode()
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
