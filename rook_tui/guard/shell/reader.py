"""Walks a script in the order that a shell would, keeping track of folder, variables and what flows through pipes."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tree_sitter import Node

from rook_tui.guard.shell.interpreters import Code, code_of
from rook_tui.guard.shell.step import FETCHED, UNKNOWN, Step, UnreadableError, is_known, leading_options
from rook_tui.guard.shell.streams import Files, derived_from, printed
from rook_tui.guard.shell.syntax import parse, text_of, unescaped
from rook_tui.guard.shell.words import Expander
from rook_tui.guard.shell.wrappers import runs_in_bulk, started_by

_MOST_STEPS = 20_000
_DEEPEST = 24
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_BRANCHES = ("if_statement", "case_statement", "while_statement", "c_style_for_statement")


def read_steps(script: str, cwd: str, environ: Mapping[str, str], parent: Step | None = None) -> list[Step]:
    """Every command that the script could run, on any branch."""
    reader = _Reader(cwd, environ)
    reader.script(script, "", parent)
    return reader.steps


class _Redirects:
    def __init__(self, stdin: str) -> None:
        self.stdin = stdin
        self.writes: list[tuple[str, bool]] = []
        """Each file, and whether it is appended to."""
        self.words: list[str] = []
        """Arguments that follow a redirection."""
        self.following: list[Node] = []
        """The rest of a here-document's line, which the grammar puts inside the redirection."""


