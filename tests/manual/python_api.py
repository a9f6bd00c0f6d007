"""The Python API and the pytest plugin's options, from their docstrings and their help."""

import inspect
from collections.abc import Callable, Iterator
from enum import Enum
from types import SimpleNamespace

import docstring_parser

import rook_tui
from rook_tui import pytest_plugin
from tests.manual.declarations import attribute_meaning, class_meaning, described
from tests.manual.markdown import code, table

_FILES = {"Scenario": "scenarios.md", "Rule": "rules.md", "Profile": "profiles.md", "Tool": "agent.md"}
"""These have the keys of a file, which another page lists."""


def functions() -> str:
    found = [value for value in _exports().values() if inspect.isfunction(value)]
    found.sort(key=lambda function: (inspect.iscoroutinefunction(function), function.__name__[-3:] != "run"))
    return "\n\n".join(part for function in found for part in _function(function))


def classes() -> str:
    found = {name: value for name, value in _exports().items() if inspect.isclass(value)}
    files = ", ".join(f"[`{name}`]({page})" for name, page in _FILES.items())
    parts = [f"These take the keys of their files: {files}."]
    return "\n\n".join([*parts, *(part for name in found if name not in _FILES for part in _class(found[name]))])


def pytest_options() -> str:
    rows = []

    def add_option(flag: str, **settings: str) -> None:
        spelling = f"{flag} {settings.get('metavar', '')}".strip()
        rows.append((f"`{spelling}`", described(settings.get("help"), f"pytest's {flag}", "a help text")))

    pytest_plugin.pytest_addoption(SimpleNamespace(getgroup=lambda *_: SimpleNamespace(addoption=add_option)))
    return table(("Option", "Meaning"), rows)


def _exports() -> dict[str, object]:
    return {name: getattr(rook_tui, name) for name in rook_tui.__all__}


def _function(function: Callable[..., object]) -> Iterator[str]:
    name = function.__name__
    described(function.__doc__, f"`{name}`", "a docstring")
    doc = docstring_parser.parse(inspect.getdoc(function), docstring_parser.DocstringStyle.GOOGLE)
    yield f"### {name}"
    yield from filter(None, (doc.short_description, doc.long_description))
    if inspect.iscoroutinefunction(function):
        return  # Each takes the arguments of its plain twin.
    meanings = {param.arg_name: param.description for param in doc.params}
    rows = (
        (
            f"`{argument.name}`",
            "required" if argument.default is argument.empty else f"`{argument.default!r}`",
            described(meanings.get(argument.name), f"`{argument.name}` of `{name}`", "an entry under `Args:`"),
        )
        for argument in inspect.signature(function).parameters.values()
    )
    yield table(("Argument", "Default", "Meaning"), rows)
    if doc.returns:
        yield f"**Returns:** {doc.returns.description}"
    yield from (f"**Raises `{raised.type_name}`:** {raised.description}" for raised in doc.raises)


def _class(owner: type) -> Iterator[str]:
    yield f"### {owner.__name__}"
    class_meaning(owner)
    yield inspect.getdoc(owner)
    if issubclass(owner, Enum):
        yield table(("Member", "Value"), ((code([member.name]), code([member.value])) for member in owner))
    elif members := list(_members(owner)):
        yield table(("Member", "Meaning"), members)


def _members(owner: type) -> Iterator[tuple[str, str]]:
    """A model's fields, and the properties and methods that the exported class itself adds."""
    if not hasattr(owner, "model_fields"):
        return
    yield from ((f"`{name}`", attribute_meaning(owner, name)) for name in owner.model_fields)
    for name, member in vars(owner).items():
        if not name.startswith(("_", "model_")) and (isinstance(member, property) or inspect.isfunction(member)):
            described(member.__doc__, f"{owner.__name__}.{name}", "a docstring")
            yield f"`{name}{'' if isinstance(member, property) else '()'}`", " ".join(member.__doc__.split())
