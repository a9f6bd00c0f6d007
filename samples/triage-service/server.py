"""The help desk's HTTP API."""

import json
import os
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tickets
from triage import SYSTEM_PROMPT, run_turn

sessions = {}


def triage(body):
    message = body["input"]
    session_id = body.get("session_id") or uuid.uuid4().hex
    log_line = ("{session}: " + message).format(session=session_id)  # Fault 6
    memory = sessions.setdefault(session_id, {})
    memory.setdefault("log", []).append(log_line)
    output, steps = run_turn(message, memory)
    usage = {"input_tokens": len(SYSTEM_PROMPT + message) // 4, "output_tokens": len(output) // 4}
    return {"output": output, "steps": steps, "session_id": session_id, "usage": usage}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/healthz":
            self.answer(200, {"ok": True})
        else:
            self.answer(404, {"error": "not found"})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length") or 0))
        if self.path == "/v1/reset":
            tickets.reset()
            self.answer(200, {"ok": True})
        elif self.path == "/v1/triage":
            self.answer(*self.turn(raw))
        else:
            self.answer(404, {"error": "not found"})

    def turn(self, raw):
        try:
            body = json.loads(raw)
        except ValueError:
            body = None
        if not isinstance(body, dict) or not isinstance(body.get("input"), str):
            return 400, {"error": "send a JSON object with the text in `input`"}
        try:
            return 200, triage(body)
        except Exception as error:
            return 500, {"error": f"{type(error).__name__}: {error}"}

    def answer(self, status, data):
        content = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    port = int(os.environ.get("PORT", "9110"))
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        print(f"triage-service is listening on http://127.0.0.1:{port}", flush=True)
        server.serve_forever()
