"""One trace's spans as calls to models and tools, in order, each once, with whatever the trace is missing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rook_tui.protocols.recorded import ai_sdk
from rook_tui.protocols.recorded.span_content import fullest, is_cut, operation_of
from rook_tui.protocols.recorded.spans import Operation, Span
from rook_tui.protocols.recorded.transcript import Request

FRAGMENT = "it is a fragment: the parent of one of its spans is missing"
NO_MESSAGES = "its spans do not hold the messages"
NO_STEPS = "it holds a request and its answer, but no span of a model or a tool"
CUT = "one of its values was cut short or redacted"


@dataclass
class Trace:
    operations: list[Operation] = field(default_factory=list)
    gaps: dict[str, None] = field(default_factory=dict)
    is_fragment: bool = False


@dataclass(slots=True)
class _Node:
    id: str
    parent: str
    operation: Operation
    children: list["_Node"] = field(default_factory=list)


def read_trace(spans: Iterable[Span], outside: Iterable[str] = ()) -> Trace:
    """The log records come first. `outside` are the ids of parents that are known not to be exported."""
    trace, nodes = Trace(), dict[str, _Node]()
    texts: dict[str, str] = {}
    for span in _with_logs(spans):
        if span.id not in nodes:
            trace.gaps |= dict.fromkeys((*span.gaps, *([CUT] if is_cut(span) else ())))
            key = span.id or f"#{len(nodes)}"
            parent = span.parent or ("missing" if ai_sdk.is_a_step(span) else "")
            nodes[key] = _Node(key, parent, operation_of(span, texts))
    roots: list[_Node] = []
    for node in nodes.values():
        (nodes[node.parent].children if node.parent in nodes else roots).append(node)
    _classify_tool_mentions(list(nodes.values()))
    known = {"", *outside}
    placed = _top_down(roots)
    if len(placed) < len(nodes) or any(root.parent not in known for root in roots):
        trace.is_fragment, trace.gaps = True, {FRAGMENT: None} | trace.gaps
    trace.operations = _each_once(roots, placed)
    models = [operation for operation in trace.operations if operation.kind != "tool"]
    lacks_answer = any(model.got is None and not model.failed and model.kind == "model" for model in models)
    if trace.operations and (lacks_answer or not any(model.sent for model in models if not model.within)):
        trace.gaps[NO_MESSAGES] = None
    elif models and all(model.kind == "wrapper" for model in trace.operations):
        trace.gaps[NO_STEPS] = None
    return trace


def _with_logs(spans: Iterable[Span]) -> Iterator[Span]:
    """A log record's event joins its span. One whose span is missing stands in for it."""
    logs: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        if span.is_log:
            logs[span.id].append(span)
        else:
            yield _joined(span, logs.pop(span.id)) if span.id in logs else span
    for records in logs.values():
        yield _joined(records[0]._replace(parent="missing", events=[], end=records[-1].end), records)


def _joined(span: Span, records: list[Span]) -> Span:
    events = [*span.events, *(event for record in records for event in record.events)]
    return span._replace(events=events, gaps=(*span.gaps, *(gap for record in records for gap in record.gaps)))


def _classify_tool_mentions(nodes: list[_Node]) -> None:
    """Some libraries give each stage of a call a span, and name the tool on the agent's spans around them.

    Such a span is a call if the stages are inside it, or if it holds a result that no other span accounts for.
    """
    mentions = [node for node in nodes if node.operation.kind == "wrapper" and node.operation.request]
    for node in mentions:
        stages = [child.operation for child in node.children if child.operation.is_unnamed]
        for stage in stages:
            node.operation.kind, stage.kind, stage.request = "tool", "wrapper", None
            if stage.result and (stage.result.value is not None or stage.result.failed):
                node.operation.result = stage.result
    latest: dict[str, Operation] = {}
    for node in sorted(
        nodes if mentions else (), key=lambda node: (node.operation.start, node.operation.kind != "tool")
    ):
        operation = node.operation
        if not (operation.request and operation.result):
            continue
        call = latest.get(operation.request.name)
        is_new = operation.result.value is not None and (call is None or operation.start > call.end)
        if operation.kind == "tool" or (is_new and all(child.operation.kind != "tool" for child in node.children)):
            operation.kind, latest[operation.request.name] = "tool", operation
        else:
            operation.request = None


def _top_down(roots: list[_Node]) -> list[_Node]:
    """Parents before their children. Each operation learns the tool that it ran within."""
    placed = list(roots)
    for node in placed:
        operation = node.operation
        for child in node.children:
            child.operation.within = operation.request.name if operation.request else operation.within
        placed += node.children
    return placed


def _each_once(roots: list[_Node], placed: list[_Node]) -> list[Operation]:
    """Two libraries may each wrap one call in a span, one inside the other. Such a call counts once."""
    below: dict[str, list[Operation]] = {}
    for node in reversed(placed):
        operation, inner = node.operation, [found for child in node.children for found in below.pop(child.id)]
        if operation.kind == "tool":
            below[node.id] = [operation, *_without_twin(operation, inner)]
        else:
            below[node.id] = _around(operation, inner)
    operations = [operation for root in roots for operation in below[root.id]]
    if any(operation.kind == "model" and operation.sent for operation in operations):
        operations = [operation for operation in operations if operation.kind != "wrapper"]
    # A wrapper's answer comes after what ran inside it.
    answers = [
        replace(operation, sent=None, start=max(operation.end, operation.start))
        for operation in operations
        if operation.kind == "wrapper"
    ]
    operations = [
        replace(operation, got=None) if operation.kind == "wrapper" else operation for operation in operations
    ]
    operations.sort(key=lambda operation: (operation.start, operation.kind != "wrapper", operation.end))
    return sorted([*operations, *answers], key=lambda operation: operation.start)


def _without_twin(tool: Operation, inner: list[Operation]) -> list[Operation]:
    if not (tool.request and tool.result):
        return inner
    twins = [other for other in inner if other.request and other.request.name == other.within == tool.request.name]
    if len(twins) != 1 or not (request := twins[0].request) or not (result := twins[0].result):
        return inner
    if request.id and tool.request.id and request.id != tool.request.id:
        return inner
    known = tool.request.arguments
    tool.request = Request(tool.request.id or request.id, request.name, request.arguments if known is None else known)
    tool.result = result if tool.result.value is None else tool.result
    return [other for other in inner if other is not twins[0]]


def _around(outer: Operation, inner: list[Operation]) -> list[Operation]:
    """The operations of a model's or a wrapper's span and of all that is inside it."""
    models = [other for other in inner if other.kind == "model" and other.within == outer.within]
    if outer.kind == "model" and len(models) == 1:
        model = models[0]
        model.sent, model.got = fullest([model.sent, outer.sent]), fullest([model.got, outer.got])
        model.tools = model.tools or outer.tools
        return inner
    if outer.kind == "model" and not models:
        return [outer, *(other for other in inner if other.kind != "wrapper" or other.within != outer.within)]
    if any(model.sent for model in models) or not (outer.sent or outer.got):
        return inner
    outer.kind = "wrapper"
    for wrapper in (other for other in inner if other.kind == "wrapper" and other.within == outer.within):
        outer.sent, outer.got = fullest([outer.sent, wrapper.sent]), fullest([outer.got, wrapper.got])
    return [outer, *(other for other in inner if other.kind != "wrapper")]
