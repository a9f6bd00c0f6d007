"""A scenario as shell commands that someone without Rook can run. Secrets stay as `${VAR}`."""

import json
import re
import shlex
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.profile import Profile
from rook_tui.domain.scenario import Scenario
from rook_tui.protocols.registry import request_of
from rook_tui.targets.command import GOAL_SLOTS, typed
from rook_tui.targets.context import literal_secrets
from rook_tui.targets.http.request import content_type, form_of
from rook_tui.text.strings import as_text, map_strings
from rook_tui.text.template import fill, fill_text, fill_url, variables_in

# Stands for a variable until the text is quoted, so that a `${VAR}` in a goal is not taken for one.
_MARK = "ROOKxVARx{}xEND"
_MARKED = re.compile(r"ROOKxVARx(\w+?)xEND")


def reproduction(profile: Profile, scenario: Scenario) -> str:
    action = request_of(profile) or Action(argv=[profile.hooks["execute"].script, "execute"])
    variables = {name: _MARK.format(name) for name in variables_in(profile.brief())}
    fixed: dict[str, Any] = {"port": _MARK.format("PORT"), "python": "python3", "history": []}
    fixed["token"] = _MARK.format("TOKEN")
    fixed["attachment"] = next(iter(scenario.attachments), "")
    lines = []
    if token := profile.token:
        lines.append(f"TOKEN=$({_command(Action(argv=token.argv, cwd=token.cwd, env=token.env), fixed, variables)})")
    if serve := profile.serve:
        env = {"PORT": "{{port}}", **serve.env}
        start = _command(Action(argv=serve.argv, cwd=serve.cwd, env=env), fixed, variables)
        lines += ["PORT=8123", f"({start}) &", "sleep 2"]
    for name, messages in (("prior", scenario.prior_conversation), ("repro", scenario.messages)):
        for number, message in enumerate(messages):
            if number == 1 and not (action.mentions("session") or profile.open):
                lines.append("# Send what follows in the same conversation.")
            values = {**fixed, "goal": message, "messages": [{"role": "user", "content": message}]}
            values |= {"session": f"{name}-1", "conversation": f"{name}-1", "uuid": f"{name}-1-{number}"}
            if profile.open:
                values["conversation"] = _MARK.format("CONVERSATION")
                opening = [_call(profile.open, values, variables), "# Set CONVERSATION to the id in that answer."]
                lines += [] if number else opening
            lines.append(_call(action, values, variables))
    return literal_secrets(profile)("\n".join(lines))


def _call(action: Action, values: dict[str, Any], variables: dict[str, str]) -> str:
    if action.kind == "websocket":
        body = as_text(fill(action.body or "{{goal}}", values, variables))
        return _comment(f"Send over the WebSocket {action.url}: {body}")
    if action.object:
        return _comment(f"Call {action.object} with: {values['goal']}")
    if action.url:
        return _curl(action, values, variables)
    if action.argv:
        stdin = "" if action.mentions(*GOAL_SLOTS) else f"printf %s {shlex.quote(typed(action, values['goal']))} | "
        return _command(action, values, variables, stdin)
    return f"# Call the MCP tool {action.address} with {json.dumps(fill(action.arguments, values, variables))}"


def _comment(text: str) -> str:
    return "\n".join(f"# {line}" for line in _MARKED.sub(r"${\1}", text).splitlines())


def _command(action: Action, values: dict[str, Any], variables: dict[str, str], stdin: str = "") -> str:
    def filled(text: str) -> str:
        return _quoted(fill_text(text, values, variables))

    words = [*(f"{name}={filled(value)}" for name, value in action.env.items()), *map(filled, action.argv)]
    line = stdin + " ".join(words)
    return line if action.cwd == "." else f"(cd {filled(action.cwd)} && {line})"


def _curl(action: Action, values: dict[str, Any], variables: dict[str, str]) -> str:
    parts = [("-H", f"{name}: {fill_text(value, values, variables)}") for name, value in action.headers.items()]
    settings = {
        "-u": action.basic_auth,
        "--cacert": action.ca_file,
        "--cert": action.client_cert,
        "--key": action.client_key,
        "--pass": action.client_key_password,
        "--proxy": action.proxy,
        "--unix-socket": action.unix_socket,
    }
    parts += [(flag, fill_text(value, values, variables)) for flag, value in settings.items() if value]
    if (form := form_of(action)) is not None:
        flag = "--form-string" if action.multipart or action.files else "--data-urlencode"
        for name, value in fill(form, values, variables).items():
            parts += [(flag, f"{name}={as_text(item)}") for item in (value if isinstance(value, list) else [value])]
        paths = map_strings(action.files, lambda text: fill_text(text, values, variables))
        parts += [("-F", f"{name}=@{path}") for name, path in paths.items() if path]
    elif action.body is not None:
        kind = "text/plain" if isinstance(action.body, str) else "application/json"
        parts += [] if content_type(action) else [("-H", f"content-type: {kind}")]
        parts.append(("--data-raw", as_text(fill(action.body, values, variables))))
    url = _quoted(fill_url(action.url or "", values, variables))
    flags = "-sS" + ("k" if action.insecure else "") + ("g" if re.search(r"[\[\]]", url) else "")
    first = f"curl {flags} -X {action.http_method} {url}"
    return " \\\n  ".join([first, *(f"{flag} {_quoted(value)}" for flag, value in parts)])


def _quoted(text: str) -> str:
    parts = _MARKED.split(text)
    return "".join(f'"${{{part}}}"' if at % 2 else shlex.quote(part) for at, part in enumerate(parts) if part) or "''"
