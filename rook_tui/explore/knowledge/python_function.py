"""The function that takes a user's message into a loop that is written by hand."""

from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import source_text
from rook_tui.explore.code.objects import instances, required_parameters
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import callers
from rook_tui.explore.code.spelling import UNKNOWN, importable, spell
from rook_tui.explore.credentials import without_credentials
from rook_tui.explore.draft import Draft
from rook_tui.explore.knowledge.python_object import Reference
from rook_tui.targets.python.host.adapter import HISTORY_NAMES, MESSAGE_NAMES

_MOST_FUNCTIONS = 12


def function_around(program: Program, draft: Draft) -> Reference | None:
    """The nearest that the model's request is made in or under, and that needs only the message."""
    if not draft.file.endswith(".py"):
        return None
    module = program.module(draft.file)
    made = (*(called for calls in module.calls.values() for called in calls), *module.maps)
    scopes = [scope for node, scope in made if node is draft.site]
    for scope in scopes:  # The list grows as it is read.
        if not (isinstance(scope, n.Func) and scope.parent) or len(scopes) > _MOST_FUNCTIONS:
            continue
        function = value_in(program, scope.parent, scope)
        if _takes_a_message(function, scope) and (found := next(_references(program, scope), None)):
            return found
        outer = (call.frame.scope for call, _ in callers(function))
        scopes += [other for other in dict.fromkeys(outer) if other not in scopes]
    return None


def _takes_a_message(value: Value, function: n.Func) -> bool:
    """One that takes only `messages` may want the system prompt in them. A `history` will do if it adds that itself."""
    names = [param.name for param in function.params]
    needed = {param.name for param in function.params if not param.default}
    is_plain = not (function.decorators or function.name.startswith("_"))
    first = names[0].rpartition("_")[2] if names else ""
    is_message = first in MESSAGE_NAMES or (first == "history" and "system" in source_text(value).lower())
    return is_plain and is_message and needed <= {names[0], *HISTORY_NAMES}


def _references(program: Program, function: n.Func) -> Iterator[Reference]:
    module, holder = function.module, function.parent
    if holder is module.scope and importable(module, function.name):
        yield Reference(module, function.name)
    if not (isinstance(holder, n.Class) and holder.parent is module.scope):
        return
    cls = value_in(program, module.scope, holder)
    for owner in (spell(instance, module) for instance in instances(cls)[:5]):
        is_whole = UNKNOWN not in owner and not (owner.endswith("()") and required_parameters(cls))
        if is_whole and without_credentials(owner) == owner:
            yield Reference(module, f"{owner}.{function.name}")
            return
    if not required_parameters(cls):
        yield Reference(module, f"{holder.name}().{function.name}")
