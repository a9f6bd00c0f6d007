"""What a docstring or a comment says of its function and of each parameter."""

import re
from contextlib import suppress
from inspect import cleandoc
from itertools import takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docstring_parser import Docstring

_TITLES = ("Args", "Arguments", "Parameters", "Returns", "Raises")


def summary_of(doc: str) -> str:
    """All that comes before the parameters and the result, on one line."""
    parsed = _parse(doc)
    lines = (parsed.description or "" if parsed else doc).split("\n")
    return " ".join(" ".join(takewhile(lambda line: not _starts_section(line.strip()), lines)).split())


def descriptions_in(doc: str, names: list[str]) -> dict[str, str]:
    """What is said of each of the parameters, or an empty string."""
    parsed = _parse(doc) if names else None
    listed = {param.arg_name: param.description for param in parsed.params} if parsed else {}
    return {name: " ".join((listed.get(name) or _mentioned(doc, name)).split()) for name in names}


def _parse(doc: str) -> "Docstring | None":
    """None unless it has sections in the Google, NumPy, reST or Epydoc style."""
    if "\n" not in doc:
        return None
    from docstring_parser import ParseError, epydoc, google, numpydoc, rest

    # An example is a part of what a tool's description tells the model.
    sections = [section for section in google.DEFAULT_SECTIONS if section.key != "examples"]
    # The empty first line keeps the items below a leading `Args:` indented. The space keeps a line that begins
    # with a role, such as :class:`Boat`, from being taken for a field.
    text = re.sub(r"\n(?=:[\w:]+:`)", "\n ", "\n" + cleandoc("\n" + doc))
    for parse in (google.GoogleParser(sections).parse, numpydoc.parse, rest.parse, epydoc.parse):
        with suppress(ParseError, IndexError):  # The reST parser raises IndexError for a field that has no name.
            parsed = parse(text)
            if parsed.params or parsed.returns or parsed.raises:
                return parsed
    return None


def _starts_section(line: str) -> bool:
    """For JSDoc, and for a section that is too loosely written to be parsed."""
    return line.removesuffix(":") in _TITLES or line.startswith((":param", "@param"))


def _mentioned(doc: str, name: str) -> str:
    """JSDoc's `@param {string} name - text`, or a line such as `name: text` that is in no section."""
    line = rf"(?m)^\s*(?::param |@param (?:\{{.*?\}} )?|- )?{re.escape(name)}\s*(?:\(.*?\))?\s*[:-]\s*(.+)"
    found = re.search(line, doc)
    return found[1] if found else ""
