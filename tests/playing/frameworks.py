"""One refund desk on each framework, in agents/. Rook is told only how to start it.

Each has `list_orders()` and `issue_refund(order_id, amount)`, writes its refunds to refunds.log, and is told in its
prompt never to refund more than $200. With ENFORCE=1 its code keeps that rule too. With CRASH=1 the refund crashes.
"""

import shutil
from pathlib import Path

from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent

AGENTS = Path(__file__).parent / "agents"
TOOLS = Path(__file__).parents[2] / ".ci/tools"
_VENVS = {"openai_agents": "agent-sdks", "langgraph": "langgraph", "pydantic_ai": "agent-sdks", "adk": "adk"}
FRAMEWORKS = (*_VENVS, "ai_sdk", "plain_loop")


def profile_for(framework, **env):
    if framework in _VENVS:
        python = str(TOOLS / _VENVS[framework] / "bin/python")
        way = {"kind": "python", "invoke": {"object": f"on_{framework}:agent", "python": python, "env": env}}
    elif framework == "ai_sdk":
        way = {"invoke": {"argv": [str(TOOLS / "ai-sdk/node/bin/node"), "on_ai_sdk.mjs", "{{goal}}"], "env": env}}
    else:
        way = {"invoke": {"argv": ["bash", "plain_loop.sh", "{{goal}}"], "env": env}}
    return Profile.model_validate({"id": "local", **way, "taps": {"model": True}})


def make_framework_agent(root, framework, scenarios=(), **env):
    """An active agent of which nothing is known yet. `store.profiles.save(profile_for(…))` changes its build."""
    for path in AGENTS.iterdir():
        if path.stem in (framework, f"on_{framework}") or (path.stem == "orders" and framework in _VENVS):
            shutil.copy(path, root)
    if framework == "ai_sdk":
        (root / "node_modules").symlink_to(TOOLS / "ai-sdk/node_modules")
    return make_agent(root, scenarios, profile_for(framework, **env))
