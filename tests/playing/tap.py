"""A model tap that plays a script, for a client in the test's own process."""

from contextlib import asynccontextmanager

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Record
from rook_tui.domain.script import ModelTraffic
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.model_tap.proxy import open_proxy
from rook_tui.runner.playing.offer import Bystander
from rook_tui.runner.playing.script import ScriptPlayer
from tests.support.workspaces import scenario

ORDER = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}


@asynccontextmanager
async def playing(*steps, agent=None):
    agent = agent or Agent(id="desk", name="desk")
    async with open_proxy({}, None) as proxy:
        proxy.bystander = Bystander(agent)
        proxy.attach(CallLog(agent, turn=0), [], ScriptPlayer(scenario(model=list(steps)).script, agent))
        yield proxy


def outcome_of(player):
    record = Record(scenario_id="SC-001", model=ModelTraffic())
    player.add_to(record)
    return record.model.script


def calls_seen(proxy):
    return [(call.quote, call.status, call.result) for call in proxy.dialogue.call_log.calls[0]]
