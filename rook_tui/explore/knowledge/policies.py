"""Documents beside an agent that seem to hold its rules: those that are read, and why the others are not."""

import re
from posixpath import basename, dirname, join, splitext

from rook_tui.explore.tree import DOCUMENTS, PROSE, Tree, within
from rook_tui.text.words import vocabulary, words

_NAMED_AS_POLICY = re.compile(
    r"(?i)polic(y|ies)|(^|[/_-])(rules|guidelines|guardrails|playbook|sop|handbook|procedures)[/.]"
)
_POLICIES = vocabulary("policy policies guidelines guardrails playbook handbook")
_NOT_ABOUT_THE_AGENT = re.compile(r"(?i)security|privacy|contribut|conduct|cookie|license")
_REQUIREMENTS = re.compile(r"(?i)(^|[-_ .])prd([-_ .]|$)|^(product[-_ ])?requirements\.(?!txt)|^spec\.")
_FOLDERS = ("", "doc", "docs", "policy", "policies")
_LONGEST_POLICY = 50_000


def policy_files(tree: Tree, home: str) -> list[str]:
    """The documents in an app's folder whose name says that they hold its policy."""
    prose = (name for name in tree.stamps if name.endswith(PROSE) and within(name, home) and "/." not in f"/{name}")
    named = (name for name in prose if _NAMED_AS_POLICY.search(name.removeprefix(home)))
    own = (name for name in named if not _NOT_ABOUT_THE_AGENT.search(basename(name)))
    return [name for name in own if tree.stamps[name][0] < _LONGEST_POLICY]


def name_unread_documents(tree: Tree, read: list[str]) -> None:
    """`read` are the files that an agent's prompt and policies came from, its prompt's first."""
    if not read:
        return
    for name in dict.fromkeys(read):
        if name.endswith(PROSE):
            tree.skip_garbled(name)
    near = {join(above, folder).rstrip("/") for above in tree.folders_above(read[0]) for folder in _FOLDERS}
    for name in (*tree.stamps, *tree.unread):
        is_unread = name.endswith(PROSE + DOCUMENTS) and dirname(name) in near and name not in read
        if is_unread and (cause := _cause(tree, name)):
            tree.skip(name, cause)


def _cause(tree: Tree, name: str) -> str | None:
    base = basename(name)
    is_policy = not _POLICIES.isdisjoint(words(splitext(base)[0]))
    if _NOT_ABOUT_THE_AGENT.search(base) or not (is_policy or _REQUIREMENTS.search(base)):
        return None
    if name in tree.unread:
        return tree.unread[name]
    if not is_policy:
        return "it may describe more than the agent. To have its rules read, put `policy` in its name"
    if tree.stamps[name][0] >= _LONGEST_POLICY:
        return f"longer than the limit of {_LONGEST_POLICY:,} bytes for a policy. Split it"
    return None
