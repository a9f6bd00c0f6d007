"""Keeping keys and passwords that lie in source out of the workspace."""

import re

from rook_tui.text.secret_shapes import hide_by_shape

HIDDEN = "[credential]"
SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|passphrase|_pwd|credential|auth|cookie|\bpat\b|dsn")
CREDENTIAL_FIELD = re.compile(r"(?i)passw|(api|access|secret|private)_?key|client_?secret|(access|auth|bearer)_?token")


def without_credentials(text: str) -> str:
    return hide_by_shape(text, HIDDEN)


def as_variable(name: str, value: str) -> str:
    """A server's setting, with `${NAME}` in place of a secret."""
    variable = "${" + re.sub(r"\W+", "_", name).strip("_").upper() + "}"
    if "${" in value:
        return re.sub(r"\$\{(\w+):-[^}]*\}", r"${\1}", value) if SECRET_NAME.search(name) else value
    if SECRET_NAME.search(name) and value and not re.fullmatch(r"(?i)true|false|\d{1,5}", value):
        scheme = re.match(r"(Bearer|Basic|Token) ", value)
        return (scheme[0] if scheme else "") + variable
    return without_credentials(value).replace(HIDDEN, variable)
