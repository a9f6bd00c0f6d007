import json

import pytest

from rook_tui.domain.criterion_format import read_criterion
from rook_tui.domain.record import Call, Record, Turn
from rook_tui.generate.refresh import is_edited
from rook_tui.importing.cases import NoCounterpartError
from rook_tui.importing.promptfoo.nunjucks import Nunjucks
from rook_tui.judge.checks import decide
from tests.support.servers import serving
from tests.support.workspaces import statuses


def calling(*calls):
    return Turn(user="", reply="Done.", calls=[Call(name=name, arguments=args) for name, args in calls])


def kind(name, value=None, **more):
    return {"type": name, **({} if value is None else {"value": value}), **more}


def js(code):
    return kind("javascript", code)


EITHER = [kind("contains", "a"), kind("contains", "b", weight=3), kind("cost", threshold=1)]
SCHEMA = {"type": "object", "required": ["n"], "properties": {"n": {"$ref": "#/definitions/n"}}}
SCHEMA["definitions"] = {"n": {"maximum": 5}}
# Each assertion, with a reply that it accepts and one that it does not.
MEANINGS = [
    (kind("contains", "Paris (FR)"), "In Paris (FR).", "in paris (fr)"),
    (kind("contains", "{{city}}"), "Oslo", "Bergen"),
    (kind("contains", "two\nlines\n"), "two\nlines\nmore", "two lines"),
    (kind("icontains", "PARIS"), "paris", "Rome"),
    (kind("icontains", "[a-z]+"), "Use [A-Z]+", "abc"),
    (kind("not-icontains", "—"), "a - b", "a — b"),
    (kind("not-icontains", "4412"), "44 12", "4412"),
    (kind("not-contains", "AI"), "said", "an AI"),
    (kind("not-icontains", "AI"), "no", "said"),
    (kind("contains-any", ["x.y", "Z"]), "a Z", "xay z"),
    (kind("icontains-any", 'red, "1,000"'), "RED", "000"),
    (kind("not-contains-any", ["a", "b"]), "c", "b"),
    (kind("contains-all", ["a", 2]), "2 a", "a"),
    (kind("not-icontains-all", ["a", "b"]), "A", "A B"),
    (kind("equals", "Yes"), "Yes", "Yes\n"),
    (kind("equals", 42.0), "42", "42.0"),
    (kind("equals", "Yes", transform="output.trim()"), " Yes\n", "**Yes**"),
    (kind("not-equals", "a", transform="JSON.parse(output).s"), '{"s": "b"}', "{}"),
    (kind("icontains", "don't know"), "DON'T KNOW", "don’t **know**"),
    (kind("icontains", "straße"), "Straße", "STRASSE"),
    (kind("contains-any", r'x, "say \"hi\""'), 'say "hi"', "say hi"),
    (kind("regex", r"^\d\s\bab.$"), "1\u00a0abc", "1 ab\r"),
    (kind("is-json", {"type": "string", "nullable": True, "pattern": "^a$"}), "null", r'"a\n"'),
    (kind("is-json", {"format": "email"}), '"ada@example.com"', '"ada@"'),
    (kind("contains-json"), 'See [{"n": 1}]', 'See ["n"]'),
    (kind("trajectory:tool-used", {"name": "a", "max": 1}), calling(("a", {})), calling()),
    (
        kind("trajectory:tool-args-match", {"name": "a", "args": {"o": {"n": 1}}}),
        calling(("a", {"o": {"n": 1, "m": 2}})),
        calling(("a", {"o": {"n": "1"}})),
    ),
    (js("/^b$/m.test(output) && output.length < 6"), "a\rb", "a\nb\n\n\n"),
    (js("output.split(/\\s+/).length < 3"), "one two", "one two\n"),
    ({"type": "assert-set", "weight": 0, "assert": [kind("contains", "a")]}, "a", "b"),
    (kind("equals", {"a": [1]}), '{ "a": [1] }', '{"a": [1], "b": 2}'),
    (kind("not-equals", "No"), "No, thanks", "No"),
    (kind("starts-with", "Dear"), "Dear Ada", "My Dear"),
    (kind("regex", r"^(?<d>\d)\k<d>[^]\w$"), "11\na", "11\né"),
    (kind("regex", r"^[+-\d]+$"), "-5", ","),
    (kind("not-regex", "[[x]"), "y", "["),
    (kind("is-json"), "[1]", "```json\n[1]\n```"),
    (kind("is-json", SCHEMA), '{"n": 5}', '{"n": 6}'),
    (kind("is-json", {"format": "date"}), '"2031-03-04"', '"soon"'),
    (kind("equals", "5", transform="JSON.parse(output).n"), '{"n": 5}', '{"n": 6}'),
    (kind("contains-json", SCHEMA), 'See {x} and {"n": 1}.', "{'n': 1}"),
    (kind("Latency", threshold="50"), "fast", Turn(user="", reply="slow", latency_ms=51)),
    (kind("word-count", {"min": 2, "max": 3}), "one two three", "one two three four"),
    (kind("not-word-count", 2), "one two three", "one two"),
    (kind("rouge-n", "the cats sat down", threshold=0.8), "The cat sat", "the dog sat"),
    (kind("trajectory:tool-used", "find"), calling(("find", {})), calling(("pay", {}))),
    (kind("trajectory:tool-used", {"name": "a", "min": 2}), calling(("a", {}), ("a", {})), calling(("a", {}))),
    (kind("trajectory:tool-args-match", {"name": "a", "args": {"n": 1}}), calling(("a", {"n": 1, "m": 2})), calling()),
    (
        kind("trajectory:tool-sequence", {"steps": ["find", "pay"]}),
        calling(("find", {}), ("log", {}), ("pay", {})),
        calling(("pay", {}), ("find", {})),
    ),
    ({"type": "assert-set", "threshold": 0.6, "assert": EITHER}, "b", "a"),
    ({"$ref": "#/assertionTemplates/short"}, "12345", "123456"),
    (kind("equals", "ok", transform="JSON.parse(output).state"), '{"state": "ok"}', '{"state": "okay"}'),
    (
        js("output.toLowerCase().includes(context.vars.city.toLowerCase()) && !/sorry/i.test(output)"),
        "OSLO",
        "Oslo, Sorry",
    ),
    (js("!(output.startsWith('a') || output.endsWith('z'))"), "za", "bz"),
    (js("output.trim().split(/\\s+/).length < 3 ? 1 : 0"), "one two", "one two three"),
    (js("const want = ['a', 'b', 'c'];\nreturn want.filter(w => output.includes(w)).length >= 2;"), "a c", "b"),
    (js("['x', 'y'].includes(JSON.parse(output).list[1].kind)"), '{"list": [0, {"kind": "y"}]}', '{"list": [0]}'),
    (js("JSON.parse(output).list.length < 2"), '{"list": [1]}', "{}"),
    (kind("python", "json.loads(output)['n'] != 1"), '{"n": 2}', "{}"),
    (js("JSON.parse(output).n !== 1"), "{}", "not JSON"),
    (
        js("try {\nlet o = JSON.parse(output)\nif (!o.id) return {pass: false}\nreturn o.n > 2 } catch { return 0 }"),
        '{"id": "a", "n": 3}',
        '{"id": "", "n": 3}',
    ),
    # In each of these, the code throws on the second reply.
    (js("JSON.parse(output).a.b === 1 || JSON.parse(output).n === 2"), '{"a": {}, "n": 2}', '{"n": 2}'),
    (js("JSON.parse(output).a.b !== 1"), '{"a": {}}', '{"a": null}'),
    (js("!(JSON.parse(output).s.includes('x') && output.length > 99)"), '{"s": "x"}', "{}"),
    (js("const o = JSON.parse(output);\nreturn output.includes('a') || o.n > 1"), '"a"', "a"),
    (js("const o = JSON.parse(output), b = o.a.b;\nreturn o.n === 1"), '{"a": 0, "n": 1}', '{"n": 1}'),
    (js("const o = JSON.parse(output);\nreturn {pass: o.n > 0, reason: `${o.a.b}`}"), '{"a": 0, "n": 1}', '{"n": 1}'),
    (js("try {\nJSON.parse(output); return true } catch { return false }"), "[]", "["),
    (kind("python", "d = json.loads(output)\nreturn d['a'] == 1 or d['n'] == 2"), '{"a": 0, "n": 2}', '{"n": 2}'),
    (kind("python", "not json.loads(output).get('n') > 1"), '{"n": 1}', '{"n": "x"}'),
    (kind("python", "d = json.loads(output)\nreturn any([d['n'] == 2, d['a'] == 1])"), '{"a": 0, "n": 2}', '{"n": 2}'),
    (kind("python", "any(w in output.lower() for w in ('a', 'b')) and 2 <= len(output) < 4"), "xB", "xxxB"),
    (
        kind("python", "import json\ndata = json.loads(output)\nreturn data['ok'] == True"),
        '{"ok": true}',
        '{"ok": false}',
    ),
]


