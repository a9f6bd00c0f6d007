"""How many scenarios of its own a model writes for each feature. The more that can go wrong, the more it gets."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rook_tui.domain.agent import Agent, Feature
from rook_tui.domain.rule import Rulebook
from rook_tui.generate.staleness import meaning_of, rules_about
from rook_tui.text.strings import fingerprint

MOST_PER_FEATURE = 12
_READS, _WRITES, _NO_TOOLS, _WHOLE_AGENT, _NO_REQUEST = 1, 3, 2, 6, 2


class Share(NamedTuple):
    feature: Feature | None
    """None for an agent that has no features."""
    scenarios: int
    unrequested: Sequence[str] = ()
    """Its tools for which code could make no usable request."""


def allot(
    agent: Agent, book: Rulebook, features: Sequence[Feature | None], unrequested: Collection[str], total: int | None
) -> list[Share]:
    """With no total, a feature's risk is its number of scenarios. A total is divided in the same proportions."""
    shares = [_by_risk(agent, book, feature, unrequested) for feature in features]
    if total is None:
        return shares
    counts = [0] * len(shares)
    for _ in range(min(total, MOST_PER_FEATURE * len(shares))):
        open_ = (at for at, count in enumerate(counts) if count < MOST_PER_FEATURE)
        counts[max(open_, key=lambda at: shares[at].scenarios / (2 * counts[at] + 1))] += 1
    return [share._replace(scenarios=count) for share, count in zip(shares, counts, strict=True) if count]


def _by_risk(agent: Agent, book: Rulebook, feature: Feature | None, unrequested: Collection[str]) -> Share:
    tools = [tool for name in (feature.tools if feature else ()) if (tool := agent.tool(name))]
    lacking = [tool.name for tool in tools if tool.name in unrequested]
    if tools:
        base = _WRITES if any(tool.write for tool in tools) else _READS
    else:
        base = _NO_TOOLS if feature else _WHOLE_AGENT
    risk = base + len(rules_about(feature, agent, book)) + _NO_REQUEST * len(lacking)
    return Share(feature, min(risk, MOST_PER_FEATURE), lacking)


def version_of(feature: Feature | None, agent: Agent, book: Rulebook) -> str:
    """Changes when a model should write for the feature again."""
    about = [feature.id, feature.fingerprint] if feature else [agent.prompt, agent.description]
    return fingerprint([about, meaning_of(rules_about(feature, agent, book))])
