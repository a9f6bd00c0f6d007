"""rules.yaml as people type it."""

import pytest
import yaml

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.rule import Rule
from rook_tui.errors import RookError
from rook_tui.store.rules import RuleStore, parse_rules

AGENT = Agent(
    id="a",
    name="a",
    tools=[
        Tool(name="pay", write=True, parameters=[Parameter(name="amount", type="number")]),
        Tool(name="look", write=False),
    ],
)


def parsed(*lines, warnings=None):
    return parse_rules(
        "rules:\n  - id: r\n" + "".join(f"    {line}\n" for line in lines), "rules.yaml", AGENT, warnings
    )


@pytest.mark.parametrize(
    ("lines", "line", "said"),
    [
        (["tool: pay", "require: args.amount <="], 4, "not a CEL expression"),
        (["tool: pay", "require: args.amount > 1 and args.amount < 9"], 4, "`&&`"),
        (["tool: pay", "require: args.amount <= $200"], 4, "no sign for its unit"),
        (["tool: pay", "require: amount <= 200"], 4, "write `args.amount`"),
        (["tool: pay", "require: args.amont <= 200"], 4, "Write `amount`"),
        (["tool: pay", "require: prior.result.ok"], 4, "uses `prior`"),
        (["tool: pay", "require: args.amount.lower() == 1"], 4, "`lower`"),
        (["tool: pay", "require: 1 < 2"], 4, "does not use"),
        (["tool: pays", "never: true"], 3, "Write `pay`"),
        (["tool: pay", "after: {tool: peek}"], 4, "`peek` is none"),
        (["tool: pay", "after: {tool: look, wher: prior.result.ok}"], 4, "write `where`"),
        (["tool: pay", "never: true", "requires: args.amount < 2"], 5, "write `require`"),
        (["tool: pay", "never: false"], 2, "demands nothing"),
        (["require: args.amount < 2"], 3, "needs `tool`"),
        (["judge: true"], 3, "needs `text`"),
        (["tool: pay", "never: true", "status: maybe"], 5, "`rules.status`"),
        (["never_say: $.email"], 3, "would be looked for as text"),
        (["tool: look", "never_say: [secret]"], 3, "`tool` would be ignored"),
        (["never_say: {tool: look}"], 3, "`path`"),
        (["never_say: {tool: look, path: '$[['}"], 3, "not a JSONPath"),
        (["tool: pay", "at_most: {times: 1, per: ref}"], 4, "no parameter `ref`"),
        (["tool: pay", "require: !has(args.amount)"], 4, "quotes"),
        (["tool: pay", "require: !has(args.amount) || args.amount < 5"], 4, "quotes"),
        (["tool: pay", "require: ! args.amount < 5"], 4, "quotes"),
    ],
)
def test_a_broken_rule_is_named_with_its_line_and_its_fix(lines, line, said):
    with pytest.raises(RookError) as raised:
        parsed(*lines)
    assert raised.value.message.startswith(f"rules.yaml:{line}: ")
    assert said in raised.value.message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rule:\n  - {id: r, tool: pay, never: true}", "`rules`"),
        ("id: r\ntool: pay\nnever: true", "under `rules:`"),
        ("rules:\n  - {id: r, tool: pay, never: true}\nattempts: true", "indent it"),
        ("- {id: r, tool: pay, never: true}", "holds a list"),
        ("rules:\n  - {id: r, tool: pay, never: true}\n  - {id: R, tool: pay, never: true}", "two rules"),
        ("rules:\n  - {id: builtin/lies}", "builtin/false-claim"),
        ("rules:\n  - {id: builtin/tool-loop, tool: pay}", "only a `status`"),
    ],
)
def test_a_file_whose_rules_would_be_ignored_is_refused(text, said):
    with pytest.raises(RookError, match=said):
        parse_rules(text, "rules.yaml", AGENT)


def test_what_rook_cannot_be_sure_of_is_a_warning_and_a_rule_that_is_off_is_not_checked():
    warnings = []
    parsed("tool: look", "require: args.ref != 1", warnings=warnings)
    assert warnings == ["rules.yaml:4: `look` has no parameter `ref`. Its parameters are not known."]
    assert parsed("tool: gone", "never: true", "status: off").enforced == []


def test_short_forms_and_other_spellings_mean_the_same():
    short = parsed(
        "Tool: pay, look", "AFTER: look", "at-most: 1", "Confirm: yes", "status: Enforced", "never_say: 0071"
    )
    full = {"tool": ["pay", "look"], "after": {"tool": ["look"]}, "at_most": {"times": 1}, "confirm": True}
    assert short.rules == [Rule.model_validate({"id": "r", **full, "never_say": {"values": ["0071"]}})]
    assert parse_rules("# nothing yet\n", "rules.yaml").rules == []


def test_changes_keep_comments_and_other_rules(tmp_path):
    store = RuleStore(tmp_path / "rules.yaml")
    store.path.write_text(
        "rules:\n  # Agreed with finance.\n  - id: cap\n    tool: pay  # the only one\n    require: args.amount < 5\n"
    )
    cap = store.load().rules[0].model_copy(update={"require": "args.amount < 9"})
    store.change({"cap": cap, "new": Rule(id="new", tool=["pay"], never=True)})
    store.set_status(["new", "builtin/tool-loop"], "off")
    text = store.path.read_text()
    assert "# Agreed with finance." in text
    assert "# the only one" in text
    assert [rule.get("status") for rule in yaml.safe_load(text)["rules"]] == [None, "off", "off"]
    assert store.load(AGENT).enforced == [cap]
    store.change({"cap": None})
    assert store.line_of("cap") is None
