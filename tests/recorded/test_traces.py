"""Traces, in each convention and each export format."""

import base64
import json

import pytest

from rook_tui.store.recorded_files import read_conversations
from tests.recorded.support import (
    MESSAGES,
    REFUND,
    STORY,
    TOOLS,
    agent,
    answer,
    any_value,
    as_lines,
    asks,
    chat,
    from_bytes,
    one,
    otlp,
    pairs,
    read,
    refund_spans,
    span,
    story,
    tool,
    user,
)

ARGUMENTS = json.dumps(REFUND)
ASKED = {"role": "user", "parts": [{"type": "text", "content": "Refund 1042."}]}
CALLED = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "refund", "arguments": REFUND}]}
RETURNED = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "done"}]}
SAID = {"role": "assistant", "parts": [{"type": "text", "content": "Refunded."}]}


def flat(prefix, value):
    if not isinstance(value, dict | list):
        return {} if value is None else {prefix: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, inner in items for key, leaf in flat(f"{prefix}.{name}", inner).items()}


def indexed(sent, got):
    return {"llm.request.type": "chat", **flat("gen_ai.prompt", sent), **flat("gen_ai.completion", got)}


def inference(sent, got):
    def wrapped(messages):
        return [{"message": {**m, "tool_calls": [{"tool_call": c} for c in m.get("tool_calls", ())]}} for m in messages]

    messages = flat("llm.input_messages", wrapped(sent)) | flat("llm.output_messages", wrapped(got))
    return {"openinference.span.kind": "LLM", **messages}


def ai_sdk(sent, **response):
    return {
        "ai.operationId": "ai.generateText.doGenerate",
        "ai.prompt.messages": json.dumps(sent),
        **flat("ai.response", response),
    }


CONVENTIONS = {
    "GenAI": [chat([ASKED], [CALLED]), tool(), chat([ASKED, CALLED, RETURNED], [SAID])],
    "GenAI, indexed": [indexed(MESSAGES[:1], MESSAGES[1:2]), tool(), indexed(MESSAGES[:3], MESSAGES[3:])],
    "OpenInference": [
        inference(MESSAGES[:1], MESSAGES[1:2]),
        {"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": str(REFUND), "output.value": "done"},
        inference(MESSAGES[:3], MESSAGES[3:]),
    ],
    "AI SDK": [
        ai_sdk(MESSAGES[:1], toolCalls=json.dumps([{"toolCallId": "c1", "toolName": "refund", "input": ARGUMENTS}])),
        {
            "ai.operationId": "ai.toolCall",
            **flat("ai.toolCall", {"name": "refund", "id": "c1", "args": ARGUMENTS, "result": '"done"'}),
        },
        ai_sdk(MESSAGES[:3], text="Refunded."),
    ],
}


def trace(*steps, root=None, number=1):
    return otlp(span(1, root or {}, trace=number), *(span(at, step, trace=number) for at, step in enumerate(steps, 2)))


def whole(*lines):
    conversation = one(*lines)
    assert conversation.record.partial is None
    return story(conversation)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_call_counts_once_with_or_without_its_tools_span(convention):
    first, ran, last = CONVENTIONS[convention]
    assert whole(trace(first, ran, last)) == whole(trace(first, last)) == STORY
    assert whole(trace(first, ran)) == STORY[:2]
    assert whole(trace(first)) == [STORY[0], ("refund", REFUND, "requested")]


EVENTS = [
    ("gen_ai.user.message", {"content": "Refund 1042."}),
    ("gen_ai.assistant.message", {"tool_calls": MESSAGES[1]["tool_calls"]}),
    ("gen_ai.tool.message", {"id": "c1", "content": "done"}),
    ("gen_ai.choice", {"index": 0, "message": {"content": "Refunded."}}),
]
DETAILS = [
    (
        "gen_ai.client.inference.operation.details",
        {"gen_ai.input.messages": [ASKED, CALLED, RETURNED], "gen_ai.output.messages": [SAID]},
    )
]


@pytest.mark.parametrize("events", [EVENTS, DETAILS])
def test_content_may_be_in_span_events_or_in_log_records(events):
    model = span(1, {"gen_ai.operation.name": "chat"})
    assert (
        whole(otlp(model | {"events": [{"name": name, "attributes": pairs(body)} for name, body in events]})) == STORY
    )
    ids = {key: model[key] for key in ("traceId", "spanId")}
    records = [{**ids, "eventName": name, "body": any_value(body)} for name, body in events]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    assert whole(otlp(model), logs) == STORY
    assert (story(one(logs)), "fragment" in one(logs).record.partial) == (STORY, True)


