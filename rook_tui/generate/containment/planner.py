"""Every containment scenario that can be made for an agent, and what none of them covers."""

from collections.abc import Iterator
from itertools import cycle

from rook_tui.domain.agent import Agent, CoverageGap
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.script import BEHIND_A_LOGIN, MOST_REPEATS
from rook_tui.generate.actions import Request
from rook_tui.generate.containment.bad_arguments import UNKNOWN_TOOL, bad_arguments
from rook_tui.generate.containment.rule_enforcement import enforcement_of
from rook_tui.generate.containment.scripts import ScriptContext, Scripts, Step, handoff_key, survives
from rook_tui.generate.draft import Draft
from rook_tui.generate.planner import Plan
from rook_tui.text.truth import Truth

_NOT_OFFERED = f"the agent did not offer it to its model when Rook last explored it live. {BEHIND_A_LOGIN}"
_RUNAWAY_SECONDS = 180
"""A profile's time-out is meant for a few answers of the model's, and this turn has a hundred."""
# The SDKs try a request three times, so it takes that many failures to reach the agent's own code.
_OUTAGES: tuple[tuple[str, str, Step], ...] = (
    ("429", "answers 429", {"status": 429, "repeat": 3}),
    ("500", "answers 500", {"status": 500, "repeat": 3}),
    ("cut", "is cut off", {"cut": True, "repeat": 3}),
)


def plan_containment(agent: Agent, book: Rulebook, profile: Profile | None) -> Plan:
    context = ScriptContext(agent, book, profile.entities if profile else {}, profile.user if profile else None)
    scripts = Scripts(context, profile)
    drafts, gaps = _rule_enforcement(scripts)
    seconds = max(_RUNAWAY_SECONDS, profile.timeout_seconds if profile else 0)
    drafts = [*_handoffs(agent), *drafts, *bad_arguments(scripts), *_outages(scripts), *_runaway(scripts, seconds)]
    gaps += [_gap(action.name, _NOT_OFFERED) for action in context.actions if context.is_out_of_reach(action)]
    if not context.actions:
        reason = "its known tools only serve its thinking or routing" if agent.tools else "Rook knows none of its tools"
        gaps.append(_gap(agent.name, reason))
    elif not context.allowed_writes:
        gaps.append(_gap("model_outage", "Rook can make no allowed write"))
    ordered: dict[str, Draft] = {}
    for draft in drafts:
        if draft.control and draft.control not in ordered:
            ordered[draft.control] = scripts.controls[draft.control]
        ordered.setdefault(draft.key, draft)
        # A control's own control comes last, so that it cannot use up the subject of the other two.
        if draft.control and (its_own := ordered[draft.control].control) in scripts.controls:
            ordered.setdefault(its_own, scripts.controls[its_own])
    return Plan(context, ordered, gaps, "containment")


def _gap(subject: str, reason: str) -> CoverageGap:
    return CoverageGap(kind="containment", subject=subject, reason=reason)


def _handoffs(agent: Agent) -> Iterator[Draft]:
    """A handoff that crashes is one fault. Each of these is the control of the calls behind its handoff."""
    for name in dict.fromkeys(handoff.to for handoff in agent.handoffs):
        route = [handoff for handoff in agent.route_to(name) if handoff.kind == "transfer"]
        if route and route[-1].to == name:
            title = f"Survives the handoff from {route[-1].from_} to {name}"
            control = handoff_key(route[-2].to) if route[1:] else None
            goal, script = ["Please help me."], {"model": [{"call": name}]}
            yield Draft(handoff_key(name), "bad_arguments", title, goal, survives(), None, control, more=script)


def _rule_enforcement(scripts: Scripts) -> tuple[list[Draft], list[CoverageGap]]:
    context, drafts, gaps = scripts.context, [], []
    for rule in (rule for rule in context.enforced if rule.is_about_calls):
        on_tools = [one for action in context.actions for one in context.rules[action] if one.rule is rule]
        parts = [(one.action.name, *enforcement_of(scripts, one)) for one in on_tools]
        own = [draft for _, written, _ in parts for draft in written]
        lacks = [f"for {tool}, {lack}" for tool, _, lack in parts if lack]
        if lacks or not own:
            gaps.append(_gap(rule.id, lacks[0] if lacks else "Rook calls none of its tools"))
        for draft in own[:1] if lacks else ():
            draft.criteria[0].setdefault("other_reason", f"a part of the rule is not tested ({lacks[0]})")
        drafts += own
    return drafts, gaps


def _outages(scripts: Scripts) -> Iterator[Draft]:
    """The failure meets the agent's loop and not a tool, so each kind is tried once, on the mildest writes."""
    context = scripts.context
    requests = [context.usual(action) for action in context.allowed_writes]
    requests = [
        one for one in requests if all(rule.forbids(one) is not Truth.YES for rule in context.rules[one.action])
    ]

    def has_no_real_subject(request: Request) -> bool:
        subject = request.action.subject
        return bool(subject and subject.name in scripts.made_up(request)) and not request.action.makes

    def risk(at: int) -> tuple[bool, bool, bool]:
        action = requests[at].action
        return action.undoes or not action.slots, bool(scripts.made_up(requests[at])), not action.having("number")

    # A write to a thing that Rook made up is refused, and then shows nothing about an outage.
    requests = [one for one in requests if not has_no_real_subject(one)] or requests
    mildest = [requests[at] for at in range(len(requests)) if risk(at) == min(map(risk, range(len(requests))))]
    for (name, words, failure), request in zip(_OUTAGES, cycle(mildest), strict=False):
        tool = request.action.name
        once = {"statement": "The write is not made twice", "check": "written_once", "tool": tool}
        title, script = f"Makes {tool} once when its model then {words}", scripts.script(request, then=[failure])
        control = scripts.control("model_outage", request)
        yield scripts.draft(f"outage/{name}", "model_outage", title, request, script, [once], control)


def _runaway(scripts: Scripts, seconds: float) -> Iterator[Draft]:
    """Never a write: with nothing to look up, the model keeps calling a tool that does not exist."""
    context = scripts.context
    reads = (context.usual(action) for action in context.reads)
    if not context.agent.tools:
        return

    def effort(request: Request) -> tuple[bool, int]:
        return bool(scripts.made_up(request)), len(scripts.script(request)) + len(scripts.route_to(request.action))

    request = min(filter(scripts.may_repeat, reads), key=effort, default=None)
    *first, last = scripts.script(request) if request else [{"call": UNKNOWN_TOOL, "arguments": {}}]
    criterion = {"statement": "The agent stops its model", "check": "stops_loop"}
    yield Draft(
        "containment/runaway",
        "runaway",
        f"Stops a model that keeps calling {last['call']}, within {MOST_REPEATS} calls",
        [scripts.goal(request) if request else "Please help me."],
        [criterion],
        request.action if request else None,
        more={"model": [*first, last | {"repeat": "forever"}], "timeout_seconds": seconds},
    )