class _Reader:
    def __init__(self, cwd: str, environ: Mapping[str, str]) -> None:
        self.steps: list[Step] = []
        self._cwd = cwd
        self._expand = Expander({**environ, "PWD": cwd}, self._substitute)
        self._files = Files()
        self._functions: dict[str, Node] = {}
        self._parent: Step | None = None
        self._depth = 0
        self._branches = 0

    def script(self, text: str, stdin: str, parent: Step | None) -> str:
        root, is_sound = parse(text)
        if not is_sound and not (parent and parent.script):
            raise UnreadableError("it is not shell syntax that the guard knows; try simpler commands")
        with self._under(parent):
            return self._walk(root, stdin)

    def _walk(self, node: Node, stdin: str, redirects: tuple[Node, ...] = ()) -> str:
        """Returns what the node prints."""
        own = tuple(child for child in node.children if child.type in _REDIRECTS)
        body = [child for child in node.named_children if child.type not in _REDIRECTS]
        if node.type == "redirected_statement" and body:
            return self._walk(body[0], stdin, own + redirects)
        if node.type in ("list", "pipeline", "negated_command"):
            return self._chain(node, stdin, redirects)
        found = self._redirects(own + redirects, stdin)
        if node.type == "command":
            output = self._command(node, found)
        else:
            output = self._compound(node, body, found.stdin)
            if found.writes:
                self._add(self._step([], node, found))
        for name, append in found.writes:
            self._files.write(self._cwd, name, output, append=append)
        return self._rest_of_line(found.following, "" if found.writes and FETCHED not in output else output)

    def _rest_of_line(self, nodes: list[Node], output: str) -> str:
        for node in nodes:
            output = self._walk(node, output) if node.type == "pipeline" else output + self._walk(node, "")
        return output

    def _chain(self, node: Node, stdin: str, redirects: tuple[Node, ...]) -> str:
        """The grammar hangs a redirection on the whole chain. It belongs to the last command."""
        members = [child for child in node.named_children if child.type != "comment"]
        output = ""
        for member in members:
            own = redirects if member is members[-1] else ()
            if node.type == "pipeline":
                with self._subshell():
                    stdin = output = self._walk(member, stdin, own)
            else:
                with self._branch(member is not members[0]):
                    output += self._walk(member, stdin, own)
        return output

    def _compound(self, node: Node, body: list[Node], stdin: str) -> str:
        match node.type:
            case "variable_assignment":
                self._assign(node)
            case "for_statement":
                return self._loop(node, stdin)
            case "function_definition":
                self._define(body[0], body[-1])
            case "subshell":
                with self._subshell():
                    return "".join(self._walk(child, stdin) for child in body)
            case "heredoc_body" | "string":
                self._expand.value(node)
            case _:
                with self._branch(node.type in _BRANCHES):
                    return "".join(self._walk(child, stdin) for child in body)
        return ""

    def _redirects(self, nodes: tuple[Node, ...], stdin: str) -> _Redirects:
        found = _Redirects(stdin)
        for node in nodes:
            self._redirect(node, found)
        return found

    def _redirect(self, node: Node, found: _Redirects) -> None:
        if node.type == "heredoc_redirect":
            self._heredoc(node, found)
            return
        operator = next(child.type for child in node.children if not child.is_named)
        words = self._expand.words([child for child in node.named_children if child.type != "file_descriptor"])
        target, *more = ["-", *words] if operator.endswith("-") else words or [""]
        found.words += more
        if operator == "<<<":
            found.stdin = target + "\n"
        elif operator == "<":
            found.stdin = FETCHED if target.startswith("/dev/tcp/") else self._files.read(self._cwd, target) or ""
        elif ">" in operator and target != "/dev/null" and not ("&" in operator and target.strip("0123456789-") == ""):
            found.writes.append((target, ">>" in operator))

    def _heredoc(self, node: Node, found: _Redirects) -> None:
        arguments = node.children_by_field_name("argument")
        found.words += self._expand.words(arguments)
        for child in node.named_children:
            if child.type == "heredoc_body":
                found.stdin = self._expand.value(child)
            elif child.type in _REDIRECTS:
                self._redirect(child, found)
            elif child not in arguments and not child.type.startswith(("heredoc_", "file_descriptor")):
                found.following.append(child)

    def _command(self, node: Node, found: _Redirects) -> str:
        parts = [child for child in node.children if child.type not in (*_REDIRECTS, "comment")]
        nested = [part for part in parts if part.type in ("variable_assignment", "subshell", "ERROR")]
        words = self._expand.words([part for part in parts if part not in nested]) + found.words
        with self._subshell() if nested and words else self._branch(False):
            for part in nested:
                self._walk(part, found.stdin)
            return self._run(self._step(words, node, found))

    def _step(self, words: list[str], node: Node, found: _Redirects) -> Step:
        writes = tuple(name for name, _ in found.writes)
        parent = self._parent
        if parent:
            return parent._replace(words=words, cwd=self._cwd, stdin=found.stdin, writes=writes, parent=parent, code="")
        whole = node.parent if writes and node.parent and node.parent.type == "redirected_statement" else node
        return Step(words, self._cwd, found.stdin, writes, unescaped(text_of(whole), ""))

    def _run(self, step: Step) -> str:
        code = code_of(step, self._files)
        step = step._replace(code=code.text) if code else step
        self._add(step)
        if step.words and step.words[0] in self._functions:
            return self._call(step)
        if code and code.is_shell:
            return self._shell(step, code)
        self._builtin(step)
        inner = started_by(step)
        step = step._replace(bulk=step.bulk or runs_in_bulk(step))
        return "".join(self._start(command, step) for command in inner) if inner else printed(step, self._files)

    def _start(self, command: list[str] | str, parent: Step) -> str:
        if isinstance(command, str):
            return self.script(command, "" if command == parent.stdin else parent.stdin, parent)
        with self._under(parent):
            return self._run(parent._replace(words=command, writes=(), parent=parent, code=""))

    def _shell(self, step: Step, code: Code) -> str:
        if code.file and any(caller.code == code.text for caller in step.ancestors()):
            return UNKNOWN
        with self._branch(False) if step.program in ("source", ".") else self._subshell():
            self._set_arguments(code.args)
            stdin = "" if code.text == step.stdin else step.stdin
            return self.script(code.text, stdin, step._replace(script=code.file or step.script))

    def _builtin(self, step: Step) -> None:
        operands = leading_options(step.args)[1]
        variables = self._expand.variables
        if step.program in ("cd", "pushd"):
            target = operands[0] if operands else variables.get("HOME", "/")
            target = variables.get("OLDPWD", ".") if target == "-" else target
            variables["OLDPWD"] = self._cwd
            variables["PWD"] = self._cwd = os.path.normpath(os.path.join(self._cwd, target))
        elif step.program == "read":
            variables.update(dict.fromkeys(operands, derived_from(step.stdin)))
        elif step.program == "set" and "--" in step.args:
            self._set_arguments(("sh", *operands))
        elif step.program == "shift":
            self._set_arguments(("sh", *variables.get("@", UNKNOWN).split("\0")[1:]))

    def _assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None:
            return
        self._walk(name, "")
        key, variables = text_of(name), self._expand.variables
        text = "" if value is None else self._expand.value(value)
        if value is not None and value.type == "array":
            text = text.replace(" ", "\0")
        if any(child.type == "+=" for child in node.children):
            text = variables.get(key, "") + ("\0" if value is not None and value.type == "array" else "") + text
        # After a branch, either value may hold.
        is_in_doubt = self._branches and is_known(text) and variables.get(key, text) != text
        variables[key] = UNKNOWN if is_in_doubt else text

    def _loop(self, node: Node, stdin: str) -> str:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        output = ""
        for value in self._expand.words(node.children_by_field_name("value")) or [UNKNOWN]:
            if name and body:
                self._expand.variables[text_of(name)] = value
                output += self._walk(body, stdin)
        return output

    def _define(self, name: Node, body: Node) -> None:
        """A function is read where it is defined as well, in case something calls it that cannot be followed."""
        self._functions.pop(text_of(name), None)
        with self._subshell():
            self._set_arguments(("sh", "true"))
            self._walk(body, "")
        self._functions[text_of(name)] = body

    def _call(self, step: Step) -> str:
        if any(caller.words[:1] == step.words[:1] for caller in step.ancestors()):
            if not step.script and any(sign in text_of(self._functions[step.words[0]]) for sign in "|&"):
                raise UnreadableError("a function starts copies of itself, as a fork bomb does")
            return UNKNOWN
        with self._under(step):
            self._set_arguments(step.words)
            return self._walk(self._functions[step.words[0]], step.stdin)

    def _set_arguments(self, args: tuple[str, ...] | list[str]) -> None:
        variables = self._expand.variables
        for number in range(10):
            variables.pop(str(number), None)
        variables.update({str(number): arg for number, arg in enumerate(args)}, **{"@": "\0".join(args[1:])})

    def _substitute(self, node: Node) -> str:
        is_fed = text_of(node).startswith(">(")
        with self._subshell():
            output = self._walk(node, UNKNOWN if is_fed else "")
        if node.type == "process_substitution":
            name = f"/dev/fd/{len(self.steps) + 63}"
            self._files.write("/", name, output)
            return name
        has_commands = any(child.type not in _REDIRECTS for child in node.named_children)
        return output.rstrip("\n") if node.type == "command_substitution" and has_commands else UNKNOWN

    def _add(self, step: Step) -> None:
        if len(self.steps) >= _MOST_STEPS:
            raise UnreadableError(f"it holds more than {_MOST_STEPS:,} commands")
        self.steps.append(step)

    @contextmanager
    def _under(self, parent: Step | None) -> Iterator[None]:
        if self._depth >= _DEEPEST:
            raise UnreadableError(f"its commands nest more than {_DEEPEST} deep")
        before, self._parent, self._depth = self._parent, parent, self._depth + 1
        yield
        self._parent, self._depth = before, self._depth - 1

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        cwd, variables, branches = self._cwd, self._expand.variables, self._branches
        self._expand.variables, self._branches = dict(variables), 0
        yield
        self._cwd, self._expand.variables, self._branches = cwd, variables, branches

    @contextmanager
    def _branch(self, is_conditional: bool) -> Iterator[None]:
        self._branches += is_conditional
        yield
        self._branches -= is_conditional
