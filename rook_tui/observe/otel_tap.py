"""The OpenTelemetry tap: it receives the spans that the agent exports over OTLP/HTTP, and finds its tool calls there.

The spans are the agent's own account, so what they show is `reported`.
"""

import asyncio
import secrets
import time
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from rook_tui import limits
from rook_tui.domain.record import Call, Tap
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.loopback import Exchange, listening
from rook_tui.observe.upstream import BODY_BYTES
from rook_tui.protocols.json_values import loaded
from rook_tui.protocols.recorded.history import History, KnownCall
from rook_tui.protocols.recorded.operations import CUT, FRAGMENT, Trace, read_trace
from rook_tui.protocols.recorded.shapes import Shape, find
from rook_tui.protocols.recorded.spans import DROPPED, SAMPLED, Span
from rook_tui.protocols.recorded.transcript import record_of
from rook_tui.text.strings import as_text

BATCH_MILLISECONDS = 20
QUIET_SECONDS = 0.25
"""Spans that do not say which request they belong to are taken to be over when none has come for this long."""
WAIT_SECONDS = 2.0
WAIT_SECONDS_AT_FIXED_PORT = 7.0
"""An SDK that Rook did not set up sends a batch every five seconds."""
_PROTOBUF = "application/x-protobuf"
_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@dataclass
class _Turn:
    trace: str = field(default_factory=lambda: f"{secrets.randbits(127) | 1 << 127:x}")
    parent: str = field(default_factory=lambda: f"{secrets.randbits(63) | 1 << 63:x}")
    began: int = field(default_factory=lambda: time.time_ns() - 1_000_000)
    """A millisecond early, since some SDKs round their times down."""


class OtelTap:
    def __init__(self, *, is_shared: bool) -> None:
        """A shared tap hears an agent that may be serving other people too."""
        self.address = ""
        self.is_shared = is_shared
        self._turns: list[_Turn] = []
        self._traces: defaultdict[str, list[Span]] = defaultdict(list)
        self._earlier: set[str] = set()
        """The ids that earlier attempts gave their traces."""
        self._size = 0
        self._problems: dict[str, None] = {}
        self._arrived = asyncio.Event()
        self._has_heard = self._has_waited = self._shows_tools = self._follows_parents = False

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """The standard variables, which every SDK's automatic setup and OTLP exporter reads."""
        settings = {"OTEL_TRACES_SAMPLER": "always_on", "OTEL_SDK_DISABLED": "false", _CAPTURE: "true"}
        settings |= {_CAPTURE: variables[_CAPTURE]} if _CAPTURE in variables else {}
        settings |= {"OTEL_EXPORTER_OTLP_ENDPOINT": self.address, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}
        for signal, processor in (("TRACES", "BSP"), ("LOGS", "BLRP")):
            settings[f"OTEL_{signal}_EXPORTER"] = "otlp"
            settings[f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT"] = f"{self.address}/v1/{signal.lower()}"
            settings[f"OTEL_EXPORTER_OTLP_{signal}_PROTOCOL"] = "http/protobuf"
            settings[f"OTEL_{processor}_SCHEDULE_DELAY"] = str(BATCH_MILLISECONDS)
        return settings

    def clear(self) -> None:
        """Forget the attempt. Until a turn begins, what arrives is acknowledged and dropped."""
        self._earlier |= {turn.trace for turn in self._turns}
        self._turns, self._traces, self._problems, self._size = [], defaultdict(list), {}, 0

    def begin_turn(self) -> str:
        """The `traceparent` for the turn's requests."""
        self._turns.append(turn := _Turn())
        return f"00-{turn.trace}-{turn.parent}-01"

    async def handle(self, exchange: Exchange) -> None:
        signal = exchange.request.url.path.rstrip("/").rpartition("/")[2]
        is_protobuf = "protobuf" in exchange.header("content-type")
        if exchange.request.method != "POST" or signal not in ("traces", "logs", "metrics"):
            await exchange.refuse(404, "Rook's tap takes OTLP at /v1/traces and /v1/logs.")
            return
        if signal != "metrics" and self._turns:
            try:
                self._take(_unpacked(exchange), signal, is_protobuf=is_protobuf)
            except (ValueError, RecursionError, zlib.error) as error:
                self._problems[f"an export could not be read ({error})"] = None
                await exchange.refuse(400, "The request is not OTLP.")
                return
        await exchange.begin(200, [(b"content-type", _PROTOBUF.encode() if is_protobuf else b"application/json")])
        await exchange.write(b"" if is_protobuf else b"{}")
        await exchange.end()

    def _take(self, body: bytes, signal: str, *, is_protobuf: bool) -> None:
        self._size += len(body)
        if self._size > BODY_BYTES:
            self._problems[f"they are over the limit of {BODY_BYTES // limits.MIB} MiB for an attempt"] = None
            return
        named = {turn.trace for turn in self._turns}
        for found in find(_from_protobuf(body, signal) if is_protobuf else loaded(body), ""):
            for span in found.data if found.shape is Shape.SPANS else ():
                self._has_heard = True
                self._follows_parents |= span.trace in self._earlier or span.trace in named
                self._traces[span.trace].append(span)
        self._arrived.set()

    async def settle(self, *, has_exited: bool) -> None:
        """Wait for the spans that are still on their way. An SDK sends the last of them before its process ends."""
        if has_exited or (self._has_waited and not self._has_heard and not self.is_shared):
            return
        self._has_waited = True
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS_AT_FIXED_PORT if self.is_shared else WAIT_SECONDS):
                while not self._is_answered():
                    self._arrived.clear()
                    try:
                        await asyncio.wait_for(self._arrived.wait(), QUIET_SECONDS)
                    except TimeoutError:
                        if self._is_whole():
                            return

    def _is_answered(self) -> bool:
        """A span of each request has ended, and it holds the calls, so that none can follow."""
        if not self._is_whole():
            return False
        for turn in self._turns:
            spans = self._traces.get(turn.trace, [])
            roots = [span for span in spans if span.parent == turn.parent]
            # Log records travel apart from their spans, and a model's content may be in them.
            if len(roots) != 1 or len(spans) < 2 or read_trace(_logs_first(spans), [turn.parent]).gaps:
                return False
        return True

    def _is_whole(self) -> bool:
        """Each turn has spans, and none of them waits for its parent."""
        traces = self._by_turn()
        outside = {"", *(turn.parent for turn in self._turns)}
        for spans in (spans for own in traces for spans in own):
            ended = outside | {span.id for span in spans if not span.is_log}
            if any((span.id if span.is_log else span.parent) not in ended for span in spans):
                return False
        return all(traces)

    def _by_turn(self) -> list[list[list[Span]]]:
        """Each turn's traces: the one that Rook named, and those that began while the turn was under way."""
        by_turn: list[list[list[Span]]] = [[] for _ in self._turns]
        named = {turn.trace: number for number, turn in enumerate(self._turns)}
        for trace, spans in self._traces.items():
            if trace in named:
                by_turn[named[trace]].append(spans)
            elif trace not in self._earlier and not (self.is_shared and self._follows_parents):
                began = min(span.start for span in spans)
                turns = [number for number, turn in enumerate(self._turns) if turn.began <= began]
                if turns:
                    by_turn[turns[-1]].append(spans)
        return [sorted(traces, key=lambda spans: min(span.start for span in spans)) for traces in by_turn]

    def add_to(self, log: CallLog) -> Tap | None:
        """Put the calls in the log. The tap is returned if a call that the spans do not show was not made."""
        history, turn_of, reasons = History(), dict[int, int](), dict(self._problems)
        ended: set[int] = set()
        for number, own in enumerate(self._by_turn()):
            traces = [read_trace(_logs_first(spans), [self._turns[number].parent]) for spans in own]
            for trace in traces:
                history.add_trace(trace.operations)
            for known in history.calls:
                # A call that waited for the user's next message belongs to the turn in which it ran.
                if id(known) not in ended:
                    turn_of[id(known)] = number if known.span else turn_of.get(id(known), number)
            ended = {id(known) for known in history.calls if known.result}
            reasons |= dict.fromkeys(_blind_spots(traces))
        if history.gaps:
            reasons["they hold a message that Rook could not read in full"] = None
        for known in sorted(history.calls, key=lambda known: known.position):
            if known.time is not None:
                log.calls[turn_of[id(known)]].append(_as_call(known, log))
        self._shows_tools = self._shows_tools or bool(history.calls or history.tools)
        if not (reasons or self._shows_tools):
            reasons["none has declared a tool or shown a call so far"] = None
        if reasons:
            log.note(f"The agent's spans may not show every call: {', and '.join(reasons)}.")
        return None if reasons else Tap(via="otel")


