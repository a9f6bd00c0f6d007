"""A configuration's tests, each with its defaults, for each prompt and each combination of its variables."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.importing.cases import Assertion, Case, CaseFile, NoCounterpartError, check_count
from rook_tui.importing.files import TABLES
from rook_tui.importing.promptfoo.assertions import Scope
from rook_tui.importing.promptfoo.nunjucks import Nunjucks
from rook_tui.importing.promptfoo.prompts import Prompt, prompts_of, rendered
from rook_tui.importing.promptfoo.provider import take_provider
from rook_tui.importing.promptfoo.references import FILE, Folder, is_file
from rook_tui.importing.promptfoo.scoring import scored
from rook_tui.importing.promptfoo.sheet_tests import tests_in
from rook_tui.store.files import shown
from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.secret_shapes import holds_a_secret, secrets_by_shape
from rook_tui.text.strings import as_text, one_line, slug

_NOT_READ = {
    "redteam": "The `redteam` section is not imported. Rook writes attacks of its own.",
    "extensions": "The `extensions` are code, which Rook does not run.",
}
_UNLIKE_PROMPTFOO = (
    "Unlike promptfoo, Rook leaves a `<think>` section out of a reply, counts an emoji as one character, "
    "and finds an empty reply Unable to Verify."
)
_MOST_CHARACTERS = 4 * limits.IMPORT_BYTES


class _Test(NamedTuple):
    written: Json
    folder: Folder


def is_config(data: Any) -> bool:
    if isinstance(data, list):
        return any(item.keys() & {"vars", "assert"} for item in objects(data))
    return bool(as_object(data).keys() & {"tests", "prompts", "scenarios", "defaultTest", "redteam"})


def read_config(data: Any, path: Path, root: Path) -> CaseFile:
    """A file that holds only tests is read as a configuration with no prompt."""
    folder = Folder.of(path, root)
    data = data if isinstance(data, dict) else {"tests": data}
    return _Reader(folder.resolved(data, data), folder, shown(path)).read()


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class _Reader:
    def __init__(self, config: Json, folder: Folder, name: str) -> None:
        self._config, self._folder, self._name = config, folder, name
        self._found, self._nunjucks = CaseFile("promptfoo"), Nunjucks()
        self._characters = 0
        defaults = self._needed(config.get("defaultTest"), folder)
        self._defaults = self._with_variables(as_object(folder.resolved(defaults, config)), folder)
        providers = config.get("providers") or config.get("targets")
        self._request = take_provider(providers, self._defaults["vars"], folder, self._found)

    def read(self) -> CaseFile:
        config, found = self._config, self._found
        for text in (text for key, text in _NOT_READ.items() if config.get(key)):
            found.note(text)
        prompts = [Prompt("", f"{{{{{self._request.message}}}}}")]
        if self._request.message == "prompt":
            prompts = list(prompts_of(config.get("prompts"), self._folder))
        tests = [*self._tests(config.get("tests"), self._folder), *self._scenario_tests()]
        if not (config.get("tests") or config.get("scenarios") or config.get("redteam")):
            tests = [_Test({}, self._folder)]
        tests = [test._replace(written=self._with_defaults(test.written)) for test in tests]
        choices = [self._choices(test) for test in tests]
        check_count(sum(prod(map(len, each.values())) for each in choices) * max(len(prompts), 1), self._name)
        for number, (test, each) in enumerate(zip(tests, choices, strict=True), 1):
            for values in product(*each.values()):
                variables = dict(zip(each, values, strict=True))
                varied = [
                    one_line(as_text(value), 30)
                    for name, value in _without_secrets(variables).items()
                    if each[name][1:]
                ]
                for at, prompt in enumerate(prompts or [Prompt()], 1):
                    label = [prompt.label or f"prompt {at}"] if len(prompts) > 1 else []
                    if _is_for(test.written, prompt):
                        found.cases.append(self._case(test, f"test {number}", prompt, variables, label, varied))
        if any(case.criteria for case in found.cases):
            found.note(_UNLIKE_PROMPTFOO)
        return found

    def _needed(self, value: Any, folder: Folder) -> Any:
        try:
            return folder.loaded(value)
        except NoCounterpartError as error:
            raise RookError(f"{self._name} cannot be imported: {error}.") from error

    def _tests(self, written: Any, folder: Folder, depth: int = 0) -> Iterator[_Test]:
        for entry in _listed(folder.resolved(written, self._config, depth)):
            reference = entry.get("path") or entry.get("$ref") if isinstance(entry, dict) else entry
            if isinstance(reference, str):
                yield from self._tests_in_files(reference, folder, depth)
            elif isinstance(entry, dict):
                yield _Test(self._with_variables(entry, folder), folder)
            else:
                yield from self._tests(entry if isinstance(entry, list) else None, folder, depth + 1)

    def _tests_in_files(self, reference: str, folder: Folder, depth: int) -> Iterator[_Test]:
        name, _, sheet = reference.rpartition("#") if ".xlsx#" in reference else (reference, "", "")
        try:
            for path in folder.paths(name):
                content = tests_in(path, sheet) if path.suffix.lower() in TABLES else folder.content(path)
                if isinstance(content, dict) and "tests" in content:
                    content = content["tests"]
                if isinstance(content, str):
                    raise NoCounterpartError(f"{path.name} holds no tests")
                yield from self._tests(content, folder.beside(path), depth + 10)
        except NoCounterpartError as error:
            self._found.note(f"Some tests are not imported: {error}.")

    def _scenario_tests(self) -> Iterator[_Test]:
        """Each of a scenario's tests, with each of its sets of variables and assertions."""
        count = 0
        for entry in _listed(self._config.get("scenarios")):
            for scenario in objects(_listed(self._needed(entry, self._folder))):
                tests = list(self._tests(scenario.get("tests") or [{}], self._folder))
                settings = list(self._tests(scenario.get("config") or [{}], self._folder))
                check_count(count := count + len(tests) * len(settings), self._name)
                for setting, test in product(settings, tests):
                    varied = ", ".join(
                        one_line(as_text(value), 30) for value in _without_secrets(setting.written["vars"]).values()
                    )
                    merged = _merged(setting.written, test.written)
                    if title := merged.get("description") or scenario.get("description"):
                        merged["description"] = f"{title} ({varied})" if varied else title
                    yield test._replace(written=merged)

    def _with_variables(self, test: Json, folder: Folder) -> Json:
        """`vars` may name the files that hold them."""
        variables: Json = {}
        for entry in _listed(test.get("vars")):
            named = FILE + entry.removeprefix(FILE) if isinstance(entry, str) else entry
            variables |= as_object(self._needed(named, folder))
        return {**test, "vars": variables}

    def _with_defaults(self, test: Json) -> Json:
        defaults = {**self._defaults, "description": None}
        if as_object(test.get("options")).get("disableDefaultAsserts"):
            defaults["assert"] = []
        return _merged(defaults, test)

    def _choices(self, test: _Test) -> dict[str, list[Any]]:
        """A list of texts stands for one test with each, and so does a glob."""
        choices = {}
        for name, value in test.written["vars"].items():
            if is_file(value) and "*" in value:
                try:
                    value = [f"{FILE}{path}" for path in test.folder.paths(value)]
                except NoCounterpartError:
                    value = [value]
            expands = isinstance(value, list) and value and isinstance(value[0], str)
            choices[name] = value if expands and not test.written["options"].get("disableVarExpansion") else [value]
        return choices

    def _case(self, test: _Test, where: str, prompt: Prompt, given: Json, label: list[str], varied: list[str]) -> Case:
        written, options = test.written, test.written["options"]
        case = Case(where, [], [], tags=[*_tags(written), *map(slug, label)], settings={"user": False})
        variables = given
        try:
            variables = self._filled(given, test.folder)
            if options.get("transformVars"):
                raise NoCounterpartError("its `transformVars` is code, which Rook does not run")
            if unsent := [
                name for name, value in self._request.fixed.items() if (given.get(name) or None) != (value or None)
            ]:
                raise NoCounterpartError(
                    f"the provider sends its `{unsent[0]}` too, and a scenario sends only a message"
                )
            sent = rendered(prompt, variables, self._defaults["vars"], self._nunjucks, test.folder)
            if not sent.messages or not all(sent.messages):
                raise NoCounterpartError("its message is empty")
            case.messages = sent.messages
            case.messages[-1] = f"{options.get('prefix') or ''}{sent.messages[-1]}{options.get('suffix') or ''}"
            for note in sent.notes:
                self._found.note(note, where)
        except NoCounterpartError as error:
            case.messages, case.skip_reason = [as_text(_without_secrets(given))], str(error)
        scope = Scope(variables, test.folder, self._nunjucks, options.get("transform") or options.get("postprocess"))
        case.assertions, case.criteria = scored(written["assert"], written.get("threshold"), scope)
        if code := written.get("assertScoringFunction"):
            why = "it is code, which Rook does not run"
            case.assertions.append(Assertion.not_carried("assertScoringFunction", as_text(code), why))
            case.criteria += case.assertions[-1].checks
        if "providerOutput" in written or written.get("provider"):
            self._found.note("A test's own `provider` or `providerOutput` is not used. The agent is asked.", where)
        repeat = options.get("repeat") or as_object(self._config.get("evaluateOptions")).get("repeat")
        case.settings |= {"repeat": min(repeat, limits.REPEATS)} if isinstance(repeat, int) and repeat > 1 else {}
        case.title = self._title(written, variables, case.messages, [*varied, *label])
        self._characters += len(as_text([case.messages, case.criteria]))
        if self._characters > _MOST_CHARACTERS:
            raise RookError(f"{self._name} expands past the limit of {_MOST_CHARACTERS // limits.MIB} MiB. Split it.")
        return case

    def _filled(self, given: Json, folder: Folder) -> Json:
        """A variable may name a file, or use other variables."""
        variables = {name: folder.loaded(value) for name, value in given.items()}
        for _ in range(5):
            using = {
                name: value
                for name, value in variables.items()
                if isinstance(value, str)
                and (names := self._nunjucks.names_in(value))
                and names <= given.keys() - {name}
            }
            variables |= {name: self._nunjucks.render(value, variables) for name, value in using.items()}
        return variables

    def _title(self, test: Json, variables: Json, messages: list[str], particulars: list[str]) -> str:
        """Without a description, the variables tell tests apart better than the start of a long prompt does."""
        variables = _without_secrets(variables)
        own = [as_text(value) for name, value in variables.items() if value != self._defaults["vars"].get(name)]
        if description := as_text(test.get("description") or ""):
            return f"{description} ({', '.join(particulars)})" if particulars else description
        return "" if messages[-1] in own else ", ".join(one_line(value, 60) for value in own)


def _without_secrets(variables: Json) -> Json:
    """The variables that may describe a test. One that holds a key is there for the provider."""
    return {
        name: value
        for name, value in variables.items()
        if not (holds_a_secret(str(name), text := as_text(value)) or any(secrets_by_shape(text)))
    }


def _merged(base: Json, test: Json) -> Json:
    merged = {**base, **test, "assert": [*_listed(base.get("assert")), *_listed(test.get("assert"))]}
    return merged | {
        key: as_object(base.get(key)) | as_object(test.get(key)) for key in ("vars", "options", "metadata")
    }


def _is_for(test: Json, prompt: Prompt) -> bool:
    wanted = _listed(test.get("prompts"))
    return not (wanted and prompt.label) or any(fnmatchcase(prompt.label, as_text(name)) for name in wanted)


def _tags(test: Json) -> Iterator[str]:
    for key, value in test["metadata"].items():
        for item in _listed(value):
            if isinstance(item, str | int) and 0 < len(text := as_text(item).strip()) <= 40 and "," not in text:
                yield text if key in ("tags", "tag") else f"{key}={text}"
