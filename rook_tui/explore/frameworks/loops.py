"""Loops written straight against a model's API, through an SDK or plain HTTP."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.frames import Value, value_in
from rook_tui.explore.code.literals import field, prompt_of
from rook_tui.explore.code.program import Program
from rook_tui.explore.code.resolve import dotted, items, options
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.sites import (
    calls_named,
    name_at,
    prompt_constant,
    readings,
    system_message,
    system_message_near,
)
from rook_tui.explore.tools import collect

_METHODS = (
    *("create", "stream", "parse", "tool_runner", "toolRunner", "runTools", "completion", "acompletion", "chat"),
    *("converse", "converse_stream", "generate_content", "generateContent", "complete", "streamText", "generateText"),
)
_WORDS = ("messages", "responses.", "generate_content", "generateContent", "assistants.")
_API = r"(?i)anthropic|openai|litellm|ollama|groq|mistral|bedrock|genai|completions|messages\.(create|stream)|responses\.|v1/messages"
_CONVERSATION = ("messages", "input", "contents", "instructions")


def recognise(program: Program) -> Iterator[Draft]:
    for site in _requests(program, r"\b(tools|functions|toolConfig)\b"):
        box = Toolbox()
        collect(box, field(site, "tools", "functions", "toolConfig") or field(field(site, "config"), "tools"))
        if box.tools or (box.dynamic and _runs_tools(site)):
            yield _draft(site, box)


def chatbots(program: Program) -> Iterator[Draft]:
    """With no tools, a request is an agent's if it has a system prompt and carries a conversation."""
    for site in _requests(program, r"(?i)system|instructions"):
        messages = [option for each in items(field(site, "messages")) for option in options(each)]
        roles = {getattr(option.node, "value", None) for each in messages for option in options(field(each, "role"))}
        carried = "assistant" in roles or any(not isinstance(each.node, n.Map) for each in messages)
        if carried and len((draft := _draft(site, Toolbox())).prompt_text) > 40:
            yield draft


def _requests(program: Program, pattern: str) -> Iterator[Value]:
    for module in program.candidates(_WORDS, pattern, _API):
        calls = calls_named(module, _METHODS)
        bodies = [each for each in module.maps if _is_body(each[0]) and _posts(program.tree.text(module.file))]
        for node, scope in (*calls, *(bodies if not calls else ())):
            first = value_in(program, scope, node)
            if field(first, *_CONVERSATION) and (field(first, "model", "modelId") or "omplet" in dotted(first)):
                yield from readings(program, node, scope)


def _is_body(mapping: n.Map) -> bool:
    return {"model", "messages"} <= {getattr(key, "value", None) for key, _ in mapping.entries}


def _posts(text: str) -> bool:
    return bool(re.search(r"/chat/completions|/v1/messages|/api/chat|invoke_model", text))


def _runs_tools(site: Value) -> bool:
    return bool(re.search(r"call_?[tT]ool|(execute|run)_?[tT]ool", site.program.tree.text(site.file)))


def _draft(site: Value, box: Toolbox) -> Draft:
    program, text = site.program, site.program.tree.text(site.file)
    prompt = prompt_of(field(site, "system", "instructions") or field(field(site, "config"), "system_instruction"))
    prompt = prompt or system_message(field(site, "messages", "input"))
    prompt = prompt or system_message_near(program, [site.frame.scope.module.scope])
    if sum(len(each.text) for each in prompt) < 20:
        prompt = prompt_of(prompt_constant(program, program.closure([site.file])[:20], sure=True)) or prompt
    anthropic = re.search(r"messages\.(create|stream|tool_?[rR]unner)|/v1/messages", text)
    framework = "anthropic" if anthropic else "openai" if re.search(r"(?i)openai|completions", text) else "tool-loop"
    return Draft(name_at(site.at(n.Node())), site.file, site.node.line, framework, "", prompt, box, site=site.node)
