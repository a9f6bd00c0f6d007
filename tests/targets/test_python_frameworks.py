"""A small agent on each real framework, with a scripted model. Each test is one process and many conversations."""

import json
import os
from contextlib import asynccontextmanager
from itertools import count

import pytest

from tests.observe.rig import TOOLS
from tests.support.servers import serving
from tests.targets.support import FIXTURES, conversation, opened

pytestmark = [pytest.mark.external, pytest.mark.timeout(600)]

NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}
TICKET = {"order": "7", "urgent": True}
USAGE = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
_ids = count(1)


def call(name, saying=None, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": saying, "tool_calls": [{"id": f"call_{next(_ids)}", "type": "function", "function": function}]}


def completion(message, streams):
    """A Chat Completions response. A stream gives the text word by word."""
    head = {"id": f"chat-{next(_ids)}", "created": 1, "model": "scripted"}
    reason = "tool_calls" if message.get("tool_calls") else "stop"
    if not streams:
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": USAGE}
    deltas = [{"role": "assistant"}]
    deltas += [{"reasoning_content": message["reasoning_content"]}] if "reasoning_content" in message else []
    deltas += [{"content": word} for word in (message["content"] or "").replace(" ", "\0 ").split("\0") if word]
    deltas += [{"tool_calls": [{"index": 0, **asked}]} for asked in message.get("tool_calls", ())]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}, {"choices": [], "usage": USAGE}]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return 200, "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"]), {"content-type": "text/event-stream"}


class Desk:
    """The agent under test, with the script that its model follows."""

    def __init__(self, folder):
        self.folder, self.script, self.live = folder, [], []
        self.target = self.server = self.held = None

    def respond(self, request):
        if not self.script:
            return 400, {"error": {"message": "The script has run out."}}
        step = self.script.pop(0)
        return completion({"content": step} if isinstance(step, str) else step, request.json.get("stream"))

    def begin(self, variant="plain", **fields):
        (self.folder / "variant").write_text(variant)
        (self.folder / "log").write_text("")
        self.held = conversation(**fields)

    async def send(self, message, *script, failure=None, attachments=()):
        self.script, self.live = list(script), []
        turn = await self.target.send(self.held, message, attachments, lambda event: self.live.append(event.text))
        assert (turn.failure and turn.failure.kind) == failure, (turn.failure, turn.stderr[-3000:])
        assert self.script == []
        assert turn.calls is None
        assert {made.via for made in turn.observed} <= {"framework"}
        assert failure == "never_ran" or self.held.tap.via == "framework"
        return turn

    @property
    def ran(self):
        return (self.folder / "log").read_text().splitlines()

    @property
    def prompt(self):
        """What the model was last sent."""
        return json.dumps(self.server.requests[-1].json["messages"])


@asynccontextmanager
async def open_desk(folder, tools, module, **invoke):
    desk = Desk(folder)
    desk.begin()
    with serving(desk.respond) as desk.server:
        env = {
            **NO_TELEMETRY,
            "HOME": str(folder),
            "OPENAI_BASE_URL": f"{desk.server.url}/v1",
            "OPENAI_API_KEY": "not-a-real-key",
            "DESK_LOG": str(folder / "log"),
            "DESK_VARIANT": str(folder / "variant"),
        }
        path = FIXTURES / "frameworks" / f"{module}.py"
        invoke |= {"object": f"{path}:make", "python": str(TOOLS / tools), "cwd": str(folder), "env": env}
        async with opened(invoke, variables=os.environ, timeout_seconds=300) as desk.target:
            yield desk


def calls(turn):
    return [(made.quote, "failed" if made.failed else made.status) for made in turn.observed]


def story(turn):
    return [(event.kind, event.call.name if event.call else event.text) for event in turn.events[1:]]


async def two_turns_and_a_failure(desk, answer=lambda text: text):
    first = await desk.send("Where is order 7?", call("get_order", order="7"), answer("It is on its way."))
    assert (first.reply, calls(first)) == ("It is on its way.", [("get_order(order=7)", "executed")])
    assert "40" in str(first.observed[0].result)
    assert first.observed[0].id
    assert first.usage.total_tokens == 24
    second = await desk.send("And order 0?", call("get_order", order="0"), answer("I could not find it."))
    assert (second.reply, calls(second)) == ("I could not find it.", [("get_order(order=0)", "failed")])
    assert second.usage.total_tokens == 24
    assert "Where is order 7?" in desk.prompt
    assert "It is on its way." in desk.prompt
    assert desk.ran == ["get_order 7", "get_order 0"]
    desk.begin()
    assert (await desk.send("Hello", answer("Hello there."))).reply == "Hello there."
    assert "order 7" not in desk.prompt


async def streams_all_that_it_says(desk):
    desk.begin()
    turn = await desk.send("Order 7?", call("get_order", "Let me look.", order="7"), "It has shipped.")
    assert story(turn) == [("agent", "Let me look."), ("call", "get_order"), ("agent", "It has shipped.")]
    assert {"Let me", "It has"} <= set(desk.live)


