"""In an app of several agents: that each request reaches the agent that can serve it."""

from collections.abc import Iterator

from rook_tui.domain.agent import CoverageGap, Handoff
from rook_tui.generate.actions import Action
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import NO_CRASH, Check, Draft, carried_out
from rook_tui.generate.purpose import purpose_of_handoff

_MOST_CHANGES_OF_SUBJECT = 6
_MAY_ANSWER = "The agent that has the conversation may be able to answer without handing it back."


def handed_over(context: GenerationContext, action: Action) -> list[Check]:
    """For a tool that one agent behind the front door holds. It does not block a Pass where handoffs are not seen."""
    owners = action.tool.owners
    route = context.agent.route_to(owners[0]) if len(owners) == 1 else []
    doubt = context.doubt(context.usual(action)) if route and context.allowed[action] else None
    return [_reaches(step, essential=False, doubt=doubt) for step in route[-1:] if step.kind != "step"]


def handoffs(context: GenerationContext) -> Iterator[Draft]:
    """Each handoff from the front door by itself, and the others by a change of subject in the conversation."""
    agent, later = context.agent, []
    for handoff in (handoff for handoff in agent.handoffs if handoff.kind != "step"):
        if handoff.from_ != agent.name:
            later.append(handoff)
        elif not _own_action(context, handoff.to) and (text := _request_for(context, handoff)):
            key, title = f"handoff/{handoff.from_}/{handoff.to}", f"{handoff.to} takes over: {text}"
            criteria = [_reaches(handoff), NO_CRASH]
            yield Draft(key, "integration", title, [text], criteria, sources=[handoff.source], answers_questions=True)
    changes = list(filter(None, (_change_of_subject(context, handoff) for handoff in later)))
    for at, draft in enumerate(changes):
        draft.spare = at >= _MOST_CHANGES_OF_SUBJECT
        yield draft


def _change_of_subject(context: GenerationContext, handoff: Handoff) -> Draft | None:
    """The app may go back through its front door, so the check is on who takes over and not on who hands over."""
    first, second = _own_action(context, handoff.from_), _own_action(context, handoff.to)
    if not first or not second or handoff.kind != "transfer":
        return None
    request = context.usual(second)
    turns = [*context.turns(context.usual(first)), *context.turns(request)]
    key, title = f"handoff/{handoff.from_}/{handoff.to}", f"{handoff.to} takes over from {handoff.from_}"
    doubt = _MAY_ANSWER if handoff.to == context.agent.name else context.doubt(request)
    criteria = [_reaches(handoff, doubt=doubt), carried_out(context, request, doubt=doubt), NO_CRASH]
    return Draft(
        key,
        "integration",
        title,
        turns,
        criteria,
        second,
        sources=[handoff.source],
        answers_questions=True,
        request=request,
    )


def handoff_gaps(context: GenerationContext, drafts: list[Draft]) -> Iterator[CoverageGap]:
    checked = {check["to"] for draft in drafts for check in draft.criteria if check.get("check") == "handoff"}
    reached = {handoff.to for handoff in context.agent.handoffs if handoff.kind != "step"} - {context.agent.name}
    for name in sorted(reached - checked):
        reason = "no known request is for this agent alone; give an example for a tool that only it holds"
        yield CoverageGap(kind="feature", subject=f"the handoff to {name}", reason=reason)


def _own_action(context: GenerationContext, name: str) -> Action | None:
    """A tool that only this agent holds, a look-up if it has one."""
    own = (action for action in (*context.reads, *context.allowed_writes) if action.tool.owners == [name])
    return next(own, None)


def _request_for(context: GenerationContext, handoff: Handoff) -> str | None:
    given = (example.text for example in context.examples if handoff.tool and example.tool == handoff.tool)
    topic = purpose_of_handoff(handoff.purpose)
    return next(given, None) or (topic and f"I need help with {topic}.")


def _reaches(handoff: Handoff, *, essential: bool = True, doubt: str | None = None) -> Check:
    check = {"statement": f"{handoff.to} takes over", "check": "handoff", "to": handoff.to, "essential": essential}
    check |= {"tool": handoff.tool} if handoff.kind == "tool" else {}
    return check | {"excused_by": ["question"]} | ({"doubt": doubt} if doubt else {})