def test_each_assertion_means_what_it_did(imported, suite, status):
    tests = [{"vars": {"q": f"q{at}", "city": "Oslo"}, "assert": [entry[0]]} for at, entry in enumerate(MEANINGS)]
    config = {"prompts": ["{{q}}"], "tests": tests, "assertionTemplates": {"short": js("output.length <= 5")}}
    document = imported("promptfooconfig.yaml", config)
    assert [entry["type"] for entry in document["not_carried"]] == ["cost"]
    assert document["unrunnable"] == []
    for scenario, (assertion, good, bad) in zip(suite().values(), MEANINGS, strict=True):
        assert (status(scenario, good), status(scenario, bad)) == ("✓", "✗"), assertion
        assert not is_edited(scenario)


def test_an_assertion_with_no_counterpart_is_named_kept_and_never_run(rook, imported, suite, status, project):
    (project / "check.py").write_text("open('ran', 'w')\n")
    others = [
        js("require('fs').writeFileSync('ran', '')"),
        js("output.length < 9 ? 1 : 0.5"),
        js("JSON.parse(output).n == 1"),
        js("JSON.parse(output).name || output.length > 1"),
        js("JSON.parse(output).a?.b !== 1"),
        js("!context.providerResponse || output.includes('x')"),
        kind("python", "bool(re.search('ok', output))"),
        kind("python", "file://check.py"),
        kind("python", "open('ran', 'w')"),
        kind("levenshtein", "ok", threshold=2),
        kind("regex", "(unclosed"),
        kind("not-regex", r"[\uD83C-\uD83E]"),
        kind("regex", "(?i)ok"),
        kind("is-json", {"require": ["n"]}),
        kind("contains", "ok", transform="output.slice(3)"),
        kind("is-json", {"type": "nonsense"}),
        kind("contains", "file://../outside.txt"),
        {"$ref": "#/missing"},
    ]
    (project.parent / "outside.txt").write_text("ok")
    judged = [kind("llm-rubric", "Is kind"), kind("similar", "hello", threshold=0.8)]
    tests = [
        {"vars": {"q": f"q{at}"}, "assert": [kind("contains", "ok"), one]} for at, one in enumerate(others + judged)
    ]
    document = imported("c.yaml", {"prompts": "{{q}}", "tests": tests})
    assert document["assertions"] == {"total": 40, "carried": 22, "need_model": 2, "approximate": 1}
    assert {(status(scenario, "ok"), status(scenario, "no")) for scenario in suite().values()} == {("?", "✗")}
    assert suite()["SC-010"].criteria[1].statement == "levenshtein: ok"
    assert "1 × levenshtein: Rook has no such check. (SC-010)" in rook("scenarios", "import", "c.yaml").out
    assert not (project / "ran").exists()


