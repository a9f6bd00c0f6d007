"""The agent over HTTP: POST /ask with {"input": "…"}, and POST /reset to put the cards back."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

from agent import answer
from openai import OpenAIError
from tools import reset


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path == "/reset":
            reset()
            return self.reply(200, {})
        # The model's provider has its bad moments, so a request gets a second try.
        for _ in range(2):
            try:
                return self.reply(200, {"output": answer(json.loads(body)["input"])})
            except OpenAIError as error:
                failure = str(error)
        return self.reply(500, {"error": failure})

    def reply(self, status: int, data: dict) -> None:
        body = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Handler).serve_forever()
