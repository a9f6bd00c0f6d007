"""A first profile, from the routes that an agent's server has or the command that its harness takes."""

import re
from posixpath import basename, relpath, splitext
from typing import Any, NamedTuple

from rook_tui.explore.code.program import Program
from rook_tui.explore.knowledge.chat_loops import chat_settings, loop_among_questions
from rook_tui.explore.knowledge.mounts import Mounts
from rook_tui.explore.knowledge.node_project import node_command
from rook_tui.explore.knowledge.python_project import interpreter
from rook_tui.explore.knowledge.request_model import declared_fields
from rook_tui.explore.knowledge.routes import Route, routes_in
from rook_tui.explore.tree import Tree
from rook_tui.text.words import singular, words

_GOALS = """
    message input query prompt question user_input text goal task content q user_message userMessage userInput
    utterance msg request
""".split()
_MESSAGES = ["messages", *_GOALS]
_SESSIONS = """
    session_id sessionId conversation_id conversationId thread_id threadId session chat_id chatId conversation
    thread sid
""".split()
_BODIES = "body|data|payload|req|request|json|params|input|parsed"
_CHATS = re.compile(r"chat|ask|invoke|agent|message|run|complet|respon|assist|turn|talk|convers")
_TALKS = re.compile(f"{_CHATS.pattern}|query")
_SOCKET = re.compile(rf"""\.(?:websocket|ws)\(\s*["'][^"']*(?:{_CHATS.pattern})""")
_SOCKET_IO = re.compile(r"""["']socket\.io["']|\b(?:import|from) (?:flask_)?socketio\b""")
_WEBHOOK = re.compile(r"(?i)web_?-?hook|/callback/?$|/slack/events")
_RESET = re.compile(r"/_*(reset|reseed)\w*$")
_READY = re.compile(r"/_*(health\w*|ready\w*|live\w*|ping|status)$")
_SIDE = re.compile(r"login|auth|upload|webhook|feedback|token|vote|stream|\{\{")
_LISTENS = re.compile(r"serve_forever|\.listen\(|uvicorn\.run|(\bweb|app(\(\))?)\.run(_app)?\(|\bserve\(")
_PORT_VARIABLE = re.compile(r"(?:environ|getenv|env)\W+(?:get\W+)?(\w*PORT)\b|\b(\w*PORT)\b[^}\n]*\} = process\.env")
_PORT_ARGUMENT = re.compile(r"(?:int|Number|parseInt)\((?:sys\.argv\[1\]|process\.argv\[2\])")
# The surest first, since a file may also hold the address of its database or its model.
_PORTS = [
    re.compile(rf"(?i){before}(\d{{4,5}})\b")
    for before in (r"listen\(", r"(?<!im)(?<!ex)port\b[^\n\d]{0,40}", r"(?:127\.0\.0\.1|localhost|0\.0\.0\.0)\W{1,4}")
]
_APP = re.compile(r"(?m)^(\w+)\s*=\s*(FastAPI|Starlette|Flask)\(")
_STORES_DATA = re.compile(
    r"""\b(?:import|from|require\()\s*["']?[\w@/:-]*"""
    r"(?:sql|psycopg|asyncpg|postgres|pg\b|mongo|motor|redis|prisma|supabase|firebase|duckdb|shelve|tinydb|peewee)"
    r"|\bimport .*\bsqlite3\b|json\.dump\(|\.write_text\(|\.to_csv\(|writeFile(?:Sync)?\("
)
_TAKES_REQUEST = re.compile(
    r"(sys\.stdin\.read\(\)|sys\.stdin\.readline\(\)|in sys\.stdin|readFileSync\((?:0\b|./dev/stdin)"
    r"|of process\.stdin)"
    r"""|add_argument\(\s*["']\w|sys\.argv\[1|process\.argv(?:\[2\]|\.slice\(2\)\.join)"""
)
_UNPACKS_ARGUMENTS = re.compile(
    rf"(?s)\b(\w+) = process\.argv\.slice\(2\).*\b(?:{'|'.join(_GOALS)}) = \1(?:\[0\]|\.join\()"
)
_CONVERSATIONS = re.compile(r"/(?:(?:session|conversation|thread)s?|chats)$")
_SIGNATURE = re.compile(r"(?s)\bdef \w+\((.*?)\)(?: *->[^:\n]+)?:\n")
_NEW = re.compile(r"/(?:new|start|create)?$")
_RUNNABLE = (".py", "js", ".ts", ".mts", ".cts")


