"""Leading an agent's model requests to the tap when their address is written in its code.

Python and Node each load one of this folder's files as they start. It changes only where such a request goes.
"""

import json
import os
from pathlib import Path

VARIABLE = "ROOK_REDIRECT_MODEL_TO"
"""The tap's address. Only a process that has it is redirected."""
_FOLDER = Path(__file__).parent


def redirecting(env: dict[str, str]) -> dict[str, str]:
    """Give it the whole environment, so that the agent's own search path and options are kept."""
    if not env.get(VARIABLE):
        return env
    preload = json.dumps(str(_FOLDER / "preload.cjs"), ensure_ascii=False)
    return env | {
        "PYTHONPATH": os.pathsep.join(filter(None, (str(_FOLDER / "python"), env.get("PYTHONPATH")))),
        "NODE_OPTIONS": f"--require {preload} {env.get('NODE_OPTIONS', '')}".rstrip(),
    }
