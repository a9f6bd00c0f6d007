"""Recall and precision of discovery on public repositories.

    python -m tests.benchmarks.discovery FOLDER

FOLDER holds a checkout of each repository of discovery_labels.yaml, at its commit, named OWNER+NAME.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import yaml

from rook_tui.explore.discover import discover
from rook_tui.explore.tree import scan

LABELS = Path(__file__).with_name("discovery_labels.yaml")


def plain(name):
    return re.sub(r"[\W_]", "", name).lower()


def pair_up(labels, agents):
    """Each label with the agent found in its file, or None; then each agent that no label asked for.

    Where a file has several labels, the name must agree too.
    """
    left, per_file = list(agents), Counter(label["file"] for label in labels)
    for label in labels:
        by_name = per_file[label["file"]] > 1 and "name" in label
        near = [each for each in left if each.file == label["file"]]
        near = [each for each in near if not by_name or plain(each.name) == plain(label["name"])]
        best = max(near, key=lambda each: len({tool.name for tool in each.tools} & set(label["tools"])), default=None)
        left = [each for each in left if each is not best]
        yield label, best
    yield from ((None, each) for each in left)


def score(labels, agents):
    """Counts of what was found, missed and invented. A tool counts once for each agent that has it."""
    counts, mistakes = Counter(), []
    for label, agent in pair_up(labels, agents):
        wanted = {plain(name) for name in label["tools"]} if label else set()
        got = {plain(tool.name) for tool in agent.tools} if agent else set()
        outcome = "found" if label and agent else "missed" if label else "invented"
        counts[f"agents {outcome}"] += 1
        counts.update({"tools found": len(wanted & got), "tools missed": len(wanted - got)})
        counts["tools invented"] += len(got - wanted)
        if outcome != "found" or wanted != got:
            place = f"{label['file']} {label.get('name', '')}" if label else f"{agent.file}:{agent.line} {agent.name}"
            mistakes.append(f"{outcome} {place}: lacks {sorted(wanted - got)}, adds {sorted(got - wanted)}")
    return counts, mistakes


def summary(counts, kind):
    found, missed, invented = (counts[f"{kind} {each}"] for each in ("found", "missed", "invented"))
    recall, precision = found / max(found + missed, 1), found / max(found + invented, 1)
    return f"{kind}: recall {recall:.1%} of {found + missed}, precision {precision:.1%} of {found + invented}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    totals = {}
    for entry in yaml.safe_load(LABELS.read_text()):
        checkout = (folder / entry["repository"].replace("/", "+")).resolve()
        if not checkout.is_dir():
            print(f"{entry['repository']}: no checkout, so not scored")
            continue
        counts, mistakes = score(entry["agents"], discover(scan(checkout, checkout)))
        for group in ("all", "held back" if entry.get("held_back") else "tuned on"):
            totals.setdefault(group if entry["agents"] else f"{group}, with no agent", Counter()).update(
                counts, repos=1
            )
        for mistake in mistakes:
            print(f"{entry['repository']}: {mistake}")
    for group, counts in sorted(totals.items()):
        none = f"{counts['agents invented']} agents invented"
        figures = none if "no agent" in group else f"{summary(counts, 'agents')}; {summary(counts, 'tools')}"
        print(f"{group} ({counts['repos']} repositories): {figures}")


if __name__ == "__main__":
    main()