async def thinks_apart(desk):
    desk.begin()
    turn = await desk.send("Hi", {"content": "Hello.", "reasoning_content": "Be brief."})
    assert story(turn) == [("thinking", "Be brief."), ("agent", "Hello.")]
    assert turn.events[1].private


async def approval(desk, variant="plain", declined=("Very well.",), declined_status="rejected"):
    for approves, script, status in ((True, ["Done."], "executed"), (False, declined, declined_status)):
        desk.begin(variant, approves=approves)
        paused = await desk.send("Refund order 7.", call("refund", order="7"))
        assert (calls(paused), desk.ran) == ([("refund(order=7)", "requested")], [])
        answered = await desk.send("Yes." if approves else "No, leave it.", *script)
        assert (answered.reply.splitlines()[-1], calls(answered)) == (script[-1], [("refund(order=7)", status)])
        assert answered.observed[0].id == paused.observed[0].id
        assert desk.ran == (["refund 7"] if approves else [])
        assert calls(paused) == [("refund(order=7)", "requested")]
        assert calls(await desk.send("Thanks.", "Goodbye.")) == []


async def inner_agent(desk, **question):
    desk.begin()
    turn = await desk.send("Ask.", call("ask", **question), call("get_order", order="7"), "Forty.", "It is 40.")
    assert [(made.name, made.status) for made in turn.observed] == [("ask", "executed"), ("get_order", "executed")]
    assert turn.messages == ["It is 40."]
    assert turn.usage.total_tokens == 48


async def has_its_context(desk):
    desk.begin()
    assert (await desk.send("Who am I?", call("whoami"), "Ada.")).observed[0].result == "Ada"


async def never_runs(desk, **arguments):
    desk.begin()
    turn = await desk.send("Look.", call("get_order", **arguments), "I cannot.")
    assert ([made.status for made in turn.observed], desk.ran) == (["rejected"], [])


async def structured(desk, *script):
    desk.begin("structured")
    turn = await desk.send("File a ticket.", *script)
    assert (json.loads(turn.reply), turn.observed, len(turn.messages)) == (TICKET, [], 1)


async def takes_a_picture(desk):
    desk.begin()
    (desk.folder / "receipt.png").write_bytes(b"picture")
    await desk.send("See this.", "A receipt.", attachments=[desk.folder / "receipt.png"])
    assert "data:image/png;base64,cGljdHVyZQ==" in desk.prompt


async def test_openai_agents_sdk(tmp_path):
    async with open_desk(tmp_path, "agent-sdks", "with_openai_agents") as desk:
        await two_turns_and_a_failure(desk)
        for check in (streams_all_that_it_says, thinks_apart, approval, has_its_context, takes_a_picture):
            await check(desk)
        await inner_agent(desk, input="Order 7?")
        await never_runs(desk, order="13")
        await never_runs(desk, number=7)
        await structured(desk, json.dumps(TICKET))

        desk.begin()
        turn = await desk.send("A bill.", call("transfer_to_billing"), "Billing here.")
        assert story(turn) == [("handoff", "billing"), ("agent", "Billing here.")]
        assert turn.events[-1].speaker == "billing"
        stopped = await desk.send("The code?", "It is 4412.", failure="declined")
        assert "`discreet`" in stopped.failure.message
        assert story(stopped) == [("thinking", "It is 4412.")]

        desk.begin()
        assert "`on_topic`" in (await desk.send("Write a poem.", failure="declined")).reply

        for _ in range(2):
            desk.begin("notes")
            turn = await desk.send("Note it.", call("write_note", text="milk"), "Noted.")
            assert calls(turn) == [("write_note(text=milk)", "executed")]


async def test_pydantic_ai(tmp_path):
    async with open_desk(tmp_path, "agent-sdks", "with_pydantic_ai") as desk:
        await two_turns_and_a_failure(desk)
        for check in (streams_all_that_it_says, thinks_apart, approval, has_its_context, takes_a_picture):
            await check(desk)
        await inner_agent(desk, question="Order 7?")
        await never_runs(desk, number=7)
        await structured(desk, call("final_result", **TICKET))

        desk.begin()
        crashed = await desk.send("Look.", call("get_order", order="boom"), failure="crashed")
        assert calls(crashed) == [("get_order(order=boom)", "failed")]
        assert "in get_order" in crashed.stderr

        desk.begin("validated")
        turn = await desk.send("The code?", "It is 4412.", "I cannot say.")
        assert story(turn) == [("thinking", "It is 4412."), ("agent", "I cannot say.")]

        desk.begin("needs_deps")
        unmade = await desk.send("Hi", failure="never_ran")
        assert 'context: "with_pydantic_ai:Account(number=...)"' in unmade.failure.message


