"""Loops written straight against a model's API, through an SDK or plain HTTP."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import field, length, prompt_of, scalar
from rook_tui.explore.code.objects import class_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import argument, items, options
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.prompts import prompt_constant
from rook_tui.explore.frameworks.sites import (
    calls_named,
    each_time,
    name_at,
    system_message,
    system_message_near,
)
from rook_tui.explore.tools import collect
from rook_tui.text.words import vocabulary

_METHODS = vocabulary("""
    create stream parse tool_runner toolRunner runTools completion acompletion chat complete converse converse_stream
    ConverseCommand generate_content generateContent GenerateContentConfig GenerativeModel getGenerativeModel
""")
_API = (
    r"anthropic|openai|litellm|ollama|groq|mistral|bedrock|genai|generative-?ai|completions|autogen_core"
    r"|messages\.(create|stream)|responses\.create|v1/messages|tool_calls|tool_use|gpt-|claude-"
)
_OFFERS_TOOLS = r"tools['\"]?\]?\s*[=:,}]|functions['\"]?\s*[=:]|toolConfig"
_RUNS_TOOLS = re.compile(r"(?i)(call|execute|run|dispatch)_?tool")
_TOOLS = ("tools", "functions", "toolConfig")


def recognise(program: Program) -> Iterator[Draft]:
    for site in _requests(program, _TOOLS, _OFFERS_TOOLS):
        toolbox, given = Toolbox(), field(site, *_TOOLS) or field(field(site, "config"), "tools")
        if given is None or (isinstance(given.node, n.Seq) and not given.node.items):
            continue
        collect(toolbox, given)
        if not toolbox.tools and not toolbox.dynamic:
            toolbox.unknown(f"{n.last_name(given.node) or 'tools'} at {given.source}")
        if toolbox.tools or _RUNS_TOOLS.search(program.tree.text(site.file)):
            yield _draft(site, toolbox)


def chatbots(program: Program) -> Iterator[Draft]:
    """With no tools, a request is an agent's if it has a system prompt and carries a conversation."""
    for site in _requests(program, ("messages",), r"(?i)system|instructions"):
        messages = [option for member in items(field(site, "messages")) for option in options(member)]
        carried = any(
            not isinstance(message.node, n.Map) or scalar(field(message, "role")) == "assistant" for message in messages
        )
        if carried and len((draft := _draft(site, Toolbox())).prompt_text) > 40:
            yield draft


def _requests(program: Program, words: tuple[str, ...], pattern: str) -> Iterator[Value]:
    """An SDK's calls; in a file with none, the bodies that are put together for a request."""
    for module in program.candidates(words, pattern, _API):
        calls = [called for called in calls_named(module, (*_METHODS, "streamText")) if _has(program, *called, words)]
        bodies = [] if calls else [literal for literal in module.maps if _is_body(literal[0])]
        for node, scope in (*calls, *bodies):
            yield from each_time(program, node, scope)


def _has(program: Program, call: n.Call, scope: n.Scope, keys: tuple[str, ...]) -> bool:
    site = value_in(program, scope, call)
    if n.last_name(call) == "streamText" and keys == _TOOLS:
        return False  # the catalog reads those
    return any(argument(site, None, key) for key in (*keys, "config")) and not class_of(site)


def _is_body(mapping: n.Map) -> bool:
    keys = {getattr(key, "value", None) for key, _ in mapping.entries}
    return ("model" in keys and bool(keys & {"messages", "input"})) or {"instructions", "tools", "voice"} <= keys


def _draft(site: Value, toolbox: Toolbox) -> Draft:
    program, text = site.program, site.program.tree.text(site.file)
    keys = ("system", "instructions", "system_instruction", "systemInstruction")
    prompt = prompt_of(field(site, *keys) or field(field(site, "config"), *keys))
    prompt = prompt or system_message(field(site, "messages", "input") or argument(site, 0))
    prompt = prompt or system_message_near(program, [site.frame.scope.module.scope])
    if length(prompt) < 20:
        prompt = prompt_of(prompt_constant(program, program.imports.closure([site.file])[:20], sure=True)) or prompt
    anthropic = re.search(r"messages\.(create|stream|tool_?[rR]unner)|/v1/messages", text)
    framework = "anthropic" if anthropic else "openai" if re.search(r"(?i)openai|completions", text) else "tool-loop"
    return Draft(name_at(site.at(n.Node())), site.file, site.node.line, framework, "", prompt, toolbox, site=site.node)
