"""Model requests whose address is written in the agent's code."""

import json
import shutil
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rook_tui.domain.taps import ModelTap
from rook_tui.observe.model_tap.offline import dummy_keys
from rook_tui.targets import redirect
from tests.targets.support import ask

pytestmark = pytest.mark.usefixtures("project")
PYTHON = """
import asyncio, json, os, urllib.request, httpx, sitecustomize
secure, plain = os.environ["SECURE"], os.environ["PLAIN"]
offer = {"model": "m", "tools": []}
def post(url, body):
    return urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode())).read().decode()
async def later():
    async with httpx.AsyncClient() as client:
        return (await client.post(f"{secure}/v1beta/models/m:generateContent?alt=sse", json={"contents": []})).text
def embed(key):
    try:
        return httpx.post(f"{secure}/v1/embeddings", json={"model": "m"}, headers={"authorization": key}).text
    except httpx.ConnectError:
        return "left alone"
print(json.dumps([
    embed(os.environ["OPENAI_API_KEY"]),
    embed("of a search service"),
    urllib.request.urlopen(f"{secure}/v1/responses", json.dumps(offer).encode()).read().decode(),
    httpx.post(f"{secure}/api/v1/chat/completions", json={"model": "m"}).text,
    asyncio.run(later()),
    post(f"{secure}/v1/messages", offer),
    post(f"{plain}/v1/chat/completions", offer),
    post(f"{plain}/v1/chat/completions", {"model": "m"}),
    post(f"{plain}/v1/orders", offer),
    sitecustomize.OWN,
]))
"""
NODE = """
const { SECURE, PLAIN, OPENAI_API_KEY } = process.env;
const options = { method: "POST", body: JSON.stringify({ model: "m" }) };
const withKey = { ...options, headers: { authorization: OPENAI_API_KEY } };
const fetched = (...given) => fetch(...given).then((response) => response.text(), () => "left alone");
const requested = (...given) => new Promise((done) => {
  const read = (response) => response.once("data", (data) => done(String(data)));
  require("https").request(...given, read).on("error", () => done("left alone")).end();
});
Promise.all([
  fetched(`${SECURE}/v1/responses`, options),
  fetched(new Request(`${SECURE}/v1/responses`, options)),
  fetched(new Request(`${PLAIN}/v1/responses`, options)),
  fetched(`${SECURE}/v1/embeddings`, withKey),
  fetched(`${SECURE}/v1/embeddings`, options),
  requested({ ...options, hostname: "127.0.0.1", port: new URL(SECURE).port, path: "/v1/chat/completions" }),
  requested(`${SECURE}/v1/messages`, withKey),
  requested(`${SECURE}/v1/messages`, options),
]).then((paths) => console.log(JSON.stringify(paths)));
"""


class SaysItsPath(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def addresses():
    """One server is both the tap and the project's own. The provider's port refuses every connection."""
    with ThreadingHTTPServer(("127.0.0.1", 0), SaysItsPath) as server, socket.socket() as provider:
        provider.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        secure = f"https://127.0.0.1:{provider.getsockname()[1]}"
        yield {redirect.VARIABLE: f"{base}/tap", "PLAIN": f"{base}/own", "SECURE": secure, **dummy_keys(ModelTap(), ())}
        server.shutdown()


async def test_only_a_models_requests_go_to_the_tap_and_the_projects_own_start_up_file_still_runs(project, addresses):
    (project / "lib").mkdir()
    (project / "lib/sitecustomize.py").write_text("OWN = 'ran'")
    turn = await ask({"argv": [sys.executable, "-c", PYTHON], "env": {**addresses, "PYTHONPATH": "lib"}})
    assert turn.failure is None
    assert json.loads(turn.raw) == [
        "/tap/openai/embeddings",
        "left alone",
        "/tap/openai/responses",
        "/tap/openai/chat/completions",
        "/tap/gemini/v1beta/models/m:generateContent?alt=sse",
        "/tap/anthropic/v1/messages",
        "/tap/openai/chat/completions",
        "/own/v1/chat/completions",
        "/own/v1/orders",
        "ran",
    ]


def test_nothing_is_added_unless_rook_answers_for_the_model():
    assert redirect.redirecting({"PYTHONPATH": "lib"}) == {"PYTHONPATH": "lib"}


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_in_node(project, addresses):
    (project / "agent.js").write_text(NODE)
    turn = await ask({"argv": ["node", "agent.js"], "env": addresses})
    assert json.loads(turn.raw) == [
        "/tap/openai/responses",
        "/tap/openai/responses",
        "/own/v1/responses",
        "/tap/openai/embeddings",
        "left alone",
        "/tap/openai/chat/completions",
        "/tap/anthropic/v1/messages",
        "left alone",
    ]
