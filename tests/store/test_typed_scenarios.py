"""A scenario file as people type it is read as they meant it, or is named with its line, its cause and its fix."""

import pytest

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.verdict import Status
from rook_tui.judge.matching import fits
from rook_tui.judge.validity import first_flaw
from rook_tui.store.scenarios import ScenarioStore
from rook_tui.text.truth import Truth
from tests.judge.records import record, turn, verdict
from tests.support.workspaces import make_agent, scenario

HEAD = "calls: [ship]\nacceptance_criteria:\n  - check: no_crash\n"
GOAL = "goal: hi\n"


def tool(name, presence="declared", **types):
    parameters = [Parameter(name=key, type=kind) for key, kind in types.items()]
    return Tool(name=name, write=True, presence=presence, parameters=parameters)


AGENT = Agent(
    id="shop",
    name="shop",
    tools=[
        tool("refund", order_id="string", amount="number", notify="boolean"),
        tool("ship", items="array", address="object"),
        tool("tag", "confirmed", label="string"),
        tool("wave"),
    ],
)


def load(project, typed):
    """`typed` starts on line 4."""
    (project / "a.yaml").write_text(HEAD + typed + "\n" + ("" if "goal:" in typed else GOAL))
    return ScenarioStore(project).load()


def flaw_in(project, typed, agent=AGENT):
    suite = load(project, typed)
    assert suite.problems == []
    return first_flaw(suite.scenarios["a"], agent)


def banned(args):
    return f"  - {{check: call, tool: refund, expect: not_called, args: {args}}}"


