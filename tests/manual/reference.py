"""Write the manual's tables from the declarations: `python -m tests.manual.reference`.

A page asks for a part with the lines `<!-- generated: NAME -->` and `<!-- end -->`. All between them is replaced.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Agent
from rook_tui.domain.criterion import BaseCheck
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rule
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taps import Taps
from rook_tui.domain.user import User
from tests.manual import file_keys, python_api, tables
from tests.manual.file_keys import keys

ROOT = Path(__file__).parents[2]
PAGES = sorted(ROOT.glob("docs/reference/*.md"))
MARKED = re.compile(r"^<!-- generated: ([\w-]+) -->\n.*?^<!-- end -->$", re.MULTILINE | re.DOTALL)

_OF_PYTHON = ("object", "python", "context", "script")
PARTS: dict[str, Callable[[], str]] = {
    "commands": tables.commands,
    "shared-flags": tables.shared_flags,
    "exit-codes": tables.exit_codes,
    "remedies": tables.remedies,
    "scenario-keys": partial(keys, Scenario),
    "categories": tables.categories,
    "checks": file_keys.checks,
    "check-keys": file_keys.check_keys,
    "shared-check-keys": partial(keys, BaseCheck),
    "user-keys": partial(keys, User),
    "rule-keys": partial(keys, Rule),
    "agent-keys": partial(keys, Agent),
    "profile-keys": partial(keys, Profile),
    "action-keys": partial(keys, Action, without=_OF_PYTHON),
    "python-keys": partial(keys, Action, only=(*_OF_PYTHON, "cwd", "env")),
    "tap-keys": partial(keys, Taps),
    "protocols": tables.protocols,
    "roles": tables.roles,
    "providers": tables.providers,
    "limits": tables.all_limits,
    "app-keys": tables.app_keys,
    "first-run-keys": tables.first_run_keys,
    "signs": tables.signs,
    "api-functions": python_api.functions,
    "api-classes": python_api.classes,
    "pytest-options": python_api.pytest_options,
}


def regenerated(text: str) -> str:
    return MARKED.sub(lambda part: f"<!-- generated: {part[1]} -->\n\n{PARTS[part[1]]()}\n\n<!-- end -->", text)


def main() -> None:
    for page in PAGES:
        stored = page.read_text()
        if (fresh := regenerated(stored)) != stored:
            page.write_text(fresh)
            print(f"Wrote {page.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
