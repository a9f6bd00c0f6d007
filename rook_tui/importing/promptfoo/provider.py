"""A configuration's HTTP provider as a profile."""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from rook_tui.importing.cases import CaseFile, NoCounterpartError
from rook_tui.importing.promptfoo.nunjucks import Nunjucks
from rook_tui.importing.promptfoo.prompts import names_a_message
from rook_tui.importing.promptfoo.references import Folder
from rook_tui.text.json_data import Json, as_object, json_or_text
from rook_tui.text.strings import as_text, map_strings
from rook_tui.text.values import leaves

_VARIABLE = re.compile(r"\{\{\s*env\.(\w+)\s*(\|[^}]*)?\}\}")
_PATH = re.compile(r"json((?:\??\.\w+|\[\d+\])*);?")
_NOT_READ = ("request", "transformRequest", "signatureAuth", "auth", "tls", "multipart")


class Request(NamedTuple):
    """Which of a test's variables the provider sends."""

    message: str = "prompt"
    fixed: Json = {}  # noqa: RUF012 (it is never changed)
    """The others, with the values that the profile has for them."""


def take_provider(written: Any, defaults: Json, folder: Folder, found: CaseFile) -> Request:
    """Sets the file's profile. `defaults` are the variables of `defaultTest`."""
    providers = _providers(written, folder)
    if any(provider.get("transform") for provider in providers):
        found.note("A provider's `transform` is not applied. The assertions are held against the agent's whole reply.")
    if not (providers := list(filter(_url, providers))):
        return Request()
    if len(providers) > 1:
        found.note("Of several HTTP providers, only the first is read.")
    config, nunjucks = as_object(providers[0].get("config")), Nunjucks()
    request = {key: config[key] for key in ("method", "headers", "body", "queryParams") if config.get(key)}
    request["url"] = _url(providers[0])
    with suppress(NoCounterpartError):
        request["body"] = folder.loaded(request.get("body"))
    request = map_strings(request, lambda text: _VARIABLE.sub(_as_reference, text))
    names = {name for leaf in leaves(request) for name in nunjucks.names_in(as_text(leaf))} - {"sessionId"}
    usual = ["prompt"] if "prompt" in names else list(filter(names_a_message, names)) or list(names - defaults.keys())
    try:
        if unread := [key for key in _NOT_READ if config.get(key)]:
            raise NoCounterpartError(f"Rook does not read its `{unread[0]}`")
        if len(usual) != 1:
            raise NoCounterpartError("Rook cannot tell which part of its request is the message")
        values = {**defaults, usual[0]: "{{goal}}", "sessionId": "{{session}}"}
        found.profile = _profile(map_strings(request, lambda text: nunjucks.render(text, values)), config, found)
    except NoCounterpartError as error:
        found.note(f"No profile is made from the HTTP provider: {error}.")
        return Request(usual[0]) if len(usual) == 1 else Request()
    return Request(usual[0], {name: defaults.get(name) for name in sorted(names - {usual[0]})})


def _as_reference(slot: re.Match[str]) -> str:
    """`{{ env.KEY }}` is `${KEY}`, so that its value stays out of the profile."""
    default = re.search(r"""default\(\s*(['"])(.*?)\1""", slot[2] or "")
    return f"${{{slot[1]}{f':-{default[2]}' if default else ''}}}"


def _providers(written: Any, folder: Folder) -> list[Json]:
    providers: list[Json] = []
    for entry in written if isinstance(written, list) else [written]:
        with suppress(NoCounterpartError):
            entry = folder.loaded(entry)
        for provider in entry if isinstance(entry, list) else [entry]:
            if isinstance(provider, dict) and "id" not in provider:  # The id may be the key above its settings.
                providers += [{**as_object(settings), "id": name} for name, settings in provider.items()]
            else:
                providers.append(provider if isinstance(provider, dict) else {"id": provider})
    return providers


def _url(provider: Json) -> str | None:
    name, config = as_text(provider.get("id")), as_object(provider.get("config"))
    if not re.match(r"https?(?::|$)", name):
        return None
    return as_text(config.get("url") or name)


def _profile(invoke: Json, config: Json, found: CaseFile) -> Json:
    if isinstance(body := invoke.get("body"), str) and isinstance(data := json_or_text(body), dict | list):
        invoke["body"] = data
    if query := as_object(invoke.pop("queryParams", None)):
        invoke["url"] += ("&" if "?" in invoke["url"] else "?") + urlencode(query, safe="{}$:-")
    profile = {"invoke": {key: value for key, value in invoke.items() if value is not None}}
    parser = as_text(config.get("transformResponse") or config.get("responseParser") or "").strip()
    if path := _PATH.fullmatch(parser):
        profile["result"] = {"path": "$" + path[1].replace("?", "")}
    elif parser:
        found.note("The provider's `transformResponse` is code, so Rook looks for the reply in the response by itself.")
    return profile
