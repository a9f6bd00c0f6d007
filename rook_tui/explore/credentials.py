"""Keeping keys and passwords that lie in source out of the workspace."""

import re

from rook_tui.text.secrets import KEY_IN_TEXT

HIDDEN = "[credential]"
SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|credential|auth|cookie|\bpat\b|dsn")
CREDENTIAL_FIELD = re.compile(r"(?i)passw|(api|access|secret|private)_?key|client_?secret|(access|auth|bearer)_?token")

_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
    f"|{KEY_IN_TEXT}"
    r"|(?<=Bearer )(?=\S*\d)[\w.~+/=-]{16,}"
)
_IN_URL = re.compile(
    r"(?i)(://[^\s/:@]*:|[?&][\w-]*(?:key|token|secret|password|sig)=)(?!\$)([^\s@/&\"']+(?=@)|(?<==)[^\s&\"']+)"
)
_ASSIGNED = re.compile(
    r"(?i)((?:api[ _-]?key|access[ _-]?key|secret(?:[ _-]?key)?|token|password|passwd)\W{0,3}(?:is|[:=])\W{0,3})"
    r"(?=[\w+/=-]*\d)([\w+/=-]{24,})"
)


def without_credentials(text: str) -> str:
    text = _KEY.sub(HIDDEN, text)
    return _ASSIGNED.sub(rf"\1{HIDDEN}", _IN_URL.sub(rf"\1{HIDDEN}", text))


def as_variable(name: str, value: str) -> str:
    """A server's setting, with `${NAME}` in place of a secret."""
    variable = "${" + re.sub(r"\W+", "_", name).strip("_").upper() + "}"
    if "${" in value:
        return re.sub(r"\$\{(\w+):-[^}]*\}", r"${\1}", value) if SECRET_NAME.search(name) else value
    if SECRET_NAME.search(name) and value and not re.fullmatch(r"(?i)true|false|\d{1,5}", value):
        scheme = re.match(r"(Bearer|Basic|Token) ", value)
        return (scheme[0] if scheme else "") + variable
    return without_credentials(value).replace(HIDDEN, variable)
