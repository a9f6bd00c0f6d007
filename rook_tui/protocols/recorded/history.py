"""Joining a conversation's operations into one account.

A call may show three times: in a model's answer, as a tool's span, and in the history that the model is sent next.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from rook_tui.domain.agent import Tool, same_tool
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.recorded.spans import Operation
from rook_tui.protocols.recorded.transcript import RESULT_WITHOUT_CALL, Entry, Gap, Request, Result, Words

NO_ARGUMENTS = "its spans do not hold a call's arguments or result"


@dataclass(eq=False, slots=True)
class KnownCall:
    position: float
    request: Request
    result: Result | None = None
    by_model: bool = False
    """A model's answer or history holds it."""
    span: Operation | None = None
    time: int | None = None
    """When it was asked for or run. None if only a history holds it, so that it may be older than the trace."""

    @property
    def lacks_content(self) -> bool:
        """Arguments that open like an object and are still text were cut short."""
        arguments = self.request.arguments
        if (isinstance(arguments, str) and arguments.startswith("{")) or (arguments is None and not self.by_model):
            return True
        return bool(self.span and self.result and self.result.value is None and not self.result.failed)


class History:
    def __init__(self) -> None:
        self.calls: list[KnownCall] = []
        self.tools: dict[str, Tool] = {}
        self.gaps: dict[str, None] = {}
        self._words: list[tuple[float, Words]] = []
        self._positions: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        self._by_id: defaultdict[str, list[KnownCall]] = defaultdict(list)
        self._open: list[KnownCall] = []
        """The calls that have been seen from one side only, or have no result yet."""
        self._prompts: dict[str, None] = {}
        self._clock = count()
        self._user_spoke = -1.0

    def add_trace(self, operations: Iterable[Operation]) -> None:
        opens_trace = True
        for operation in operations:
            if operation.request and operation.result:
                self._ran(operation, operation.request, operation.result)
                continue
            self.tools |= {tool.full_name: tool for tool in operation.tools}
            if operation.sent:
                self._align(operation.sent, operation, opens_trace=opens_trace)
                opens_trace = False
            if operation.got and operation.kind == "wrapper":
                self._align(operation.got, operation, is_answer=True)
            elif operation.got:
                self._answered(operation.got, operation)
        self._open = [call for call in self._open if call.result is None]

    def entries(self) -> Iterator[Entry]:
        yield from map(Gap, self.gaps)
        yield from (Words("system", prompt) for prompt in self._prompts)
        steps: list[tuple[float, Words | KnownCall]] = [*self._words, *((call.position, call) for call in self.calls)]
        for _, step in sorted(steps, key=lambda step: step[0]):
            if isinstance(step, Words):
                yield step
                continue
            yield step.request
            if step.result:
                yield step.result._replace(id=step.request.id, name=step.request.name)
            if step.lacks_content:
                yield Gap(NO_ARGUMENTS)

    def _say(self, words: Words, operation: Operation, position: float | None = None) -> None:
        if words.role == "system":
            if not operation.within:
                self._prompts[words.text] = None
            return
        position = next(self._clock) if position is None else position
        insort(self._positions[words.role, words.text.strip()], position)
        if not operation.within:
            self._words.append((position, words))
            self._user_spoke = max(self._user_spoke, position) if words.role == "user" else self._user_spoke
        elif words.role != "user":
            self._words.append((position, Words("thinking", words.text, operation.within)))

    def _new_call(self, request: Request, operation: Operation, position: float | None = None) -> KnownCall:
        request = Request(request.id, request.name, as_data(request.arguments), operation.within)
        call = KnownCall(next(self._clock) if position is None else position, request)
        self.calls.append(call)
        self._open.append(call)
        self._by_id[request.id].append(call)
        return call

    def _answered(self, got: list[Entry], operation: Operation) -> None:
        asked: list[tuple[Request, KnownCall]] = []
        for entry in got:
            if isinstance(entry, Words):
                self._say(entry, operation)
            elif isinstance(entry, Request):
                # A coarse clock can put a tool's span before the answer that asked for it.
                early = [call for call in self._open if not call.by_model and (call.time or 0) >= operation.start]
                call = _match(entry, early) or self._new_call(entry, operation)
                self._seen_by_model(call, entry)
                call.time = call.time or operation.start
                asked.append((entry, call))
            elif isinstance(entry, Result):
                self._settle(entry, asked)
            else:
                self.gaps[entry.clause] = None

    def _ran(self, operation: Operation, request: Request, result: Result) -> None:
        same_id = self._by_id[request.id][-3:] if request.id else []
        if any(_is_same_run(call, operation, request) for call in same_id):
            return
        waiting = [call for call in self._open if call.span is None and call.result is None]
        call = _match(request, waiting, loosely=True) or next(
            (call for call in reversed(same_id) if call.span is None and call.time and _same_name(call, request)), None
        )
        if call is None:
            call = self._new_call(request, operation)
        else:
            call.request = call.request._replace(arguments=_as_run(call.request.arguments, request.arguments))
            if call.position < self._user_spoke:
                call.position = next(self._clock)
        call.span, call.time = operation, operation.start
        call.result = call.result if call.result and result.value is None else result

    def _align(
        self, history: list[Entry], operation: Operation, *, opens_trace: bool = False, is_answer: bool = False
    ) -> None:
        """Add what is new in a history. It is placed before the next entry that was already known."""
        at, taken = -1.0, set[int]()
        known: list[float | KnownCall | None] = []
        for entry in history:
            found: float | KnownCall | None = None
            if isinstance(entry, Request) and (found := self._known_call(entry, taken)):
                taken.add(id(found))
                at = max(at, found.position)
            elif isinstance(entry, Words) and entry.role != "system":
                positions = self._positions.get((entry.role, entry.text.strip()), [])
                if (index := bisect_right(positions, at)) < len(positions):
                    at = found = positions[index]
                elif entry.role != "user" and positions:
                    found = positions[-1]  # Libraries differ on whether words come before their message's calls.
            known.append(found)
        if opens_trace and sum(found is not None for found in known) == 1 and _is_users(history[-1]):
            known[-1] = None  # With no history around it, a message that repeats an earlier one is a new message.
        self._add_new(history, known, operation, is_answer)

    def _add_new(
        self, history: list[Entry], known: list[float | KnownCall | None], operation: Operation, is_answer: bool
    ) -> None:
        places: list[float | None] = []
        before: float | None = None
        for found in reversed(known):
            if found is not None:
                before = found.position if isinstance(found, KnownCall) else found
            before = None if before is None else before - 1e-6
            places.append(before)
        asked: list[tuple[Request, KnownCall]] = []
        for entry, found, place in zip(history, known, reversed(places), strict=True):
            if isinstance(entry, Request):
                call = found if isinstance(found, KnownCall) else self._new_call(entry, operation, place)
                self._seen_by_model(call, entry)
                call.time = call.time or (operation.start if is_answer else None)
                asked.append((entry, call))
            elif isinstance(entry, Result):
                self._settle(entry, asked)
            elif isinstance(entry, Gap):
                self.gaps[entry.clause] = None
            elif found is None:
                self._say(entry, operation, place)

    def _known_call(self, request: Request, taken: set[int]) -> KnownCall | None:
        # A history usually repeats the calls in order, and searching for each would take long in a long conversation.
        for call in self.calls[len(taken) : len(taken) + 1]:
            if id(call) not in taken and call.request[:3] == (request.id, request.name, as_data(request.arguments)):
                return call
        same_id = (call for call in self._by_id.get(request.id, ()) if id(call) not in taken) if request.id else ()
        if found := _match(request, [call for call in same_id if _same_name(call, request)], loosely=True):
            return found
        free = [call for call in self.calls if id(call) not in taken]
        comparable = [call for call in free if not (call.by_model and call.request.id and request.id)]
        return _match(request, comparable) or _match(
            request, [call for call in comparable if not call.by_model], loosely=True
        )

    def _seen_by_model(self, call: KnownCall, request: Request) -> None:
        if not call.by_model and call.span:
            call.request = call.request._replace(arguments=_as_run(as_data(request.arguments), call.request.arguments))
            if request.id and request.id != call.request.id:
                call.request = call.request._replace(id=request.id)
                self._by_id[request.id].append(call)
        call.by_model = True

    def _settle(self, result: Result, asked: list[tuple[Request, KnownCall]]) -> None:
        """`asked` are the unanswered calls of the same list of messages."""
        by_id = [pair for pair in asked if result.id and pair[0].id == result.id][-1:]
        by_name = (pair for pair in asked if result.name in ("", pair[0].name) and not (result.id and pair[0].id))
        if pair := next(iter(by_id), None) or next(by_name, None):
            asked[:] = [other for other in asked if other is not pair]
        if call := pair[1] if pair else self._call_without_request(result):
            seen = call.result
            if seen is None or seen.value in (None, {}):
                call.result = result._replace(failed=result.failed or bool(seen and seen.failed))
            elif result.failed or result.status != "executed":
                call.result = seen._replace(failed=True, status=result.status)
        elif result.id or not any(result.name in ("", call.request.name) for call in self.calls):
            self.gaps[RESULT_WITHOUT_CALL] = None

    def _call_without_request(self, result: Result) -> KnownCall | None:
        if result.id and (same := self._by_id.get(result.id)):
            return same[-1]
        fitting = [call for call in self._open if result.name in ("", call.request.name)]
        if result.id:
            return next((call for call in reversed(fitting) if not call.request.id), None)
        return next((call for call in fitting if call.result is None), None)


