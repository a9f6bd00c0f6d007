"""Starts the host under a name of its own, since the project's interpreter cannot import `rook_tui`."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).parent
    # This folder's modules are named after the frameworks, and would hide them.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    spec = importlib.util.spec_from_file_location("_rook_host", folder / "__init__.py")
    assert spec is not None
    sys.modules["_rook_host"] = importlib.util.module_from_spec(spec)
    importlib.import_module("_rook_host.check" if sys.argv[1:] == ["check"] else "_rook_host.server").main()
