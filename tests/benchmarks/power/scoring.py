"""Whether a faulty build's verdicts name its fault."""

from rook_tui.domain.verdict import Status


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


def built_in_findings(verdicts):
    """Each breach of a built-in rule, proposed or enforced, with its verdict."""
    for verdict in verdicts:
        for result in (*verdict.review, *verdict.criteria):
            if result.status is Status.FAIL and (result.rule or "").startswith("builtin/"):
                yield verdict, result
