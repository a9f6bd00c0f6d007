"""A scripted model on loopback that speaks all four APIs."""

import json
from contextlib import contextmanager
from secrets import token_hex

from rook_tui.domain.stand_in import ModelRequest, Reply, ToolCall
from rook_tui.protocols.answering.encoding import encoded, read_request
from tests.support.servers import serving

REAL_KEY = "sk-real-5c1f0d9e77aa43b2c6d8"
_APIS = {"/chat/completions": "openai", "/responses": "responses", "/messages": "anthropic", "ontent": "gemini"}


def calling(tool, **arguments):
    return Reply(calls=(ToolCall(f"call_{token_hex(8)}", tool, arguments),))


def clerk(request):
    """Opens a ticket, closes it by the id that the tool minted, and says so."""
    said = request.user_messages[-1] if request.user_messages else ""
    if said.startswith("Classify: "):
        return Reply(f"{said.split()[-1]}=fine")
    if "ask me" in said:
        return Reply("What is it about?")
    if not request.results:
        return calling("open_ticket", subject="printer")
    last = json.loads(request.results[-1].text)
    if "ticket" in last and "only open" in said:
        return Reply(f"ok, opened {last['ticket']}.")
    if "ticket" in last:
        return calling("close_ticket", subject=last["ticket"])
    return Reply(f"ok, I have closed {last['closed']}.")


@contextmanager
def upstream(monkeypatch, model=clerk):
    """`server.model` may be replaced. Afterwards the address is a closed port, and there is no key."""

    def respond(request):
        path = request.path.partition("?")[0]
        api = next(api for ending, api in _APIS.items() if path.endswith(ending))
        asked = read_request(ModelRequest("POST", path, request.body, request.json), api)
        raw = encoded(asked, server.model(asked))
        return raw.status, raw.body, {"content-type": raw.content_type, "retry-after-ms": 1}

    keys = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY")
    with serving(respond) as server:
        server.model = model
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        for name in keys:
            monkeypatch.setenv(name, REAL_KEY)
        yield server
    for name in keys:
        monkeypatch.delenv(name)
