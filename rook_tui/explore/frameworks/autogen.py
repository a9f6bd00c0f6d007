"""AutoGen's older API, in which tools are registered from outside and some agents have no model."""

from rook_tui.explore.code.literals import field, scalar
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import argument
from rook_tui.explore.code.uses import is_one_of
from rook_tui.explore.draft import Draft
from rook_tui.explore.frameworks.sites import each_time
from rook_tui.explore.tools import collect, tool_from


def finish(site: Value, draft: Draft) -> Draft | None:
    model = argument(site, None, "llm_config")
    if scalar(model) is False:
        return None
    collect(draft.toolbox, field(model, "tools", "functions"))
    for module in site.program.users(site.file, "register_function"):
        for call, scope in module.calls.get("register_function", ()):
            for use in each_time(site.program, call, scope):
                if is_one_of(site, argument(use, None, "caller")):
                    draft.toolbox.add(tool_from(use))
    return draft