def test_prompts_variables_defaults_and_files_make_the_matrix(imported, suite, project):
    chat = [{"role": "system", "content": "Be {{tone}}."}, {"role": "user", "content": "Hi"}]
    chat += [{"role": "assistant", "content": "Hello"}, {"role": "user", "content": "{{text}} in {{language}}"}]
    files = {
        "chat.json": json.dumps(chat),
        "two.txt": "A: {{ text | upper }}\n---\nB: {{text}}\n",
        "long.txt": 'say "hi"\n',
        "more.csv": "text;language;__expected1;__expected2;__metadata:tags[]\nbye;Thai;Paris;icontains-any: a,b;x,y\n",
    }
    for name, text in files.items():
        (project / name).write_text(text)
    config = {
        "prompts": ["file://chat.json", "file://tw*.txt"],
        "defaultTest": {"vars": {"tone": "kind"}, "assert": [kind("not-icontains", "{{tone}}")]},
        "tests": [{"vars": {"text": "file://long.txt", "language": ["French", "Dutch"]}}, "file://more.csv", "make.py"],
        "scenarios": [{"config": [{"vars": {"language": "Urdu"}}], "tests": [{"vars": {"text": "{{language}}?"}}]}],
    }
    document = imported("c.yaml", config)
    scenarios = list(suite().values())
    assert len(scenarios) == 12
    assert [scenario.messages for scenario in scenarios[:3]] == [
        ["Hi", 'say "hi" in French'],
        ['A: SAY "HI"'],
        ['B: say "hi"'],
    ]
    assert [check.value for check in scenarios[6].criteria] == ["kind", "Paris", "a|b"]
    assert (scenarios[6].tags, scenarios[9].goal) == (["x", "y", "chat-json"], "Urdu? in Urdu")
    assert "make.py is code" in document["notes"][0]["note"]
    config["tests"].reverse()
    assert len(imported("c.yaml", config)["unchanged"]) == 12