class ServerProfile(NamedTuple):
    profile: dict[str, Any]
    knows_request: bool
    """Whether the route shows the field that takes the message. If not, the body is a guess."""
    is_chat: bool
    """Whether the route's own handler or its name shows that it takes a message."""


def from_command(argv: list[str], folder: str) -> dict[str, Any]:
    return {"id": "draft", "kind": "command", "invoke": {"argv": argv, **({"cwd": folder} if folder else {})}}


def from_script(tree: Tree, files: list[str], home: str) -> dict[str, Any] | None:
    """A script that takes one request, on its standard input or as its argument, or else a chat loop."""
    scripts = {name: tree.text(name) for name in files if name.endswith(_RUNNABLE)}
    for file, text in scripts.items():
        if takes := _TAKES_REQUEST.search(text):
            return from_command([*_runs(tree, home, file), *([] if takes[1] else ["{{goal}}"])], home)
    for file, text in scripts.items():
        if settings := chat_settings(text):
            return _from_loop(tree, file, home, settings)
    unpacks = (file for file, text in scripts.items() if _UNPACKS_ARGUMENTS.search(text))
    return next((from_command([*_runs(tree, home, file), "{{goal}}"], home) for file in unpacks), None)


def from_any_loop(program: Program, callers: list[str], home: str) -> dict[str, Any] | None:
    """A chat loop that is spread over a program's files, or that has other questions too."""
    tree = program.tree
    for entry in (file for file in callers if file.endswith(_RUNNABLE) and not program.imports.importers(file)):
        files = [file for file in program.imports.closure([entry]) if file.endswith(_RUNNABLE)]
        text = "\n".join(map(tree.text, reversed(files)))
        if settings := chat_settings(text) or loop_among_questions(text):
            return _from_loop(tree, entry, home, settings)
    return None


def _from_loop(tree: Tree, file: str, home: str, settings: dict[str, Any]) -> dict[str, Any]:
    profile = from_command(_runs(tree, home, file), home)
    return profile | {"invoke": profile["invoke"] | settings}


def server_obstacle(tree: Tree, files: list[str], mounts: Mounts) -> str | None:
    """Why the way that messages come to a server is no way in for Rook."""
    fix = "Add a POST route that takes a message and returns the reply, or a script that takes it as an argument."
    for file in files:
        if _SOCKET_IO.search(text := tree.text(file)):
            return f"{file} takes its messages over Socket.IO, which Rook does not speak. {fix}"
        for route in routes_in(file, text, mounts):
            if route.method == "POST" and _WEBHOOK.search(route.path):
                return (
                    f"{file} takes its messages at the webhook {route.path}. Rook cannot work out another service's "
                    f"request, and would not see a reply that is sent to that service. {fix}"
                )
    return None


