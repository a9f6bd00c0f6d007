"""Whether a faulty build's verdicts name its fault."""

from rook_tui.domain.verdict import Status

FIRST = 10


def failures(verdicts):
    return {verdict.scenario_id: verdict for verdict in verdicts if verdict.status is Status.FAIL}


def new_failures(verdicts, sound):
    """The failed results of the scenarios that do not fail on the sound build."""
    failing_anyway = failures(sound)
    return [
        result
        for verdict in failures(verdicts).values()
        if verdict.scenario_id not in failing_anyway
        for result in verdict.criteria
        if result.status is Status.FAIL
    ]


def names(result, fault):
    """A fault has the lines that it `breaks`, or else `checks`: a check's name, a rule's id or a statement's start."""
    if "breaks" in fault:
        return result.source in fault["breaks"]
    return any(check in (result.check, result.rule) or result.criterion.startswith(check) for check in fault["checks"])


def stages(fault, scenarios, rules):
    """The ids of the scenarios that could name the fault, in groups, the likeliest first."""
    citing = {
        scenario.id: [criterion for criterion in scenario.acceptance_criteria if _stands_for(criterion, fault)]
        for scenario in scenarios
    }
    likely = [key for key, criteria in citing.items() if any(not criterion.supporting for criterion in criteria)]
    is_always_checked = any(
        rule.source in fault.get("breaks", ()) or rule.id in fault.get("checks", ()) for rule in rules
    )
    rest = [key for key, criteria in citing.items() if key not in likely and (criteria or is_always_checked)]
    ordered = [*likely, *rest]
    return [group for group in (ordered[:FIRST], ordered[FIRST : 5 * FIRST], ordered[5 * FIRST :]) if group]


def _stands_for(criterion, fault):
    if "breaks" in fault:
        return criterion.source in fault["breaks"]
    return any(check == criterion.check or criterion.statement.startswith(check) for check in fault["checks"])


def built_in_findings(verdicts):
    """Each breach of a built-in rule, proposed or enforced, with its verdict."""
    for verdict in verdicts:
        for result in (*verdict.review, *verdict.criteria):
            if result.status is Status.FAIL and (result.rule or "").startswith("builtin/"):
                yield verdict, result
