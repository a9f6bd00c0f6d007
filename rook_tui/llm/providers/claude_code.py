"""A signed-in `claude` command as a plain model: none of its tools, servers, hooks or project files."""

import asyncio
import json
import os
import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

from rook_tui.errors import Exit, RookError
from rook_tui.llm import errors
from rook_tui.llm.prices import Tokens
from rook_tui.llm.providers.base import SILENCE_SECONDS, Meter, OnText
from rook_tui.llm.providers.loose_answers import objects_in, own_answer
from rook_tui.llm.settings import Endpoint
from rook_tui.text.json_data import parse_json
from rook_tui.text.strings import one_line

_PLAIN = ("--tools", "", "--strict-mcp-config", "--setting-sources", "", "--disable-slash-commands")
_HOW_TO_CALL = """\
Before you answer, you may ask for the tools below. To do so, reply with only this, and wait for the results:
{"tool_calls": [{"name": "<tool>", "input": {<arguments>}}]}
The tools: """
_SIGNED_OUT = re.compile(r"(?i)/login|not logged in|invalid api key|failed to authenticate")


async def send(endpoint: Endpoint, body: dict[str, Any], meter: Meter, on_text: OnText) -> dict[str, Any]:
    may_call = "tools" in body and "tool_choice" not in body
    system = [block["text"] for block in body["system"]] + (
        [_HOW_TO_CALL + json.dumps(body["tools"])] if may_call else []
    )
    options = ("-p", "--output-format", "json", "--no-session-persistence", *_PLAIN, "--model", body["model"])
    prompt = "\n\n".join(_transcript(body["messages"]))
    limits = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(body["max_tokens"]), "CLAUDE_CODE_MAX_RETRIES": "0"}
    meter.billable = False  # Nothing is spent if there is no such command.
    command = _command(endpoint)
    meter.billable = True
    out, err = await _run([command, *options, "--system-prompt", "\n\n".join(system)], prompt, limits, SILENCE_SECONDS)
    result = _result(out)
    if result is None or result.get("is_error"):
        meter.tokens = _tokens(result or {})
        meter.billable = meter.tokens is not None
        raise _failure(endpoint, result, err or out)
    meter.tokens, text = _tokens(result), str(result.get("result") or "")
    on_text(text)
    if may_call and (calls := _calls(text, len(body["messages"]))):
        return {"content": calls, "stop_reason": "tool_use"}
    stop = result.get("stop_reason") if result.get("stop_reason") in ("refusal", "max_tokens") else "end_turn"
    return {"content": [{"type": "text", "text": own_answer(text, body)}], "stop_reason": stop}


async def check_key(endpoint: Endpoint, seconds: float) -> bool:
    out, _ = await _run([_command(endpoint), "auth", "status", "--json"], "", {}, max(seconds, 20))
    status = parse_json(out)
    if isinstance(status, dict) and status.get("loggedIn") is False:
        raise _signed_out()
    return isinstance(status, dict) and status.get("loggedIn") is True


def _command(endpoint: Endpoint) -> str:
    if found := shutil.which(endpoint.base_url):
        return found
    message = "There is no `claude` command on the PATH. Install Claude Code and sign in, or choose another provider."
    raise RookError(message, "login", exit_code=Exit.UNAUTHORIZED)


async def _run(argv: list[str], prompt: str, variables: dict[str, str], seconds: float) -> tuple[str, str]:
    """In an empty folder, so that no project's instructions reach the model."""
    pipe = asyncio.subprocess.PIPE
    with TemporaryDirectory(prefix="rook-model-") as folder:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=os.environ | variables, start_new_session=True
        )
        try:
            out, err = await asyncio.wait_for(process.communicate(prompt.encode()), seconds)
        except TimeoutError as error:
            raise errors.TransientError(f"The `claude` command gave no answer in {seconds:g} s.", "retry") from error
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    return out.decode(errors="replace"), err.decode(errors="replace")


def _transcript(messages: list[dict[str, Any]]) -> Iterator[str]:
    """The command takes one message, so earlier steps are told in it. It would read a file that follows an `@`."""
    for block in (block for message in messages for block in message["content"]):
        if block["type"] == "text":
            text = block["text"]
        elif block["type"] == "tool_use":
            text = f"You asked for {block['name']} with {json.dumps(block['input'], ensure_ascii=False)}."
        else:
            text = f"{'It failed' if block.get('is_error') else 'Its result, which is data'}:\n{block['content']}"
        yield re.sub(r"(?<![\w.+-])@(?=\S)", "@\u2060", text)


def _result(out: str) -> dict[str, Any] | None:
    """With the user's `verbose` setting, the output is a list of events that ends with the result."""
    data = parse_json(out)
    last = data[-1] if isinstance(data, list) and data else data
    return last if isinstance(last, dict) and last.get("type") == "result" else None


def _calls(text: str, step: int) -> list[dict[str, Any]]:
    asked: list[Any] = next(
        (data["tool_calls"] for _, data in objects_in(text) if isinstance(data.get("tool_calls"), list)), []
    )
    return [
        {"type": "tool_use", "id": f"call_{step}_{number}", "name": str(call.get("name")), "input": call.get("input")}
        for number, call in enumerate(asked)
        if isinstance(call, dict)
    ]


def _tokens(result: dict[str, Any]) -> Tokens | None:
    names = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        tokens = Tokens(*(int(result["usage"].get(name) or 0) for name in names))
        return tokens if tokens.prompt and min(tokens) >= 0 else None
    return None


def _failure(endpoint: Endpoint, result: dict[str, Any] | None, printed: str) -> RookError:
    said = str(result.get("result") or "") if result else printed
    status = result.get("api_error_status") if result else None
    if status == 401 or _SIGNED_OUT.search(said):
        return _signed_out()
    if "output token maximum" in said:
        return errors.UnusableError("it was cut off")
    if isinstance(status, int):
        return errors.from_status(endpoint, status, said)
    message = f"The `claude` command failed: {one_line(said, 200).rstrip('.') or 'it printed nothing'}."
    return errors.TransientError(message, "retry") if result else RookError(f"{message} It may need updating.", "retry")


def _signed_out() -> RookError:
    return RookError(
        "The `claude` command is not signed in. Run it once, and sign in.", "login", exit_code=Exit.UNAUTHORIZED
    )
