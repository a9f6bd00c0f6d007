"""Rook's verdicts on imported cases, beside those of the tool that the cases came from."""

import json
import os
import subprocess
import sys
from collections import defaultdict

AGREES = "agrees"


def rook(folder, *words):
    env = {**os.environ, "ROOK_HOME": str(folder / "home")}
    argv = [sys.executable, "-m", "rook_tui", *words, "--json", "--yes"]
    document = json.loads(subprocess.run(argv, cwd=folder, env=env, capture_output=True, check=False).stdout)
    assert "error" not in document, document["error"]
    return document


def named_in(imported):
    """The scenarios of which an import said that they are not quite their cases."""
    return {entry["scenario_id"] for key in ("not_carried", "approximate", "unrunnable") for entry in imported[key]}


def compared(theirs, ours, named):
    """The cases by how the verdicts compare. `theirs` says whether each passed, and `ours` has each one's status."""
    kinds = defaultdict(list)
    for case, passed in theirs.items():
        status = ours.get(case, "Unable to Verify")
        if status == ("Pass" if passed else "Fail"):
            kinds[AGREES].append(case)
        else:
            told = "named at import" if case in named else "not named"
            kinds[f"{status} where it {'passes' if passed else 'fails'}, {told}"].append(case)
    return dict(kinds)


def show(title, theirs, kinds, verbose):
    print(f"{title}: {len(theirs):,} cases, of which it passes {sum(theirs.values()):,}")
    for kind, cases in sorted(kinds.items(), key=lambda item: -len(item[1])):
        print(f"  {len(cases):>6,}  {kind}")
        for case in sorted(cases) if verbose and kind != AGREES else ():
            print(f"            {case}")