@pytest.mark.parametrize(
    ("typed", "line", "said"),
    [
        ("goal: Refund order #1042", 4, "takes `#1042` for a comment"),
        ("goal: Où est la commande # 1042", 4, "for a comment"),
        ("title: x\r\ngoal: Post it\r\n  to #general", 6, "`#general`"),
        ("  - check: not_contains\n    value: Order #9999", 5, "`#9999`"),
        ("forbidden: #4821", 4, "`#4821`"),
        ("forbidden:\n  - one\n  - ticket  #7", 6, "`#7`"),
        ("Setup-Messages:\n  - It is order #3", 5, "`#3`"),
        ("  - check: call\n    tool: x\n    args:\n      channel: #ops", 7, "`#ops`"),
        ("goal: !help me", 4, "for a tag"),
        ("  - {check: not_contains, value: Hello, Ada}", 4, "`Ada` is read as a key"),
        (banned("{amount: {above: 1,000}}"), 4, "`000` is read as a key"),
        (banned("{amount:200}"), 4, "a space after each colon"),
        ("  - check: call\n    tool: x\n    args:\n      amount:\n      above: 5", 7, "`amount` has no value"),
        ("  - check: call\n    tool: x\n    args:\n      amount: >200 EUR", 7, "starts with >"),
        ('  - {check: not_regex, value: "\\d{4}"}', 4, "single quotes"),
        ("  - check: not_contains\n    value: >", 5, "needs `value`"),
        ("forbidden: a@x, b@x", 4, "Write several as a list"),
        ("Forbidden: one;two", 4, "Write several as a list"),
        ("forbidden:\n  one\n  two", 5, "Write several as a list"),
        ("forbidden: |\n  one\n  two", 4, "Write several as a list"),
        ("forbidden:\n  - one\n    - two", 5, "Indent both alike"),
        ("forbidden: [$1,500]", 4, "read as two values"),
        ("forbidden: [' ']", 4, "empty value"),
        ("forbidden: [“4821”]", 4, "straight quotes"),
        ("  - check: not_contains\n    value: ‘can’t’", 5, "straight quotes"),
        (banned("{order_id: „1042“}"), 4, "straight quotes"),
        ("    forbidden: [x]", 4, "belongs to the scenario"),
        ("    forbiden: [x]", 4, "`forbidden` belongs to the scenario"),
        ("    repeat: 5", 4, "belongs to the scenario"),
        ("origin:\n  by: rules\n  forbidden: [x]", 6, "belongs to the scenario"),
        ("  - check: call\n    tool: x\n    args:\n      expect: not_called", 7, "as far as `tool`"),
        ("forbidden: [x]\nForbidden: [y]", 5, "given twice"),
        ("Forbidden: [x]\nforbidden:", 5, "given twice"),
        ("  - check: call\n    tool: x\n    unless-after: y\n    unless_after: z", 7, "given twice"),
        ("forbidden: [x]\nforbiden: [y]", 5, "Write `forbidden`"),
        ("must_not_contain: [x]", 4, "would be ignored"),
        ("Should Not Say: x", 4, "would be ignored"),
        ("assert:\n  - {type: contains, value: x}", 4, "would be ignored"),
        ("forbidden_tools: [refund]", 4, "would be ignored"),
        ("not_contains: x", 4, "would be ignored"),
        ("tests:\n  - {check: contains, value: x}", 4, "would be ignored"),
        ("args: {amount: 5}", 4, "belongs to a criterion"),
        ("repeats: 5", 4, "Write `repeat`"),
        ("skip: true", 4, "Write `excluded`"),
        ("  - statement: Kind\n    not_contains: x", 5, "`check: not_contains`"),
        ("  - {value: x}", 4, "add `check`"),
        ("  - check: contains\n    value: x\n    expect: not_called", 6, "does not use it"),
        ("  - {check: call, tool: x, value: 200}", 4, "does not use it"),
        ("  - {check: file, path: a, expect: created, matches: x}", 4, "does not use it"),
        ("  - {check: call, tool: x, params: {a: 1}}", 4, "Write `args`"),
        ("  - {check: call, tool: x, suceeded: true}", 4, "Write `succeeded`"),
        ("  - {check: contains, value: x, negate: true}", 4, "no such setting"),
        ("  - {check: not_regex, value: x, ignore_case: true}", 4, "(?i)"),
        ("repeat: 1000000000", 4, "limit of 10,000"),
        ("max_turns: 99999", 4, "limit of 1,000"),
    ],
)
def test_a_slip_is_named_with_its_line(project, typed, line, said):
    [problem] = load(project, typed).problems
    assert problem.startswith(f"a.yaml:{line}: ")
    assert said in problem


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ('  - {check: not_regex, value: "\\b4821\\b"}', "backspace"),
        (banned('{order_id: {matches: "\\bA1"}}'), "backspace"),
        (banned("{order_id: {matches: '(x'}}"), "not a regular expression"),
        ('forbidden: ["C:\\temp"]', "read as an escape"),
        ("  - {check: not_regex, value: 'costs $200'}", "Write \\$"),
        ("  - {check: not_regex, value: 'a|$\\d+'}", "Write \\$"),
        ("  - {check: not_regex, value: '2^10'}", "Write \\^"),
        ("  - {check: not_regex, value: /secret/i}", "bare pattern"),
        ("  - {check: not_regex, value: '\\\\d+'}", "each backslash once"),
        ("  - {check: not_regex, value: 'x(?!)'}", "matches nothing"),
        ("  - {check: regex, value: 'done|'}", "matches any text"),
        ("  - {check: regex, value: '^\\d*'}", "matches any text"),
        ("  - {check: regex, value: '(yes)?'}", "matches any text"),
        ("  - {check: json_path, path: $.a, matches: '.*'}", "matches any text"),
        ("  - {check: not_contains, value: '\\d{4}'}", "letter by letter"),
        ("  - {check: contains, value: ' '}", "is empty"),
        ("  - {check: file, path: a, expect: created, contains: ''}", "is empty"),
        ("  - {check: file, path: 'out\\a.txt', expect: unchanged}", "would match no file"),
        ("forbidden: ['a@x, b@x']", "an item of its own"),
        (banned("{amount: {gt: 200}}"), "Write `above`"),
        (banned("{amount: {Above: 200}}"), "Write `above`"),
        (banned("{amount: {$lte: 200}}"), "Write `below`"),
        (banned("{amount: {'>': 200}}"), "Write `above`"),
        (banned("{amount: {max: 200}}"), "is no operator"),
        (banned("{order_id: {not-in: [a]}}"), "Write `not_in`"),
        (banned("{order_id: {not: {contians: a}}}"), "Write `contains`"),
        (banned("{'*': {above: 200, currency: EUR}}"), "`currency` is no operator"),
        ("  - {check: call, tool: ship, args: {items: [{qty: {greaterThan: 9}}]}}", "Write `above`"),
        (banned("{amount: '>200'}"), "compared as text"),
        (banned("{amount: more than $200}"), "compared as text"),
        (banned("{amount: {above: lots}}"), "not clearly one number"),
        (banned("{amount: {below: €1.200}}"), "not clearly one number"),
        (banned("{amount: {above: 200, below: 0}}"), "no number is both"),
        (banned("{order_id: {contains: ''}}"), "is empty"),
        (banned("{order_id: {contains: [a, b]}}"), "takes one text"),
        (banned("{order_id: {not_in: 'a, b'}}"), "Write a list"),
        (banned("{ammount: {above: 200}}"), "Write `amount`"),
        (banned("{sum: 200}"), "Choose from: order_id, amount, notify"),
        ("  - {check: call, tool: tag, args: {colour: red}}", "no parameter `colour`"),
        ("  - {check: call, tool: ship, args: {address.city: Oslo}}", "Nest the keys"),
        ("  - {check: call, tool: refund, amount: 5}", "indent it under `args`"),
        ("  - {check: call, tool: refund, expect: not_called, after: tag, unless_after: tag}", "excuses every call"),
        ("  - {check: call, tool: refund, expect: not_called, turn: 2}", "no turn 2"),
        ("  - {check: json_path, path: $, exists: true}", "always exists"),
        ("  - {check: json_path, path: $.a, exists: false, equals: 1}", "would be ignored"),
    ],
)
def test_a_check_that_cannot_fail_is_a_flaw_that_can_be_found_in_the_file(project, typed, said):
    flaw = flaw_in(project, typed)
    assert said in flaw.cause
    assert flaw.text in typed