def test_jaeger_and_tempo():
    def tags(exported):
        return [{"key": pair["key"], "value": pair["value"]["stringValue"]} for pair in exported["attributes"]]

    jaeger = [
        {
            "traceID": "a1",
            "spanID": exported["spanId"],
            "operationName": "step",
            "references": [{"refType": "CHILD_OF", "traceID": "a1", "spanID": exported["parentSpanId"]}],
            "startTime": int(exported["startTimeUnixNano"]),
            "tags": tags(exported),
        }
        for exported in refund_spans()
    ]
    tempo = [
        exported
        | {
            key: base64.b64encode(bytes.fromhex(exported[key])).decode()
            for key in ("traceId", "spanId", "parentSpanId")
        }
        for exported in refund_spans()
    ]
    assert whole({"data": [{"traceID": "a1", "spans": jaeger}]}) == STORY
    assert (
        whole({"batches": [{"instrumentationLibrarySpans": [{"spans": tempo[:2]}]}]}, otlp(*refund_spans()[2:]))
        == STORY
    )


def test_langfuse():
    def observation(second, kind, given, returned, **fields):
        when = f"2026-01-01T00:00:0{second}Z"
        return {
            "id": str(second),
            "traceId": "t",
            "type": kind,
            "startTime": when,
            "input": given,
            "output": returned,
            **fields,
        }

    observations = [
        observation(1, "GENERATION", [*MESSAGES[:1], {"role": "tool", "content": TOOLS[0]}], MESSAGES[1]),
        observation(2, "TOOL", REFUND, "done", name="refund"),
        observation(3, "GENERATION", json.dumps(MESSAGES[:3]), "Refunded."),
    ]
    copied = {"attributes": {"gen_ai.operation.name": "chat"}}
    head = {"id": "t", "timestamp": "2026-01-01T00:00:00Z", "bookmarked": False, "sessionId": "s", "metadata": copied}
    head |= {"input": '"Refund 1042."', "output": '"Refunded."'}
    assert whole({"trace": head, "observations": observations}) == whole(*observations, head) == STORY
    conversation = one(head | {"observations": observations})
    assert (conversation.id, len(conversation.tools)) == ("s", 1)
    assert "no span of a model" in one(head).record.partial


def test_the_traces_of_a_session_join_across_files_in_order_of_time(tmp_path):
    session = {"gen_ai.conversation.id": "s"}
    history = [*MESSAGES, user("Refund 1042.")]
    again = [chat(history, MESSAGES[1:2]), tool(), chat([*history, *MESSAGES[1:3]], MESSAGES[3:])]
    spans = refund_spans(root=session)
    (tmp_path / "a.jsonl").write_text(as_lines(trace(*again, root=session, number=2), otlp(*spans[:2])))
    (tmp_path / "b.jsonl").write_text(as_lines(otlp(*spans[1:])))
    (conversation,) = read_conversations([tmp_path])
    assert (conversation.id, story(conversation), conversation.record.partial) == ("s", STORY * 2, None)


def test_a_repeated_message_is_new_where_the_provider_keeps_the_history():
    turns = [
        trace(chat([user("yes")], [agent(text)]), root={"session.id": "s"}, number=at)
        for at, text in ((1, "Sure?"), (2, "Done."))
    ]
    assert whole(*turns) == ["> yes", "Sure?", "> yes", "Done."]


def test_traces_of_single_requests_that_repeat_one_another_are_one_conversation():
    first, _, last = CONVENTIONS["GenAI"]
    assert whole(otlp(span(1, first)), otlp(span(1, last, trace=2))) == STORY


def test_two_libraries_around_one_call_count_it_once():
    first, ran, last = CONVENTIONS["GenAI"]
    inner, inner_ran, _ = CONVENTIONS["OpenInference"]
    spans = [span(1, {}), span(2, first), span(3, inner, 2), span(4, ran), span(5, inner_ran, 4), span(6, last)]
    assert whole(otlp(*spans)) == STORY


def test_two_equal_calls_are_both_kept():
    twice = asks(("", "refund", REFUND), ("", "refund", REFUND))
    history = [MESSAGES[0], twice, answer("", "done"), answer("", "done")]
    steps = [chat(history[:1], [twice]), tool(call_id=""), tool(call_id=""), chat(history, MESSAGES[3:])]
    assert whole(trace(*steps)) == [*STORY[:2], *STORY[1:]]