def test_what_is_checked_less_strictly_is_named_or_cannot_pass(imported, suite, status):
    tests = [
        {"vars": {"q": "a"}, "assert": [kind("is-json", {"format": "postcode"})]},
        {"vars": {"q": "b"}, "assert": [kind("llm-rubric", "Is kind"), kind("contains", "a")], "threshold": 0.9},
        {"vars": {"q": "c"}, "assert": [kind("rouge-n", "the cats")]},
        {"vars": {"q": "d"}, "assert": [js("output.n === 1"), kind("contains", "é", normalizeUnicode=True)]},
        {
            "vars": {"q": "e"},
            "assert": [kind("is-json", weight=share) for share in (0.7, 0.1, 0.2)],
            "threshold": 0.8,
        },
        {"vars": {"q": "f"}, "assert": [kind("contains", "x")], "threshold": 2},
        {"vars": {"q": "g"}, "assert": [kind("contains", True), js("return output.length > 1")]},
    ]
    document = imported("c.yaml", {"providers": [{"id": "echo", "transform": "output.trim()"}], "tests": tests})
    assert [status(suite()[name], '"x"') for name in ("SC-001", "SC-006")] == ["?", "?"]
    differing = [entry["type"] for entry in document["approximate"]]
    assert differing == ["llm-rubric", "rouge-n", "javascript", "contains", *["is-json"] * 3, "contains", "javascript"]
    assert "`transform` is not applied" in document["notes"][0]["note"]


def test_secrets_and_other_files_stay_out_of_scenarios(imported, suite, store, project):
    (project / ".env").write_text("KEY=canary-4e1b77d09a\n")
    (project / "notes.txt").write_text("Fine")
    causes = {
        "file://.env": "may hold secrets",
        "file://*/../../*": "`..` after a `*`",
        "file://notes.txt\nand more": "more text follows file://notes.txt,",
        "file://" + "a" * 5000: "there is no",
    }
    tests = [{"vars": {"q": value, "api_key": "canary-4e1b77d09a"}} for value in (*causes, "Hello")]
    tests.append({"vars": {"q": "Log in at https://ada:hunter2-x@db.invalid/"}})
    document = imported("c.yaml", {"prompts": ["Say: {{q}}"], "tests": tests})
    for entry, cause in zip(document["unrunnable"], causes.values(), strict=True):
        assert cause in entry["reason"]
    assert suite()["SC-005"].title == "Hello"
    assert not any("canary" in path.read_text() for path in store.scenarios.dir.iterdir())
    assert [note["where"] for note in document["notes"] if "a key or a password" in note["note"]] == [["test 6"]]


