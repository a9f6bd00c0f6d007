"""JSON-like data as YAML.

PyYAML's emitter does the quoting and layout. Feeding it events directly skips its representer, which costs three
times as much and would otherwise be the largest part of saving a verdict.
"""

import io
from collections.abc import Callable
from functools import lru_cache

import yaml

from rook_tui.text.strings import storable

_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_RESOLVER = yaml.resolver.Resolver()
_REPRESENTER = yaml.representer.SafeRepresenter()
_MAPPING = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_SEQUENCE = yaml.SequenceStartEvent(None, None, True, flow_style=False), yaml.SequenceEndEvent()
_CACHED_LENGTH = 80


def _scalar(value: object) -> yaml.ScalarEvent:
    if not isinstance(value, str):
        return yaml.ScalarEvent(None, None, (True, False), _REPRESENTER.represent_data(value).value)
    text = storable(str(value))
    # Text that would be read back as a number, a boolean or null must be quoted.
    plain = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False)) == _RESOLVER.DEFAULT_SCALAR_TAG
    return yaml.ScalarEvent(None, None, (plain, True), text, style="|" if "\n" in text else None)


_common_scalar = lru_cache(maxsize=2048, typed=True)(_scalar)


def _walk(value: object, emit: Callable[[yaml.Event], None]) -> None:
    if isinstance(value, dict):
        emit(_MAPPING[0])
        for key, item in value.items():
            emit(_common_scalar(key))
            _walk(item, emit)
        emit(_MAPPING[1])
    elif isinstance(value, list | tuple):
        emit(_SEQUENCE[0])
        for item in value:
            _walk(item, emit)
        emit(_SEQUENCE[1])
    else:
        emit(_scalar(value) if isinstance(value, str) and len(value) > _CACHED_LENGTH else _common_scalar(value))


def dump_yaml(data: object) -> str:
    stream = io.StringIO()
    emit = _Dumper(stream, allow_unicode=True, width=120).emit
    emit(yaml.StreamStartEvent())
    emit(yaml.DocumentStartEvent())
    _walk(data, emit)
    emit(yaml.DocumentEndEvent())
    emit(yaml.StreamEndEvent())
    return stream.getvalue()
