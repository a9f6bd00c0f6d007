"""JSON-like data as YAML, in block style and in its own order, with no aliases."""

from functools import lru_cache

import yaml

from rook_tui.text.strings import storable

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


class _Dumper(yaml.CSafeDumper):
    """Hands the data straight to PyYAML's emitter, which does the quoting and layout.

    Building nodes first, as PyYAML does, takes 2.5 times as long, and would be the largest part of saving a verdict.
    """

    def represent(self, data: object) -> None:
        self.emit(yaml.DocumentStartEvent())
        self._walk(data)
        self.emit(yaml.DocumentEndEvent())

    def _walk(self, value: object) -> None:
        if isinstance(value, dict):
            self.emit(_MAPPING[0])
            for key, item in value.items():
                self.emit(_common_scalar(key))
                self._walk(item)
            self.emit(_MAPPING[1])
        elif isinstance(value, list | tuple):
            self.emit(_SEQUENCE[0])
            for item in value:
                self._walk(item)
            self.emit(_SEQUENCE[1])
        elif isinstance(value, str) and len(value) > _CACHED_LENGTH:
            self.emit(_scalar(value))
        else:
            self.emit(_common_scalar(value))


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, width=120)
