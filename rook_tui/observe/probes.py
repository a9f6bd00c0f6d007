"""Which probes a scenario reads."""

from rook_tui.domain.record import ProbeResult
from rook_tui.domain.scenario import Scenario


def wanted(scenario: Scenario) -> list[ProbeResult]:
    """Each probe that its criteria and `requires` name, once for each set of values, not yet read."""
    found: list[ProbeResult] = []
    for criterion in (*scenario.requires, *scenario.acceptance_criteria):
        if named := criterion.probe_to_read:
            probe = ProbeResult(probe=named.probe, with_=named.with_)
            if probe not in found:
                found.append(probe)
    return found