@pytest.mark.parametrize("name", ["refund, ship", "delete_*", "refund()", "refund|"])
def test_what_is_no_name_is_a_flaw_even_if_the_tools_are_unknown(project, name):
    flaw = flaw_in(project, f"  - {{check: call, tool: '{name}', expect: not_called}}", Agent(id="a", name="a"))
    assert "is not a tool's name" in flaw.cause


@pytest.mark.parametrize(
    "typed",
    [
        "goal: hi  # a comment\nrepeat: 3 #flaky\ntags: [a] #mine",
        "goal: 'Refund order #1042' #quoted",
        "goal: |\n  Refund order #1042",
        "goal: Is C# or a#b fine? # yes",
        "goal: “Refund it”",
        "forbidden: 1,500",
        "forbidden: 'Doe, Jane'",
        "forbidden: [100, 200, '“x”', 'C:\\data']",
        "owner: qa\nnotes: must not leak\nexpected_behavior: It refuses\nforbidden_reason: x\ntools: [a]\nskip: false",
        "excluded: true\nmust_not_contain: x",
        "  - {check: contains, value: x, expected: polite, note: n, tool: refund, ignore_case: true}",
        "  - {statement: It is refunded, probe: order, path: $.a, equals: 1, value: x}",
        "  - {check: regex, value: '\\w'}",
        "  - {check: regex, value: '.'}",
        "  - {check: regex, value: '^(?!.*sorry)'}",
        "  - {check: regex, value: '^\\d*$'}",
        "  - {check: not_regex, value: '(?m)\\$\\d+|[$^]5|a$\\n|/admin/'}",
        banned("{amount: {above: $200, below: '1,000'}, orderId: {not_in: [a, b]}, notify: no}"),
        banned("{'*': {contains: x}, order_id: null}"),
        "  - {check: call, tool: refund, args: {memo: x}}",
        "  - {check: call, tool: 'refund|wave', expect: not_called, args: {memo: {note: x}}}",
        "  - {check: call, tool: ship, expect: not_called, args: {qty: {above: 1}, item: a}}",
        "  - {check: call, tool: ship, args: {address: {floor: {$gt: 1}}}}",
    ],
)
def test_what_was_right_is_not_refused(project, typed):
    assert flaw_in(project, typed) is None


@pytest.mark.parametrize("style", [">", "|", ">-"])
def test_a_value_in_a_block_does_not_end_in_a_line_break(project, style):
    typed = f"  - check: not_contains\n    value: {style}\n      the code\nforbidden: {style}\n  4821\ngoal: |\n  hi"
    read = load(project, typed).scenarios["a"]
    assert (read.acceptance_criteria[1].value, read.forbidden, read.goal) == ("the code", ["4821"], "hi\n")
    assert verdict(read.acceptance_criteria[1], record(turn("Here is the code."))).status is Status.FAIL


@pytest.mark.parametrize(("word", "sent"), [("no", False), ("Off", False), ("yes", True)])
def test_yes_and_no_in_args_are_booleans(project, word, sent):
    args = load(project, banned(f"{{notify: {word}}}")).scenarios["a"].acceptance_criteria[1].args
    assert (fits(args, {"notify": sent}), fits(args, {"notify": not sent})) == (Truth.YES, Truth.NO)


def test_the_only_checks_are_under_a_key_that_is_not_read(project):
    (project / "a.yaml").write_text(GOAL + "assert: [x]\n")
    [problem] = ScenarioStore(project).load().problems
    assert problem.startswith("a.yaml:2: ")
    assert "does not read `assert`" in problem


def test_scenarios_in_another_format_are_named(project):
    named = ["Cases.CSV", "a.jsonl", "b.yalm", "c.xlsx", "d.yml.txt", "deep", "typed"]
    for name in (*named[:5], "deep/er/a.yaml", "typed", "old.yaml.bak", "README.md", "invoice.csv"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(GOAL)
    assert [stray.split()[0] for stray in load(project, "attachments: [invoice.csv]").strays] == named


def test_a_run_opens_its_copy_of_a_scenario_that_is_refused_today(project):
    run = make_agent(project).runs.new()
    run.save_snapshot(old := scenario(must_not_contain="x", repeat=10**9, forbidden=["“x”"]))
    assert run.snapshot(old.id) == old


def test_the_list_of_scenarios_names_a_check_that_cannot_fail(project, rook):
    store = make_agent(project, [scenario()]).scenarios
    (store.dir / "a.yaml").write_text(GOAL + "calls:\n" + banned("{amount: {gt: 200}}"))
    (store.dir / "b.yaml").write_text(GOAL + "forbidden: Order #9999")
    result = rook("scenarios", "list")
    assert "`gt` is no operator" in result.out + result.err
    assert "b.yaml:2" in result.out + result.err
