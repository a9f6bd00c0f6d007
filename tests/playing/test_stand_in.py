"""The seam through which something answers in the model's place."""

import httpx
import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.job import Job
from rook_tui.domain.stand_in import Forward, StandIn
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.model_tap.proxy import open_proxy
from rook_tui.runner.attempt.recorder import prepared
from tests.observe.openai_api import openai_api
from tests.observe.rig import make_setup, record
from tests.playing.desks import desk_profile
from tests.playing.tap import playing
from tests.support.servers import free_port, serving
from tests.support.workspaces import scenario

PATH = "/openai/chat/completions"
ASKED = {
    "model": "m",
    "messages": [{"role": "user", "content": "When is high tide?"}],
    "tools": [{"type": "function", "function": {"name": "lookup"}}],
}


class Echo(StandIn):
    """Forwards the first request, and answers the next with the same bytes."""

    kept = None

    def answer(self, request):
        return self.kept or Forward()

    def forwarded(self, request, answer):
        self.request, self.kept = request, answer


@pytest.mark.parametrize("stream", [False, True])
async def test_a_forwarded_answer_is_shown_to_the_stand_in_and_can_be_given_again(stream):
    with openai_api() as api:
        call_log = CallLog(Agent(id="a", name="a"), turn=0)
        async with (
            open_proxy({"openai": f"{api.url}/v1"}, None) as proxy,
            httpx.AsyncClient(base_url=proxy.address, verify=False) as client,
        ):
            proxy.attach(call_log, [], echo := Echo())
            first, second = [await client.post(PATH, json={**ASKED, "stream": stream}) for _ in range(2)]
    assert (len(api.requests), second.content, echo.kept.complete) == (1, first.content, True)
    assert (echo.request.raw, echo.request.tools[0].name) == (first.request.content, "lookup")
    assert [call.name for call in call_log.calls[0]] == ["lookup", "lookup"]


@pytest.mark.parametrize(
    "path", ["openai/chat/completions", "openai/responses", "anthropic/v1/messages", "gemini/m:generateContent"]
)
async def test_a_request_of_any_shape_gets_an_answer(path):
    keys = "messages input contents tools functions tool_choice system response_format text toolConfig generationConfig"
    async with playing({"call": "a", "repeat": "forever"}) as proxy, httpx.AsyncClient(verify=False) as client:
        for odd in (None, 7, "a", [[]], [{"type": [], "name": {}, "tools": 1}], {"type": [], "name": [1], "mode": []}):
            response = await client.post(f"{proxy.address}/{path}", json=dict.fromkeys(keys.split(), odd))
            assert response.status_code == 200, odd
        assert (await client.post(f"{proxy.address}/{path}", content=b"\xff{")).status_code == 200


async def test_a_tap_with_a_fixed_port_sends_nothing_on_even_between_attempts(project):
    with serving(lambda _: (502, "")) as real:
        port = free_port()
        profile = {"invoke": {"url": real.url}, "taps": {"model": {"openai": real.url, "port": port}}}
        async with (
            prepared(make_setup(project, profile, plays_model=True), {}),
            httpx.AsyncClient(verify=False) as client,
        ):
            response = await client.post(f"http://127.0.0.1:{port}{PATH}", json=ASKED)
    assert (response.json()["choices"][0]["finish_reason"], real.requests) == ("stop", [])


async def test_an_agent_with_no_tap_is_not_called_for_a_script(project):
    profile = desk_profile(invoke={"argv": ["touch", "called"]}, taps={}).brief()
    done = await record(make_setup(project, profile), Job(scenario=scenario(model={"say": "ok"})))
    assert (done.failure.kind, (project / "called").exists()) == ("never_ran", False)
