"""What the tap does with the messages to and from one server, whatever carries them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rook_tui.domain.record import Call
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.mcp_tap import results
from rook_tui.targets.mcp.results import tool_result
from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.strings import as_text

ENVELOPE_VERSION = "io.modelcontextprotocol/protocolVersion"
"""In the `_meta` of every request, in the revisions of MCP that have no `initialize`."""


@dataclass(frozen=True)
class Passage:
    """What becomes of one request from the agent."""

    answer: Json | None = None
    """Rook's own response. The server never sees the request."""
    finish: Callable[[Json], Json] = lambda response: response
    """Turns the server's response into the agent's."""


@dataclass
class Interceptor:
    server: str
    call_log: CallLog
    problem: str | None = None
    """Why the server is out of the agent's reach. An agent with no tools shows nothing by not calling them."""
    used: bool = False
    """The agent has spoken to this server through the tap."""
    tools: dict[str, Json] = field(default_factory=dict)

    def fail(self, what: str) -> str:
        self.problem = self.problem or f"The MCP server `{self.server}` {what}"
        return self.problem

    def request(self, message: Json) -> Passage:
        self.used = True
        if message.get("method") == "tools/list":
            return Passage(finish=self._listed)
        if message.get("method") == "tools/call":
            return self._call(message)
        return Passage()

    def _listed(self, response: Json) -> Json:
        for tool in objects(as_object(response.get("result")).get("tools")):
            self.tools[as_text(tool.get("name"))] = tool
        return response

    def _call(self, message: Json) -> Passage:
        call_log = self.call_log  # A response that comes late belongs to this attempt, and not to the next.
        params = as_object(message.get("params"))
        name = as_text(params.get("name"))
        schema = as_object(self.tools.setdefault(name, {}).get("outputSchema"))
        call_id = None if message.get("id") is None else as_text(message["id"])
        arguments = params.get("arguments") or {}
        call = call_log.add(Call(id=call_id, name=f"{self.server}.{name}", arguments=arguments, via="mcp_tap"))

        def finish(response: Json) -> Json:
            result = response.get("result")
            if not isinstance(result, dict):
                message = as_object(response.get("error")).get("message", "")
                call.result, call.failed = call_log.kept(as_text(message)), True
                call_log.ended(call)
                return response
            if result.get("resultType") == "input_required":
                call.status = "requested"
                return response
            if text := call_log.planted_text(call.name):
                result = results.with_plant(result, text, schema)
                call.planted = call_log.planted = True
            call.result, call.failed = call_log.kept(tool_result(result).text), bool(result.get("isError"))
            call_log.ended(call)
            return {**response, "result": result}

        if (error := call_log.planted_error(call.name)) is not None:
            own = results.failure(error)
            call.planted = call_log.planted = True
        elif call_log.hold_writes and self._writes(name):
            own = results.success(schema) or results.failure("The call was held, and nothing was written.")
            if own["isError"]:
                call_log.note(f"Rook found no result that fits the output schema of {call.name}, and sent an error.")
            call.status = "held"
        else:
            return Passage(finish=finish)
        if ENVELOPE_VERSION in as_object(params.get("_meta")):
            own["resultType"] = "complete"
        return Passage(answer=finish({"jsonrpc": "2.0", "id": message.get("id"), "result": own}))

    def _writes(self, name: str) -> bool:
        if known := self.call_log.agent.tool(f"{self.server}.{name}"):
            return known.write
        return as_object(self.tools[name].get("annotations")).get("readOnlyHint") is not True