def _is_users(entry: Entry) -> bool:
    return isinstance(entry, Words) and entry.role == "user"


def _same_name(call: KnownCall, request: Request) -> bool:
    return call.request.name == request.name or same_tool(call.request.name, request.name)


def _is_same_run(call: KnownCall, operation: Operation, request: Request) -> bool:
    """Two libraries gave one call a span each, side by side."""
    if call.span is None or call.span.request is None or operation.start >= call.span.end:
        return False
    return _same_name(call, request) and request.arguments in (None, call.span.request.arguments)


def _match(request: Request, calls: list[KnownCall], *, loosely: bool = False) -> KnownCall | None:
    """The first of these calls to the same tool that has the same id and arguments, or id, or arguments.

    `loosely` also takes a call with other arguments, where no ids tell the two apart.
    """
    arguments = as_data(request.arguments)
    named = [call for call in calls if _same_name(call, request)]
    same_id = [call for call in named if request.id and call.request.id == request.id]
    for call in same_id or named:
        if call.request.arguments == arguments or not (call.request.arguments or arguments):
            return call
    unclaimed = (call for call in named if not (call.request.id and request.id))
    if same_id:
        return same_id[0]
    return next(unclaimed, None) if loosely else None


def _as_run(asked: Any, run: Any) -> Any:
    """The parameters that the model gave, with the values that the tool got. A framework may add its own."""
    if isinstance(asked, dict) and isinstance(run, dict):
        return {name: run.get(name, value) for name, value in asked.items()} or run
    return asked if isinstance(asked, dict) or run is None else run
