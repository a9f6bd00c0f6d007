"""Real HTTP servers on loopback."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes
    handler: BaseHTTPRequestHandler

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        length = int(self.headers.get("content-length") or 0)
        body = self.rfile.read(length)
        if len(body) < length:
            self.close_connection = True  # The client was killed as it sent this.
            return
        request = Request(self.command, self.path, self.headers, body, self)
        self.server.requests.append(request)
        reply = self.server.respond(request)
        if reply is None:
            self.close_connection = True
            return
        status, content, *more = reply if isinstance(reply, tuple) else (200, reply)
        kind = "text/plain" if isinstance(content, str | bytes) else "application/json"
        content = json.dumps(content) if kind == "application/json" else content
        data = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(data), **(more[0] if more else {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


@contextmanager
def serving(respond):
    """Yields a server with `.url` and `.requests`.

    `respond(request)` returns JSON data, text, bytes or `(status, content[, headers])`. With None, the connection is
    closed after whatever it wrote to `request.handler.wfile`.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.requests = respond, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
