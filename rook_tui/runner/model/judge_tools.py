"""The probes and MCP tools that a judge may read, each behind the permission prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from rook_tui.domain.agent import Parameter
from rook_tui.domain.job import Read, Setup
from rook_tui.domain.questions import Question
from rook_tui.errors import RookError, Step
from rook_tui.llm.loop import Tool
from rook_tui.runner.attempt.needs import probe_question
from rook_tui.session import Session
from rook_tui.text.strings import as_text, fingerprint, one_line

_ROOKS_OWN = frozenset({"port", "session", "state_dir", "instance_dir", "python", "goal", "conversation"})
_JSON_TYPES = frozenset({"string", "number", "integer", "boolean", "array", "object"})


@dataclass
class StateReader:
    session: Session
    setup: Setup
    read: Read
    refused: set[str]

    def tools(self) -> list[Tool]:
        """A tool that is known to write is never offered."""
        return list({tool.name: tool for tool in (*self._probes(), *self._server_tools())}.values())

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """A probe or a `server.tool`, under the same checks as when a model asks for it."""
        labels = (_label(f"probe_{name}"), _label(name))
        if tool := next((tool for tool in self.tools() if tool.name in labels), None):
            return await tool.run(arguments)
        raise RookError(f"There is no probe or tool `{one_line(name)}` to read.")

    def _probes(self) -> Iterator[Tool]:
        for name, action in self.setup.profile.probes.items():
            blanks = sorted(set(re.findall(r"\{\{\s*(\w+)\s*\}\}", as_text(action.brief()))) - _ROOKS_OWN)
            risky = probe_question(self.setup.agent, name, action)
            question = risky or _question(f"the probe `{name}`", f"probe.{name}", action.brief())
            parameters = [Parameter(name=blank, type="string") for blank in blanks]
            yield self._tool(f"probe_{name}", name, f"Reads the probe `{name}`.", parameters, question)

    def _server_tools(self) -> Iterator[Tool]:
        servers = {server.name: server for server in self.setup.servers}
        for tool in self.setup.agent.tools:
            if tool.server in servers and not tool.write and tool.presence != "missing":
                name = tool.full_name
                question = _question(name, name, servers[tool.server].brief())
                yield self._tool(name, name, tool.description or name, tool.parameters, question)

    def _tool(self, label: str, name: str, description: str, parameters: list[Parameter], question: Question) -> Tool:
        schemas = {
            parameter.name: {
                "description": parameter.description,
                **({"type": parameter.type} if parameter.type in _JSON_TYPES else {}),
            }
            for parameter in parameters
        }
        required = [parameter.name for parameter in parameters if parameter.required]
        run = partial(self._call, name, question, set(schemas))
        return Tool(_label(label), description, schemas, required, run)

    async def _call(self, name: str, question: Question, known: set[str], arguments: dict[str, Any]) -> str:
        arguments = {key: value for key, value in arguments.items() if key in known}
        if name in self.setup.profile.probes and any(map(_steers, arguments.values())):
            raise RookError("A probe takes plain identifiers only.")
        if name in self.refused or not await self.session.permit(question):
            if name not in self.refused:
                self.refused.add(name)
                refusal = f"The judge was not allowed to read {one_line(name)}."
                self.session.say(refusal, "warning", Step.ALLOW_CALL.on(question.shape))
            raise RookError("The user did not allow this.")
        reading = await self.read(name, arguments)
        if reading.error:
            raise RookError(reading.error)
        return as_text(reading.value)


def _label(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64]


def _question(what: str, shape: str, definition: object) -> Question:
    details = ("It only reads. What it returns is sent to the model and kept in the record.",)
    return Question("confirm", f"Let the judge call {what}?", details, shape, f"read:{shape}:{fingerprint(definition)}")


def _steers(value: object) -> bool:
    """Whether a value could turn a probe's URL or command to something else. The agent's reply can sway the model."""
    return not re.fullmatch(r"[\w#][\w#@:+ .-]{0,199}", as_text(value)) or ".." in as_text(value)