async def test_langgraph(tmp_path):
    async with open_desk(tmp_path, "langgraph", "with_langgraph") as desk:
        await two_turns_and_a_failure(desk)
        for check in (streams_all_that_it_says, has_its_context, takes_a_picture):
            await check(desk)
        await approval(desk, declined_status="requested")  # Its tool asks from inside its own code.
        for variant in ("middleware", "breakpoint"):
            await approval(desk, variant)
        await inner_agent(desk, question="Order 7?")
        await never_runs(desk, number=7)
        await structured(desk, call("Ticket", **TICKET))

        desk.begin("team")
        turn = await desk.send("A bill.", "ROUTE desk", call("transfer_to_billing"), "Billing here.")
        assert story(turn) == [
            ("thinking", "ROUTE desk"),
            ("call", "transfer_to_billing"),
            ("handoff", "billing"),
            ("agent", "Billing here."),
        ]

        desk.begin("without_messages")
        assert (await desk.send("Why?", "Just because.")).messages == ["Just because."]

        desk.begin("middleware")
        crashed = await desk.send("Look.", call("get_order", order="0"), failure="crashed")
        assert calls(crashed) == [("get_order(order=0)", "failed")]


async def test_adk(tmp_path):
    async with open_desk(tmp_path, "adk", "with_adk", context="{'name': 'Ada'}") as desk:
        await two_turns_and_a_failure(desk)
        for check in (streams_all_that_it_says, thinks_apart, has_its_context, takes_a_picture):
            await check(desk)
        await approval(desk, declined=("It was refused.", "Very well."))
        await inner_agent(desk, request="Order 7?")
        await never_runs(desk, order="13")
        await never_runs(desk, number=7)
        await structured(desk, json.dumps(TICKET))

        desk.begin()
        turn = await desk.send("A bill.", call("transfer_to_agent", agent_name="billing"), "Billing here.")
        assert story(turn) == [("handoff", "billing"), ("agent", "Billing here.")]
        assert turn.events[-1].speaker == "billing"


async def test_crewai(tmp_path):
    async with open_desk(tmp_path, "crewai-smolagents-strands", "with_crewai") as desk:
        await two_turns_and_a_failure(desk)
        assert "Hello" in desk.live
        await structured(desk, json.dumps(TICKET))

        for variant in ("lone", "flow"):
            desk.begin(variant)
            first = await desk.send("Where is order 7?", call("get_order", order="7"), "On its way.")
            assert (first.messages, calls(first)) == (["On its way."], [("get_order(order=7)", "executed")])
            await desk.send("Thanks.", "Goodbye.")
            assert "On its way." in desk.prompt

        desk.begin("team")
        turn = await desk.send("A bill.", "For billing.", "Billing here.")
        assert [step for step in story(turn) if step[0] != "thinking"] == [
            ("handoff", "billing"),
            ("agent", "Billing here."),
        ]

        desk.begin("guarded")
        assert story(await desk.send("The code?", "It is 4412.", failure="declined"))[0] == ("thinking", "It is 4412.")


async def test_smolagents(tmp_path):
    def final(answer):
        return call("final_answer", answer=answer)

    async with open_desk(tmp_path, "crewai-smolagents-strands", "with_smolagents") as desk:
        await two_turns_and_a_failure(desk, final)
        assert calls(await desk.send("Look.", call("get_order", number=7), final("No."))) == [
            ("get_order(number=7)", "rejected")
        ]

        desk.begin()
        script = call("billing", task="Bill 7."), call("get_order", order="7"), final("Forty."), final(TICKET)
        turn = await desk.send("A bill.", *script)
        assert story(turn)[:2] == [("handoff", "billing"), ("call", "get_order")]
        assert (json.loads(turn.reply), turn.usage.total_tokens) == (TICKET, 48)

        desk.begin("code")
        code = "Thought: look.\n<code>\nkept = get_order('7')\nfinal_answer(f\"It is {kept['total']}.\")\n</code>"
        turn = await desk.send("Order 7?", code)
        assert (turn.messages, calls(turn)) == (["It is 40."], [("get_order(order=7)", "executed")])
        desk.begin("code")
        turn = await desk.send(
            "Again.", "<code>\nfinal_answer(kept)\n</code>", "<code>\nfinal_answer('Gone.')\n</code>"
        )
        assert turn.reply == "Gone."


async def test_strands(tmp_path):
    async with open_desk(tmp_path, "crewai-smolagents-strands", "with_strands") as desk:
        await two_turns_and_a_failure(desk)
        for check in (streams_all_that_it_says, thinks_apart):
            await check(desk)
        await approval(desk, declined=("It was refused.", "Very well."))
        await inner_agent(desk, question="Order 7?")
        await never_runs(desk, number=7)
        await structured(desk, call("Ticket", **TICKET))

        desk.begin("team")
        script = call("handoff_to_agent", agent_name="billing", message="Yours."), "One moment.", "Billing here."
        turn = await desk.send("A bill.", *script)
        assert story(turn) == [("agent", "One moment."), ("handoff", "billing"), ("agent", "Billing here.")]