def _as_call(known: KnownCall, log: CallLog) -> Call:
    request = known.request
    answer = [known.result._replace(id=request.id, name="")] if known.result else []
    try:
        call = (record_of("", [request, *answer]).turns[0].calls or [])[0]
    except RecursionError:
        call = Call(name=request.name, status="requested")
    whole = as_text(call.result)
    call.via, call.result = "otel", call.result if (kept := log.kept(whole)) == whole else kept
    return call


def _logs_first(spans: list[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (not span.is_log, span.start))


def _blind_spots(traces: list[Trace]) -> list[str]:
    """Why a call of this turn could be missing. A model's answer shows each call that it asked for, traced or not."""
    operations = [operation for trace in traces for operation in trace.operations]
    reasons = [gap for trace in traces for gap in trace.gaps if gap in (FRAGMENT, DROPPED, SAMPLED, CUT)]
    models = [operation for operation in operations if operation.kind == "model"]
    if not traces:
        reasons.append("none arrived for one of its turns")
    elif not models or any(model.got is None and not model.failed for model in models):
        reasons.append("they do not hold the model's answers")
    return reasons


def _unpacked(exchange: Exchange) -> bytes:
    if exchange.header("content-encoding").lower() not in ("gzip", "deflate"):
        return exchange.body
    # This size of window takes both gzip's header and zlib's.
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(exchange.body, BODY_BYTES + 1)


def _from_protobuf(body: bytes, signal: str) -> Any:
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        return MessageToDict((TracesData if signal == "traces" else LogsData).FromString(body))
    except DecodeError as error:
        raise ValueError("it is not OTLP's protobuf") from error


_fixed: dict[int, OtelTap] = {}


@asynccontextmanager
async def open_otel_tap(port: int | None) -> AsyncIterator[OtelTap]:
    """A fixed port has one tap, which lasts as long as the outermost block that opened it."""
    if port in _fixed:
        yield _fixed[port]
        return
    tap = OtelTap(is_shared=port is not None)
    async with listening(tap.handle, port or 0, "taps.otel.port") as tap.address:
        if port:
            _fixed[port] = tap
        try:
            yield tap
        finally:
            _fixed.pop(port or 0, None)