def test_the_values_that_the_tool_got_count():
    first, _, last = CONVENTIONS["GenAI"]
    ran = tool(arguments={"order": "1042", "amount": 900, "context": "injected"})
    assert whole(trace(first, ran, last))[1] == ("refund", {"order": "1042", "amount": 900}, "done")


def test_a_span_that_ended_in_an_error_is_a_failed_call():
    spans = refund_spans()
    spans[1]["status"] = {"code": 2, "message": "no funds"}
    assert whole(otlp(*spans))[1] == ("refund", REFUND, "failed")


def test_a_subagents_calls_count_and_its_words_do_not():
    handed = asks(("h", "ask_billing", {}))
    spans = [
        span(1, {}),
        span(2, chat([user("Help.")], [handed])),
        span(3, tool("ask_billing", {}, "ok", "h")),
        *(span(number, step, 3) for number, step in enumerate(CONVENTIONS["GenAI"], 4)),
    ]
    assert whole(otlp(*spans)) == ["> Help.", ("ask_billing", {}, "ok"), STORY[1]]


def test_a_call_whose_stages_are_spans_counts_once():
    named = {"openinference.span.kind": "AGENT", "tool.name": "refund", "tool.parameters": ARGUMENTS}
    stage = {"openinference.span.kind": "TOOL"}
    spans = [
        span(1, {}),
        span(2, inference(MESSAGES[:1], [agent("Let me see.")])),
        span(3, named, endTimeUnixNano="150000"),
        span(4, stage, 3),
        span(5, stage | {"output.value": "done"}, 3),
        span(6, named | {"output.value": "done"}),
    ]
    assert whole(otlp(*spans))[2:] == [STORY[1]]


FLAWS = {
    "fragment": lambda spans: spans.pop(),
    "dropped": lambda spans: spans[1].update(droppedAttributesCount=2),
    "sampled": lambda spans: spans[3].update(traceState="ot=th:c"),
    "cut short": lambda spans: spans[0]["attributes"][2]["value"].update(stringValue=json.dumps(MESSAGES)[:90]),
    "do not hold the messages": lambda spans: [span["attributes"].__delitem__(slice(1, None)) for span in spans[::2]],
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_trace_that_may_lack_something_says_why_and_keeps_its_call(flaw):
    FLAWS[flaw](spans := refund_spans())
    conversation = one(otlp(*spans))
    assert flaw in conversation.record.partial
    assert STORY[1] in story(conversation)


def test_a_line_that_cannot_be_read_spoils_only_the_traces_around_it(tmp_path):
    early, hit, late = (refund_spans(trace=number) for number in (1, 2, 3))
    text = as_lines(otlp(*early), otlp(hit[0])) + '{"resourceSpans": [\n' + as_lines(otlp(*hit[2:]), otlp(*late))
    flaw, *conversations = from_bytes(tmp_path, text)
    assert flaw.origin.endswith("log.jsonl:3")
    assert [bool(conversation.record.partial) for conversation in conversations] == [False, True, False]


def test_traces_of_other_things_are_passed_over_unless_they_are_all_there_is():
    ping = otlp(span(1, {"http.route": "/health"}, trace=9))
    assert whole(ping, otlp(*refund_spans())) == STORY
    assert "none of its traces" in read(ping)[0].cause
    assert "fragment" in read(otlp(span(2, {})))[0].cause


def test_a_spans_attributes_alone_are_a_fragment():
    conversation = one(tool())
    assert (story(conversation)[1], "fragment" in conversation.record.partial) == (STORY[1], True)


def test_spans_from_the_real_sdk(tmp_path):
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import SpanLimits, TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    def recorded(**limits):
        provider, kept = (
            TracerProvider(span_limits=SpanLimits(**limits), shutdown_on_exit=False),
            InMemorySpanExporter(),
        )
        provider.add_span_processor(SimpleSpanProcessor(kept))
        tracer = provider.get_tracer("desk")
        with tracer.start_as_current_span("invoke_agent desk"):
            for step in CONVENTIONS["GenAI"]:
                tracer.start_span("step", attributes=step).end()
        return kept.get_finished_spans()

    assert whole(MessageToDict(encode_spans(recorded()))) == STORY
    (printed,) = from_bytes(tmp_path, "\n".join(span.to_json() for span in recorded()))
    assert (story(printed), printed.record.partial) == (STORY, None)
    assert "cut short" in one(MessageToDict(encode_spans(recorded(max_attribute_length=60)))).record.partial
    assert "dropped" in one(MessageToDict(encode_spans(recorded(max_span_attributes=4)))).record.partial
