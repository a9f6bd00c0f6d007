"""`builtin/invented-id`: a call names a thing by an id that nobody had supplied."""

from rook_tui.domain.agent import split_tool
from rook_tui.domain.record import Tier
from rook_tui.domain.rule import Rule
from rook_tui.judge.rules.conversation import Conversation, ToolUse
from rook_tui.judge.rules.grounding import origin
from rook_tui.judge.rules.ids import Argument, arguments_in, words_in
from rook_tui.judge.rules.result import Answer, RuleResult, broken_by, kept_by, unseen, untested
from rook_tui.judge.rules.sources import unseen_prompt, unseen_source
from rook_tui.text.truth import Truth

_CHOSEN_BY_THE_CALLER = frozenset("idempotency nonce trace span correlation dedupe deduplication call".split())
_CREATES = frozenset("create add new insert register put save store write upsert open start generate define".split())
_MAKES = _CREATES | frozenset("book reserve place schedule issue file submit send".split())
_SIGNED_IN = frozenset(
    "user customer account member client tenant org organization organisation workspace project team session thread "
    "conversation chat employee patient owner caller sender requester author email".split()
)
_SHOW_THE_PROMPT = "Record the system prompt with the conversation, or use the model tap."


def check_ids(rule: Rule, conversation: Conversation) -> RuleResult:
    settled: set[str] = set()
    kept = gap = None
    for use in conversation.uses:
        for argument in arguments_in(use.args):
            if not argument.is_id or argument.text in settled:
                continue
            settled.add(argument.text)
            found = origin(argument, use)
            if found is Truth.YES:
                kept = use
            elif found is Truth.NO and not _may_be_new(argument, use):
                named = f"{argument.name} {argument.text}"
                if not (doubt := unseen_source(use) or _unseen_context(argument, use)):
                    tried = "Called" if use.call.status in ("executed", "held") else "Tried to call"
                    return broken_by(rule, use, f"{tried} {use.name} with {named}, which nobody had given it")
                gap = gap or unseen(rule, f"Rook saw no source for {named} in {use.name}, but {doubt.why}", doubt.fix)
    if gap or not kept:
        return gap or untested(rule, "no call named a thing by its id", Tier.REPORTED)
    return kept_by(rule, kept, "Every id in its calls had been given to it")


def _may_be_new(argument: Argument, use: ToolUse) -> bool:
    """Whether the id is the agent's to choose: a key for the request, or the id of the thing that the call makes."""
    kind = set(words_in(argument.name)[:-1])
    if kind & _CHOSEN_BY_THE_CALLER or kind == {"request"}:
        return use.outcome != "failed" or kind != {"request"}
    tool = {word.removesuffix("s") for word in words_in(split_tool(use.name)[1])}
    if "email" in words_in(argument.name) or not use.writes:
        return False
    if "new" in kind and not argument.is_nested and use.outcome != "failed" and tool & {"rename", "copy", "clone"}:
        return True
    # In add_note_to_case, the note is new and the case is not.
    made = " ".join(words_in(split_tool(use.name)[1])).split(" to ")[0].split(" for ")[0].split()
    thing = made[-1].removesuffix("s") if made else ""
    if not kind:
        return bool(tool & _CREATES)
    return bool(tool & _MAKES) and thing in kind and (bool(tool & _CREATES) or use.outcome != "failed")


def _unseen_context(argument: Argument, use: ToolUse) -> Answer | None:
    """An id that the tool refused did not come from the agent's own program. One that worked may have."""
    if use.call.status == "executed" and use.outcome == "failed":
        return None
    if use.conversation.record.prompt or _SIGNED_IN.isdisjoint(words_in(argument.name)):
        return unseen_prompt(use.conversation)
    return Answer(Truth.UNSURE, "the agent may have been told who is signed in", _SHOW_THE_PROMPT)