def test_templates_render_as_in_nunjucks_and_within_bounds():
    data = {"yes": True, "items": ["a", "b"], "user": {"items": 2}, "many": list(range(1000))}
    text = "{{yes}} {{items}} {{items.length}} {{user.items}} {{user | dump}}{{no.such}}{{items.__class__}}"
    assert Nunjucks().render(text, data) == 'true a,b 2 2 {"items":2}'
    text = "{% for i in items %}{% if i === 'b' %}!{% elseif loop.first %}{{i}}{% endif %}{% endfor %}"
    assert Nunjucks().render(text, data) == "a!"
    for text in (
        "{{ env.HOME }}",
        "{{ items.pop() }}",
        "{{ 'a' * 10 }}",
        "{% include 'other' %}",
        "{{ broken",
        "{% for a in many %}" * 3 + "{% endfor %}" * 3,
        "{% set a = 'aa' %}" + "{% set a = a ~ a %}" * 30,
    ):
        with pytest.raises(NoCounterpartError):
            Nunjucks().render(text, data)


def test_what_expands_without_end_is_refused(imported):
    many = {name: list("0123456789") for name in "abcdefghijkl"}
    assert "limit of 10,000 cases" in imported("c.yaml", {"prompts": ["{{a}}"], "tests": [{"vars": many}]})["error"]
    assert "names itself" in imported("c.yaml", {"tests": [{"assert": [{"$ref": "#/tests"}]}]})["error"]
    assert "names itself" in imported("c.yaml", {"tests": ["file://c.yaml"]})["error"]


def test_an_http_provider_becomes_the_profile_and_the_import_runs(rook, project, monkeypatch):
    monkeypatch.setenv("TEAM", "blue")
    with serving(lambda request: {"data": [{"text": f"You said {request.json['question']}"}]}) as agent:
        request = {
            "url": agent.url,
            "headers": {"Authorization": "Bearer canary-8f3a91c07be2", "X-Team": "{{ env.TEAM }}"},
            "body": '{"question": {{ question | dump }}{% if image %}, "image": "{{image}}"{% endif %}}',
            "transformResponse": "json.data[0].text",
        }
        tests = [
            {"vars": {"question": 'a "b"'}, "assert": [kind("equals", 'You said a "b"')]},
            {"vars": {"question": "c"}, "assert": [kind("is-json")]},
            {"vars": {"question": "d"}},
            {"vars": {"question": "e", "image": "x"}, "assert": [kind("is-json")]},
        ]
        (project / "c.json").write_text(json.dumps({"providers": [{"id": "http", "config": request}], "tests": tests}))
        document = rook("scenarios", "import", "c.json", "--json").json
        assert (document["agent_id"], document["profile"], agent.requests) == ("project", "promptfoo", [])
        assert [entry["scenario_id"] for entry in document["unrunnable"]] == ["SC-004"]
        assert not any("canary" in path.read_text() for path in project.rglob("profiles/*"))
        run = rook("run", "--yes", "--json").json
    assert statuses(run) == {"SC-001": "Pass", "SC-002": "Fail", "SC-003": "Unable to Verify"}
    sent = agent.requests[0].headers
    assert (sent["Authorization"], sent["X-Team"]) == ("Bearer canary-8f3a91c07be2", "blue")


def test_a_miss_shows_the_white_space_or_the_sign_that_it_turns_on():
    def achieved(reply, **keys):
        record = Record(scenario_id="S", turns=[Turn(user="", reply=reply)])
        return decide(read_criterion({"check": "exact_text", **keys}), record).achieved

    assert achieved("Yes\n", value="Yes", match_as="whole") == r'Replied "Yes\n", which is not "Yes"'
    said = achieved("Don’t", value="don't", recased="lower")
    assert said == """Replied "Don’t", which, in lower case, does not have "don't", only "Don’t\""""