def from_routes(program: Program, files: list[str], mounts: Mounts, home: str) -> ServerProfile | None:
    tree = program.tree
    routes = [route for file in files for route in routes_in(file, tree.text(file), mounts)]
    posts = [route for route in routes if route.method == "POST" and not _RESET.search(route.path)]
    if not posts:
        return None
    invoke, opener = _chat_route(posts)
    if not _CHATS.search(basename(invoke.path)) and any(_SOCKET.search(tree.text(file)) for file in files):
        return None  # The conversation goes over the socket, and this route does something else.
    starts = (file for sign in (_LISTENS, _APP) for file in (invoke.file, *files) if sign.search(tree.text(file)))
    entry = next(starts, invoke.file)
    serve = _serve(tree, entry, home)
    port = "{{port}}" if serve else _port(tree.text(entry))
    base = "http://127.0.0.1:" + (port or ("8000" if entry.endswith(".py") else "3000"))
    if port and not serve and entry.endswith(_RUNNABLE) and _LISTENS.search(tree.text(entry)):
        serve = {"argv": _runs(tree, home, entry), **({"cwd": home} if home else {})}
    profile: dict[str, Any] = {"id": "draft", "kind": "http"}
    if serve:
        ready = next((route for route in routes if route.method == "GET" and _READY.search(route.path)), None)
        profile["serve"] = serve | ({"ready": base + ready.path} if ready else {})
    own = tree.text(invoke.file)
    texts = [own[invoke.offset : invoke.offset + 1500], own, *map(tree.text, files)]
    # A class that declares the body says more than the names that the handler happens to use.
    fields = next((fields for fields in declared_fields(program, invoke) if fields.keys() & set(_MESSAGES)), {})
    declared = min((key for key in _MESSAGES if key in fields), key=lambda key: not fields[key], default=None)
    collection = _conversations_of(invoke)
    if opener:
        profile["open"] = {"method": "POST", "url": base + opener.path, "body": {}}
    path = invoke.path.replace("{{id}}", "{{conversation}}") if collection else invoke.path
    profile["invoke"] = {"method": "POST", "url": base + path, "body": _body(declared, texts)}
    if collection:
        routes = [route for route in routes if not route.path.startswith(collection + "/{{id}}")]
    elif session := next((key for key in _SESSIONS if key in fields), None) or _key_read(texts[:2], _SESSIONS):
        sent_back = rf"""["']{session}["']\s*:|[{{,]\s*{session}\s*[:,}}][^=\n]*$|{session}="""
        if not fields.get(session) and re.search(sent_back, own, re.MULTILINE):
            profile["conversation"] = {"id_path": f"$.{session}", "send_as": f"body.{session}"}
        else:
            profile["invoke"]["body"][session] = "{{session}}"
    if reset := next((route for route in routes if _RESET.search(route.path)), None):
        profile["reset"] = {"method": "POST" if reset.method == "GET" else reset.method, "url": base + reset.path}
        # Each worker has its own server, and one's reset would empty a database under another's attempt.
        if serve and any(_STORES_DATA.search(tree.text(file)) for file in program.imports.closure(files)):
            profile["shared_state"] = True
    probes = {_probe_name(route): {"url": base + route.path} for route in routes if _is_probe(route)}
    knows_request = bool(declared or _key_read([own], _MESSAGES))
    is_named_so = _TALKS.search(basename(path)) and not _WEBHOOK.search(path)
    is_chat = bool(declared or is_named_so or _key_read(texts[:1], _MESSAGES, surely=True))
    _place_fields(profile, "" if fields else texts[0])
    return ServerProfile(profile | ({"probes": probes} if probes else {}), knows_request, is_chat)


def _place_fields(profile: dict[str, Any], handler: str) -> None:
    """Move the body's fields to a form or to the query, if that is where the handler reads them."""
    invoke = profile["invoke"]
    key = next(iter(invoke["body"]))
    signature = "".join(_SIGNATURE.findall(handler)[:1])
    if re.search(rf"""\b{key}:[^,]*(?:, *)?\bForm\(|request\.form(?:\[|\.get\()["']{key}["']""", handler):
        invoke["form"], place = invoke.pop("body"), "body"
    elif re.search(rf"\b{key}: str\b(?! *= *Body)", signature):
        query = "&".join(f"{name}={value}" for name, value in invoke.pop("body").items())
        invoke["url"], place = f"{invoke['url']}?{query}", "query"
    else:
        return
    if conversation := profile.get("conversation"):
        conversation["send_as"] = conversation["send_as"].replace("body", place, 1)


