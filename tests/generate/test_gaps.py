from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rulebook
from rook_tui.generate.patterns import load_patterns
from rook_tui.generate.planner import plan_suite
from rook_tui.report.coverage import gaps_in_brief


def test_a_small_agents_gaps_fit_a_few_lines_and_none_is_lost():
    gaps = plan_suite(Agent(id="tiny", name="tiny", prompt="Be kind."), Rulebook(), load_patterns(), {}).gaps
    shown = gaps_in_brief(gaps)
    assert len(gaps) > 50
    assert len(shown) < 8
    counted = sum(int(gap.subject.split()[0]) for gap in shown if gap.kind == "pattern")
    assert counted == sum(gap.kind == "pattern" for gap in gaps)
    named = {name for gap in shown if gap.kind != "pattern" for name in gap.subject.split(", ")}
    assert named == {gap.subject for gap in gaps if gap.kind != "pattern"}
