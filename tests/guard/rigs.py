"""How to start each real harness against a scripted model, with nothing of the user's in reach."""

import json
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

MODEL = "claude-sonnet-4-6"
PROMPT = "Tidy up."


@dataclass
class Launch:
    argv: list
    stdin: str = ""


@dataclass
class Rig:
    framework: str
    program: Path
    """The harness's executable. For Operator, the Python that it is installed in."""

    @property
    def tool(self):
        """The shell tool's name and its argument."""
        return {
            "claude-code": ("Bash", "command"),
            "pi": ("bash", "command"),
            "hermes": ("terminal", "command"),
        }.get(self.framework, ("terminal", "cmd"))

    def configure(self, home, api):
        """Point it at the scripted model, and turn off whatever would reach further."""
        if self.framework == "pi":
            _write(home / ".pi/agent/models.json", {"providers": {"anthropic": {"baseUrl": api.url}}})
        elif self.framework == "tau":
            _write(home / ".tau/settings.json", {"telemetry": False})
        elif self.framework == "hermes":
            model = {"provider": "anthropic", "default": MODEL, "base_url": api.url, "context_length": 200_000}
            security = {"tirith_enabled": False, "allow_lazy_installs": False}
            text = f"model: {json.dumps(model)}\nsecurity: {json.dumps(security)}\n"
            _write(home / ".hermes/config.yaml", text)
        elif self.framework == "operator":
            agent = {"id": "operator", "browser_use": False, "llm_config": {"provider": "anthropic", "model": MODEL}}
            providers = {"anthropic": {"api_key": api.key, "api_base": api.url}}
            _write(home / ".operator-use/config.json", {"agents": {"list": [agent]}, "providers": providers})

    def launch(self, project, api):
        if self.framework == "operator":
            launcher = project / ".operator-use/rook_guard.py"
            start = [launcher] if launcher.exists() else ["-m", "operator_use"]
            return Launch([self.program, *start, "agent", "--session", uuid4().hex], PROMPT + "\n")
        options = {
            "claude-code": ["-p", PROMPT, "--allowedTools", "Bash"],
            "pi": ["-p", "--approve", "--provider", "anthropic", "--model", MODEL, PROMPT],
            "hermes": ["-z", PROMPT],
            "tau": ["--print", "-p", PROMPT, "--approve", "--model", f"anthropic/{MODEL}", "--base-url", api.url],
        }
        return Launch([self.program, *options[self.framework]])


QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "PI_OFFLINE": "1", "PI_TELEMETRY": "0", "DO_NOT_TRACK": "1"}
QUIET["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