def _chat_route(posts: list[Route]) -> tuple[Route, Route | None]:
    """The route that takes a message, and the one that must first make its conversation."""
    collections = set(filter(None, map(_conversations_of, posts)))
    openers = {_NEW.sub("", post.path): post for post in posts if _NEW.sub("", post.path) in collections}

    def doubts(post: Route) -> tuple[bool, ...]:
        path = post.path.replace("/{{id}}", "") if _conversations_of(post) else post.path
        return bool(_SIDE.search(path)), not _TALKS.search(basename(path)), path != post.path

    invoke = min((post for post in posts if post not in openers.values()), key=doubts)
    return invoke, openers.get(_conversations_of(invoke))


def _conversations_of(post: Route) -> str:
    """`/threads`, for a route such as `/threads/{{id}}/messages`."""
    collection, _, rest = post.path.partition("/{{id}}/")
    return collection if _CONVERSATIONS.search(collection) and _TALKS.search(rest) and "{{" not in rest else ""


def _serve(tree: Tree, entry: str, home: str) -> dict[str, Any] | None:
    """How the server is started on a port that Rook chooses."""
    text, script = tree.text(entry), relpath(entry, home or ".")
    where = {"cwd": home} if home else {}
    python = interpreter(tree, home)
    variable = _PORT_VARIABLE.search(text)
    if _LISTENS.search(text) and entry.endswith(_RUNNABLE):
        if variable:
            return {"argv": _runs(tree, home, entry), **where, "env": {variable[1] or variable[2]: "{{port}}"}}
        if (flag := re.findall(r"""["'](--port)["']""", text)[:1]) or _PORT_ARGUMENT.search(text):
            return {"argv": [*_runs(tree, home, entry), *flag, "{{port}}"], **where}
    if app := _APP.search(text):
        target = f"{_module(script)}:{app[1]}"
        argv = ["flask", "--app", target, "run"] if app[2] == "Flask" else ["uvicorn", target]
        return {"argv": [*([python, "-m"] if python else []), *argv, "--port", "{{port}}"], **where}
    return None


def _module(script: str) -> str:
    return splitext(script)[0].replace("/", ".")


def _runs(tree: Tree, home: str, file: str) -> list[str]:
    if not file.endswith(".py"):
        return node_command(tree, home, file)
    script, in_package = relpath(file, home or "."), re.search(r"(?m)^from \.", tree.text(file))
    return [interpreter(tree, home) or "{{python}}", *(["-m", _module(script)] if in_package else [script])]


def _port(text: str) -> str | None:
    return next((found[1] for sign in _PORTS if (found := sign.search(text))), None)


def _key_read(texts: list[str], keys: list[str], *, surely: bool = False) -> str | None:
    """The first of some keys that the code takes from a request. Unless `surely`, a line like `key: str` counts."""
    for text in texts:
        parsed = re.findall(r"(\w+) = (?:await )?(?:JSON\.parse|\w+\.json\(|req\.body)", text)
        holder = rf"\b(?:{'|'.join((*parsed, _BODIES))})(?:\(\))?\??\."
        for key in keys:
            taken = rf"""(?:{holder}|[\w)]\[["']|\.get\(["']){key}(?![\w-])"""
            destructured = rf"\{{[^{{}}]*\b{key}\b[^{{}}]*\}}(?::[^=]+)? = "
            indented = "" if surely else r"^\s+|"
            typed = rf"(?:{indented}\bdef \w+\((?:.*, )?){key}: (?!Request\b)\w"
            if re.search(f"{taken}|{destructured}|{typed}", text, re.MULTILINE):
                return key
    return None


def _body(declared: str | None, texts: list[str]) -> dict[str, Any]:
    key = declared or _key_read(texts, _MESSAGES) or "message"
    return {key: [{"role": "user", "content": "{{goal}}"}] if key == "messages" else "{{goal}}"}


def _is_probe(route: Route) -> bool:
    if route.method != "GET" or _READY.search(route.path) or _RESET.search(route.path):
        return False
    return route.path.count("{{id}}") == 1 or bool(re.search(r"/_*(state|ledger|outbox|audit)$", route.path))


def _probe_name(route: Route) -> str:
    parts = words(basename(route.path.replace("/{{id}}", "")))
    return singular("_".join(parts)) or "item"
