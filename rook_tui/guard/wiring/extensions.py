"""The harnesses that need one file in the project and no settings."""

from pathlib import Path

from rook_tui.guard.wiring.harness import Harness, Probe

_FOLDER_ABOVE = "os.path.abspath(os.path.join(__file__, {!r}))"
_CALL_HANDLER = """
const handlers = {};
rookGuard({ on: (name, handler) => (handlers[name] = handler) });
const call = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const answer = await handlers.tool_call({ toolName: call.tool_name, input: call.tool_input }, { cwd: process.cwd() });
if (answer?.block) console.error(answer.reason), (process.exitCode = 2);
"""


class Pi(Harness):
    name = "pi"
    title = "Pi"
    program = "pi"
    markers = (".pi",)
    note = "Pi loads the extension only in a project that you trust. Run `pi -p` with `--approve`, or it is skipped."

    def files(self) -> dict[Path, str]:
        return {self.folder / ".pi/extensions/rook-guard.ts": self.render("pi.ts")}

    def probe(self) -> Probe:
        source = next(iter(self.files())).read_text("utf-8")
        return Probe(["node", "--input-type=module", "-e", source + _CALL_HANDLER], "bash")


class Tau(Harness):
    name = "tau"
    title = "Tau"
    program = "tau"
    markers = (".tau",)
    note = "Tau loads the extension only in a project that you trust. Run `tau -p` with `--approve`, or it is skipped."

    def files(self) -> dict[Path, str]:
        text = self.render("client.py", "tau.py", project=_FOLDER_ABOVE.format("../../.."))
        return {self.folder / ".tau/extensions/rook_guard.py": text}


class Operator(Harness):
    name = "operator"
    title = "Operator"
    program = "operator"
    markers = (".operator-use",)
    note = (
        "Operator finds no plugins by itself. In place of `operator`, start `python .operator-use/rook_guard.py` "
        "with the Python that Operator is installed in. It takes the same arguments."
    )

    def files(self) -> dict[Path, str]:
        text = self.render("client.py", "operator.py", project=_FOLDER_ABOVE.format("../.."))
        return {self.folder / ".operator-use/rook_guard.py": text}
