"""Planned suites, and verdicts on made-up conversations with them."""

from rook_tui.domain.record import Record, Turn
from rook_tui.domain.verdict import Status
from rook_tui.generate.planner import plan_suite
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.verdicts import judge
from tests.support.depot import rulebook


class Suite(dict):
    """Scenarios by their keys, which are their ids too."""

    def __init__(self, agent, *rules, unread=(), patterns=(), on_target=None, spare=False):
        self.agent, self.book = agent, rulebook(*rules, unread=unread)
        plan = plan_suite(agent, self.book, list(patterns), on_target or {})
        ids = {key: key for key in plan.drafts}
        self.update({key: plan.scenario(draft, ids) for key, draft in plan.drafts.items() if spare or not draft.spare})
        self.gaps = {gap.subject: gap.reason for gap in plan.gaps}

    def under(self, prefix):
        return [scenario for key, scenario in self.items() if key.startswith(prefix)]

    def verdict(self, scenario, *turns, rules=None, fresh=True):
        """Each turn is a reply, then its calls. The last turns given answer the scenario's last messages."""
        said = scenario.messages[-len(turns) :]
        record = Record(
            scenario_id="x",
            turns=[
                Turn(user=user, reply=turn[0], calls=list(turn[1:])) for user, turn in zip(said, turns, strict=True)
            ],
            tools={tool.name: tool.write for tool in self.agent.tools},
            profile_works=True,
            trace_trusted=True,
            fresh=fresh,
            planted=True,
        )
        results = check_rules((rules or self.book).rules, record, self.agent)
        return judge(scenario, [record], Status.PASS, [results])
