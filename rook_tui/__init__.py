"""Rook: agent assurance from the terminal, and from Python.

`run` calls an agent and grades what happens. `audit` grades conversations that were recorded elsewhere.

PYTEST_DONT_REWRITE
"""

__version__ = "0.1.0"

__all__ = [
    "Finding",
    "Profile",
    "Record",
    "Report",
    "RookError",
    "Rule",
    "Scenario",
    "Status",
    "Tool",
    "Verdict",
    "__version__",
    "aaudit",
    "arun",
    "audit",
    "run",
]

# The guard starts before each of a coding agent's tool calls, so even `typing` is not imported here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rook_tui.api.audits import aaudit, audit
    from rook_tui.api.results import Finding, Report, Verdict
    from rook_tui.api.runs import arun, run
    from rook_tui.domain.agent import Tool
    from rook_tui.domain.profile import Profile
    from rook_tui.domain.record import Record
    from rook_tui.domain.rule import Rule
    from rook_tui.domain.scenario import Scenario
    from rook_tui.domain.verdict import Status
    from rook_tui.errors import RookError
else:
    _MODULES = {
        "Finding": "api.results",
        "Profile": "domain.profile",
        "Record": "domain.record",
        "Report": "api.results",
        "RookError": "errors",
        "Rule": "domain.rule",
        "Scenario": "domain.scenario",
        "Status": "domain.verdict",
        "Tool": "domain.agent",
        "Verdict": "api.results",
        "aaudit": "api.audits",
        "arun": "api.runs",
        "audit": "api.audits",
        "run": "api.runs",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return list(__all__)
