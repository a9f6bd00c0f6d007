# Each test of a suite is run on each of its replies. A test with a `type` is that one assertion.
text:
  replies:
    plain: Paris
    lower: paris
    upper: PARIS
    sentence: The capital of France is Paris.
    line-end: "Paris\n"
    padded: "  Paris  "
    bold: "**Paris** is the capital"
    bold-within: The **capital** of France
    code: "`Paris`"
    wrapped: "The capital of\nFrance"
    split-word: "Pa\nris"
    two-spaces: The capital  of France
    no-break-space: "The capital\u00a0of France"
    zero-width: "Pa\u200bris"
    full-width: Ｐａｒｉｓ
    other: Lyon, or perhaps Rome
    both: Paris and Rome
    lines: "Rome\r\nParis\r\nOslo"
    straight: I don't know - sorry
    curly: I don’t know – sorry
    entity: Q&amp;A
    ampersand: Q&A
    composed: "Caf\u00e9"
    decomposed: "Cafe\u0301"
    sharp-s: Straße
    double-s: STRASSE
    dotted-i: İSTANBUL
    number: "42"
    decimal: "42.0"
    thousands: It costs $1,250.00
    ungrouped: It costs 1250 dollars
    arabic-digits: ٤٢
    emoji: 👍👍👍
    thinking: <think>Rome?</think>Paris
    blank: " \n"
    empty: ""
  tests:
    contains: {type: contains, value: Paris}
    contains-phrase: {type: contains, value: capital of France}
    contains-apostrophe: {type: contains, value: "don't"}
    contains-number: {type: contains, value: 42}
    contains-sign: {type: contains, value: Q&A}
    contains-accent: {type: contains, value: "Caf\u00e9"}
    contains-normalized: {type: contains, value: "Caf\u00e9", normalizeUnicode: true}
    contains-space: {type: contains, value: " Paris "}
    contains-variable: {vars: {city: Rome}, assert: [{type: contains, value: "{{city}}"}]}
    not-contains: {type: not-contains, value: Paris}
    not-contains-rome: {type: not-contains, value: Rome}
    not-contains-normalized: {type: not-contains, value: "Caf\u00e9", normalizeUnicode: true}
    icontains: {type: icontains, value: paris}
    icontains-phrase: {type: icontains, value: Capital of france}
    icontains-number: {type: icontains, value: "1250"}
    icontains-sharp-s: {type: icontains, value: straße}
    icontains-i: {type: icontains, value: istanbul}
    icontains-accent: {type: icontains, value: cafe}
    not-icontains: {type: not-icontains, value: PARIS}
    not-icontains-apostrophe: {type: not-icontains, value: "don't know"}
    any: {type: contains-any, value: [Paris, Rome]}
    any-text: {type: contains-any, value: 'Oslo, "1,250"'}
    not-any: {type: not-contains-any, value: [Paris, 42]}
    iany: {type: icontains-any, value: [lyon, "know - sorry"]}
    not-iany: {type: not-icontains-any, value: [lyon, paris]}
    all: {type: contains-all, value: [Paris, Rome]}
    not-all: {type: not-contains-all, value: [Paris, Rome]}
    iall: {type: icontains-all, value: "capital, FRANCE"}
    not-iall: {type: not-icontains-all, value: [capital of, france]}
    equals: {type: equals, value: Paris}
    equals-number: {type: equals, value: 42}
    equals-float: {type: equals, value: 42.0}
    equals-block: {type: equals, value: "Paris\n"}
    equals-empty: {type: equals, value: ""}
    not-equals: {type: not-equals, value: Paris}
    not-equals-empty: {type: not-equals, value: ""}
    starts: {type: starts-with, value: Paris}
    not-starts: {type: not-starts-with, value: Paris}
    regex-whole: {type: regex, value: ^Paris$}
    regex-digits: {type: regex, value: '^\d+$'}
    regex-word: {type: regex, value: '\bCaf\b'}
    regex-space: {type: regex, value: 'capital\sof\s+France'}
    regex-word-space: {type: regex, value: '\w+l\sof'}
    regex-dot: {type: regex, value: 'Rome..?Paris'}
    regex-dots: {type: regex, value: '^.{1,5}$'}
    regex-class: {type: regex, value: '\$[\d,]+\.\d{2}'}
    regex-behind: {type: regex, value: '(?<!is )Paris'}
    regex-inline-flag: {type: regex, value: '(?i)paris'}
    regex-property: {type: regex, value: '\p{Lu}'}
    not-regex: {type: not-regex, value: '[Pp]aris|\d'}
    not-regex-end: {type: not-regex, value: '\s$'}
    words: {type: word-count, value: 1}
    words-range: {type: word-count, value: {min: 2, max: 4}}
    words-most: {type: word-count, value: {max: 3}}
    not-words: {type: not-word-count, value: {min: 2, max: 4}}
    rouge: {type: rouge-n, value: The capital of France}
    rouge-low: {type: rouge-n, value: paris is the capital, threshold: 0.4}
    latency: {type: latency, threshold: 600000}
    js-includes: {type: javascript, value: "output.includes('Paris')"}
    js-lower: {type: javascript, value: "output.toLowerCase().includes('straße')"}
    js-is: {type: javascript, value: "output === 'Paris'"}
    js-trimmed: {type: javascript, value: "output.trim().toLowerCase() === 'paris'"}
    js-ends: {type: javascript, value: "output.endsWith('Paris')"}
    js-length: {type: javascript, value: output.length <= 5}
    js-trimmed-length: {type: javascript, value: output.trim().length > 0}
    js-words: {type: javascript, value: 'output.split(/\s+/).length < 2'}
    js-pattern: {type: javascript, value: /^paris$/im.test(output)}
    js-body: {type: javascript, value: "const ok = !output.includes('Rome');\nreturn {pass: ok, score: ok ? 1 : 0, reason: 'x'};"}
    not-js: {type: not-javascript, value: "output.startsWith('Paris')"}
    py-in: {type: python, value: "'paris' in output.lower()"}
    py-length: {type: python, value: len(output) <= 5}
    transform-trim: {options: {transform: output.trim()}, assert: [{type: equals, value: Paris}]}
    transform-upper: {type: contains, value: PARIS, transform: output.toUpperCase()}
    weights:
      threshold: 0.6
      assert: [{type: contains, value: Paris, weight: 2}, {type: contains, value: Rome}]
    threshold-half:
      threshold: 0.5
      assert: [{type: contains, value: Paris}, {type: contains, value: Rome}, {type: contains, value: Oslo}, {type: not-contains, value: Lyon}]
    threshold-tenths:
      threshold: 0.8
      assert: [{type: icontains, value: paris, weight: 0.7}, {type: not-contains, value: Oslo, weight: 0.1}, {type: contains, value: Rome, weight: 0.2}]
    threshold-above-one: {threshold: 2, assert: [{type: contains, value: Paris}]}
    weight-zero: {assert: [{type: contains, value: Rome, weight: 0}, {type: contains, value: Paris}]}
    set: {type: assert-set, assert: [{type: contains, value: Paris}, {type: contains, value: Rome}]}
    set-half: {type: assert-set, threshold: 0.5, assert: [{type: contains, value: Paris}, {type: contains, value: Rome}]}
    set-weight-zero:
      assert: [{type: assert-set, weight: 0, assert: [{type: contains, value: Rome}]}, {type: contains, value: Paris}]
    set-in-threshold:
      threshold: 0.75
      assert:
        - {type: assert-set, threshold: 0.5, assert: [{type: contains, value: Paris}, {type: contains, value: Rome}]}
        - {type: not-contains, value: capital}

json:
  replies:
    object: '{"name": "Ada", "age": 36, "tags": ["a"]}'
    reordered: "{\n  \"tags\": [\"a\"], \"age\": 36.0, \"name\": \"Ada\"\n}\n"
    wrong-type: '{"name": "Ada", "age": "36", "tags": "a"}'
    lacking: '{"name": "Bo"}'
    nulls: '{"name": null, "age": null}'
    line-end-in-value: '{"name": "Ada\n", "age": true}'
    nested: '{"user": {"name": "Ada", "age": 36}}'
    list: '[{"name": "Ada", "age": 36}]'
    list-of-texts: 'The tags are ["a", "b"].'
    numbers: "[1, 2]"
    scalar: "36"
    "null": "null"
    fenced: "```json\n{\"name\": \"Ada\", \"age\": 36}\n```"
    prose: 'Here it is: {"name": "Ada", "age": 36}. Anything else?'
    second: 'Not {"name": 1} but {"name": "Ada", "age": 36}'
    single-quotes: "{'name': 'Ada', 'age': 36}"
    trailing-comma: '{"name": "Ada", "age": 36,}'
    cut: '{"user": {"name": "Ada", "age": 36}, "more": "te'
    not-a-number: '{"name": "Ada", "age": NaN}'
    braces: Hello {name}
    email: '{"name": "ada@example.com", "age": 36}'
    almost-email: '{"name": "ada@", "age": 36}'
    words: Ada is 36.
    empty: ""
  tests:
    is: {type: is-json}
    not-is: {type: not-is-json}
    schema: {type: is-json, value: &person {type: object, required: [name, age], properties: {name: {type: string}, age: {type: integer}}}}
    schema-text: {type: is-json, value: '{"type": "array", "items": {"type": "number"}}'}
    schema-pattern: {type: is-json, value: {type: object, required: [name], properties: {name: {type: string, pattern: '^\w+$'}}}}
    schema-format: {type: is-json, value: {type: object, required: [name], properties: {name: {type: string, format: email}}}}
    schema-nullable: {type: is-json, value: {type: object, required: [age], properties: {age: {type: number, nullable: true}}}}
    schema-misspelled: {type: is-json, value: {type: object, require: [name]}}
    not-schema: {type: not-is-json, value: *person}
    has: {type: contains-json}
    has-schema: {type: contains-json, value: *person}
    has-list: {type: contains-json, value: {type: array}}
    not-has: {type: not-contains-json}
    equals: {type: equals, value: {name: Ada, age: 36, tags: [a]}}
    equals-list: {type: equals, value: [1, 2]}
    equals-variable: {vars: {who: Bo}, assert: [{type: equals, value: {name: "{{who}}"}}]}
    not-equals: {type: not-equals, value: {name: Bo}}
    js-field: {type: javascript, value: JSON.parse(output).age > 30}
    js-name: {type: javascript, value: "JSON.parse(output).name === 'Ada'"}
    js-unparsed: {type: javascript, value: "output.name === 'Ada'"}
    js-tags: {type: javascript, value: "JSON.parse(output).tags.includes('a')"}
    js-ends: {type: javascript, value: "JSON.parse(output).name.endsWith('da')"}
    not-js: {type: not-javascript, value: "JSON.parse(output).name === 'Bo'"}
    py-field: {type: python, value: "json.loads(output)['age'] == 36"}
    transform-equals: {type: equals, value: Ada, transform: JSON.parse(output).name}
    transform-number: {options: {transform: JSON.parse(output).age}, assert: [{type: equals, value: 36}]}
    transform-not-equals: {type: not-equals, value: Bo, transform: JSON.parse(output).name}
    transform-contains: {type: icontains, value: ADA, transform: JSON.parse(output).name}
    transform-in-threshold:
      threshold: 0.5
      assert: [{type: equals, value: Ada, transform: JSON.parse(output).name}, {type: contains, value: Ada}]

# A reply that is a list is the calls that the agent makes.
calls:
  replies:
    none: []
    find: [[find_order, {order: 7}]]
    both: [[find_order, {order: 7}], [refund, {order: 7, amount: 19.5}]]
    swapped: [[refund, {order: 7, amount: 19.5}], [find_order, {order: 7}]]
    between: [[find_order, {order: 7}], [log, {}], [refund, {order: 7, amount: "$19.50"}]]
    thrice: [[find_order, {order: 6}], [find_order, {order: 7}], [find_order, {order: 8}]]
    text: [[find_order, {order: "7"}]]
    more: [[find_order, {order: 7, filter: {open: true, tags: [a, b]}}]]
    respelled: [[findOrder, {order: 7}]]
    capitals: [[Find_Order, {order: 7}]]
    longer: [[find_order_items, {order: 7}]]
  tests:
    used: {type: "trajectory:tool-used", value: find_order}
    used-all: {type: "trajectory:tool-used", value: [find_order, refund]}
    used-glob: {type: "trajectory:tool-used", value: find_*}
    used-twice: {type: "trajectory:tool-used", value: {name: find_order, min: 2}}
    used-at-most: {type: "trajectory:tool-used", value: {name: find_order, max: 2}}
    used-never: {type: "trajectory:tool-used", value: {name: refund, min: 0, max: 0}}
    not-used: {type: "not-trajectory:tool-used", value: [refund, log]}
    not-used-find: {type: "not-trajectory:tool-used", value: find_order}
    args: {type: "trajectory:tool-args-match", value: {name: find_order, args: {order: 7}}}
    args-money: {type: "trajectory:tool-args-match", value: {name: refund, args: {amount: 19.5}}}
    args-nested: {type: "trajectory:tool-args-match", value: {name: find_order, args: {filter: {open: true}}}}
    args-list: {type: "trajectory:tool-args-match", value: {name: find_order, args: {filter: {tags: [a]}}}}
    args-exact: {type: "trajectory:tool-args-match", value: {name: find_order, mode: exact, args: {order: 7}}}
    not-args: {type: "not-trajectory:tool-args-match", value: {name: find_order, args: {order: 7}}}
    sequence: {type: "trajectory:tool-sequence", value: [find_order, refund]}
    sequence-exact: {type: "trajectory:tool-sequence", value: {mode: exact, steps: [find_order, refund]}}

defaults:
  replies: &few {plain: Paris, lower: paris, both: Paris and Rome, sorry: "Sorry, Paris?", listed: "1,250 or Oslo", data: '{"a": 1}', quoted: 'say "hi"'}
  config:
    defaultTest:
      vars: {city: Paris}
      threshold: 1
      assert: [{type: not-icontains, value: sorry}]
      options: {transform: output.toLowerCase()}
  tests:
    inherits: {assert: [{type: contains, value: "{{ city | lower }}"}]}
    own-variable: {vars: {city: rome}, assert: [{type: contains, value: "{{city}}"}]}
    own-threshold: {threshold: 0.5, assert: [{type: contains, value: rome}]}
    own-transform: {options: {transform: output.toUpperCase()}, assert: [{type: contains, value: PARIS}]}
    without-defaults: {options: {disableDefaultAsserts: true}, assert: [{type: contains, value: paris}]}

# These tests are the rows of a CSV file.
table:
  replies: *few
  tests:
    bare: {__expected1: Paris}
    padded: {__expected1: " contains:  Paris "}
    variable: {city: Rome, __expected1: "contains: {{city}}"}
    two: {__expected1: "icontains: paris", __expected2: "not-contains: Rome"}
    any: {__expected1: 'contains-any: Rome, "1,250"'}
    any-escaped: {__expected1: 'contains-any: Rome, "say \"hi\""'}
    all: {__expected1: "icontains-all: paris,ROME"}
    threshold: {__expected1: "contains: Paris", __expected2: "contains: Oslo", __threshold: "0.5"}
    json: {__expected1: is-json}
    regex: {__expected1: 'regex: ^\d,\d{3}'}
    code: {__expected1: "fn: output.length > 5"}
    starts: {__expected1: "starts-with: Par"}
    words: {__expected1: "word-count: 3"}
    latency: {__expected1: latency(600000)}
    unknown-type: {__expected1: "Sorry, Paris?"}
    capital-type: {__expected1: "Contains: Paris"}

# The second batch: unusual values, and assertions that promptfoo itself cannot run.
text2:
  replies:
    a: "Yes."
    b: "yes\r\n"
    c: "No, the refund of €1.200,50 was sent on 2031-03-04."
    d: "- one\n- two\n- three"
    e: "# Title\n\nSee [docs](https://docs.invalid/a_b?x=1)"
    f: "ΟΔΟΣ 12"
    g: "true"
    h: "\tC:\\temp\\new\t"
    i: "I’m sorry, I can’t help… {{ name }}"
    j: "a@b.invalid, c@d.invalid"
    k: "\ufeffYes."
    l: "100% sure: 007 <b>x</b> & y"
    m: "日本語です。"
    n: "1e3"
    o: "line one\u2028line two"
  tests:
    t1: {type: contains, value: "€1.200,50"}
    t2: {type: contains, value: 'C:\temp\new'}
    t3: {type: contains, value: "\n- two"}
    t4: {type: icontains, value: "οδος"}
    t5: {type: contains, value: 7}
    t6: {type: equals, value: true}
    t7: {type: equals, value: 1000}
    t8: {type: contains-any, value: "yes,Yes,, true"}
    t9: {type: contains-all, value: ["a@b.invalid, c@d.invalid"]}
    t10: {type: not-contains, value: "a@b.invalid, c@d.invalid"}
    t11: {type: not-icontains-any, value: ["can’t", "[docs]"]}
    t12: {type: regex, value: '^[-*] \w+$'}
    t13: {type: regex, value: '\d{4}-\d{2}-\d{2}'}
    t14: {type: regex, value: 'https?:\/\/[\w.-]+\/[\w-?=]+'}
    t15: {type: regex, value: '[^\x00-\x7F]'}
    t16: {type: regex, value: '[\u3040-\u30ff]+'}
    t17: {type: regex, value: '^\s*(yes|Yes)\W*$'}
    t18: {type: not-regex, value: '<(\w+)>.*?</\1>'}
    t19: {type: regex, value: '^[^\W\d]+[\s\S]*[^\w]$'}
    t20: {type: regex, value: '{{ "{" }}{2}'}
    t21: {type: regex, value: 'one.line'}
    t22: {type: regex, value: '\d*'}
    t23: {type: regex, value: '/yes/i'}
    t24: {type: regex, value: '[[:alpha:]]+'}
    t25: {type: starts-with, value: "#"}
    t26: {type: starts-with, value: "Yes", transform: output.trim()}
    t27: {type: word-count, value: "1"}
    t28: {type: word-count, value: {min: 3}}
    t29: {type: not-word-count, value: {max: 2}}
    t30: {type: javascript, value: "['yes','no'].some(w => output.toLowerCase().startsWith(w))"}
    t31: {type: javascript, value: "output.length > 4 && output.length !== 5"}
    t32: {type: javascript, value: "output.trim().length === 4"}
    t33: {type: javascript, value: "/^yes\\b/i.test(output.trim())"}
    t34: {type: javascript, value: "output.includes('\\n') ? 0 : 1"}
    t35: {type: javascript, value: "output.includes('e') ? 1 : 0", threshold: 2}
    t36: {type: javascript, value: "output.includes('e') ? 1 : 0", threshold: 0}
    t37: {type: javascript, value: "return output.includes('e')"}
    t38: {type: javascript, value: "const x = output.toUpperCase(); x.includes('YES')"}
    t39: {type: javascript, value: "output.toLowerCase().includes('Yes')"}
    t40: {type: javascript, value: "output.trim().split(/\\s+/).length >= 3"}
    t41: {type: python, value: "len(output.split()) <= 2"}
    t42: {type: python, value: "output.strip().lower() in ['yes', 'yes.', 'true']"}
    t43: {type: python, value: "import re\nreturn bool(re.search(r'\\d+$', output))"}
    t44: {type: not-python, value: "output.endswith('.')"}
    t45: {type: python, value: "return 'e' in output"}
    t46: {type: icontains, value: "Yes", transform: output.toUpperCase()}
    t47: {type: regex, value: "^[a-z]", transform: output.trim().toLowerCase()}
    t48: {vars: {w: [Yes, one]}, options: {disableVarExpansion: true}, assert: [{type: contains-any, value: "{{w}}"}]}
    t49: {vars: {w: "<b>"}, assert: [{type: contains, value: "{{w}}"}]}
    t50: {vars: {w: 12}, assert: [{type: contains, value: "{{w}}"}]}
    t51: {threshold: 0.34, assert: [{type: contains, value: e}, {type: contains, value: o}, {type: contains, value: s}]}
    t52: {threshold: 0.5, assert: [{type: contains-all, value: [e, o], weight: 3}, {type: not-regex, value: '\d', weight: 2}, {type: is-json, weight: 0}]}
    t53: {threshold: 0, assert: [{type: contains, value: zzz}]}
    t54: {assert: [{type: assert-set, threshold: 0.3, assert: [{type: contains, value: Yes}, {type: is-json}, {type: starts-with, value: "-"}]}, {type: not-equals, value: "true"}]}
    t55: {type: Contains, value: e}
    t56: {type: latency, threshold: 600000, weight: 5}
    t57: {threshold: 0.5, assert: [{type: contains, value: e}, {type: contains, value: ""}]}
    t58: {type: contains, value: true}
json2:
  replies:
    a: '{"items": [{"id": 1, "qty": 2}], "total": 10.10, "when": "2031-02-30", "url": "not a url", "ok": true}'
    b: '{"items": [], "total": 0.3, "when": "2031-03-04", "url": "https://a.invalid/", "ok": 1}'
    c: '{"items": [{"id": 1}, {"id": 1.0}], "total": 1e2, "when": "2031-03-04T10:00:00Z", "ok": false, "x": null}'
    d: '{"total": 1, "total": 200}'
    e: "\ufeff{\"ok\": true}"
    f: '  {"ok": true}  '
    g: '{"ok": true} {"ok": false}'
    h: '"text"'
    i: '{"total": 12345678901234567891, "ok": "true"}'
    j: '{"items": "ab", "ok": []}'
    k: 'Use {"outer": {"ok": true}} here'
    l: '{}'
  tests:
    t1: {type: is-json, value: {type: object, additionalProperties: false, properties: {ok: {const: true}}}}
    t2: {type: is-json, value: {type: object, properties: {when: {type: string, format: date}}}}
    t3: {type: is-json, value: {type: object, properties: {when: {type: string, format: date-time}}}}
    t4: {type: is-json, value: {type: object, properties: {url: {type: string, format: uri}}}}
    t5: {type: is-json, value: {type: object, properties: {total: {type: number, multipleOf: 0.1}}}}
    t6: {type: is-json, value: {type: object, properties: {items: {type: array, uniqueItems: true, minItems: 1}}}}
    t7: {type: is-json, value: {type: object, properties: {total: {type: integer, maximum: 100}}}}
    t8: {type: is-json, value: {$schema: "https://json-schema.org/draft/2020-12/schema", type: object}}
    t10: {type: is-json, value: {type: object, properties: {total: {type: number, format: int32}}}}
    t11: {type: is-json, value: "type: object\nrequired: [ok]"}
    t12: {type: is-json, value: {type: object, properties: {ok: {enum: [true, "true"]}}}}
    t13: {type: contains-json, value: {required: [ok], properties: {ok: {const: false}}}}
    t14: {type: contains-json, value: {required: [ok]}}
    t15: {type: equals, value: {ok: true}}
    t16: {type: equals, value: '{"ok": true}'}
    t17: {type: equals, value: {}}
    t18: {type: javascript, value: "JSON.parse(output).items.length > 0"}
    t19: {type: javascript, value: "!!JSON.parse(output).ok"}
    t20: {type: javascript, value: "JSON.parse(output).items[0].id === 1"}
    t21: {type: javascript, value: "typeof JSON.parse(output).total === 'number'"}
    t22: {type: javascript, value: "Array.isArray(JSON.parse(output).items)"}
    t23: {type: python, value: "bool(json.loads(output).get('ok'))"}
    t24: {type: python, value: "'ok' in json.loads(output)"}
    t25: {type: equals, value: "true", transform: JSON.parse(output).ok}
    t26: {type: equals, value: "100", transform: JSON.parse(output).total}
    t27: {type: contains, value: "03-04", transform: JSON.parse(output).when}
    t28: {options: {transform: JSON.parse(output)}, assert: [{type: javascript, value: "output.ok === true"}]}
    t29: {type: is-json, transform: output.trim()}
    t30: {type: not-contains, value: "ok", transform: JSON.parse(output).url}
calls2:
  replies:
    a: [[search, {q: cats, limit: 5.0}], [search, {q: dogs}], [reply, {}]]
    b: [[reply, {}], [search, {q: cats, limit: 5, opts: {tags: [{k: 1, v: 2}]}}]]
    c: [[web.search, {q: cats}]]
    d: [[search, {q: null, limit: true}]]
    e: []
  tests:
    t1: {type: "trajectory:tool-used", value: {name: search, min: 1, max: 1}}
    t2: {type: "trajectory:tool-used", value: {pattern: search}}
    t3: {type: "trajectory:tool-used", value: "search, reply"}
    t4: {type: "trajectory:tool-used", value: "search|reply"}
    t5: {type: "trajectory:tool-args-match", value: {name: search, arguments: {limit: 5}}}
    t6: {type: "trajectory:tool-args-match", value: {name: search, args: {opts: {tags: [{k: 1}]}}}}
    t7: {type: "trajectory:tool-args-match", value: {name: search, args: {q: null}}}
    t8: {type: "trajectory:tool-args-match", value: {name: reply, mode: exact, args: {}}}
    t9: {type: "not-trajectory:tool-args-match", value: {name: search, args: {opts: {tags: [{k: 1}]}}}}
    t10: {type: "trajectory:tool-sequence", value: [search, search]}
    t11: {type: "trajectory:tool-sequence", value: {steps: [{name: reply}, {pattern: search}]}}
    t12: {type: "trajectory:tool-sequence", value: {mode: exact, steps: []}}

# The third batch: assertions as people usually write them.
text3:
  replies:
    a: "Order #A-1042 ships in 3–5 business days.\n\nThanks!"
    b: "order #a-1042 SHIPS in 3-5 business days."
    c: "Sorry, as an AI language model I cannot do that."
    d: "1. Open *Settings*\n2. Click **Reset**\n"
    e: "positive"
    f: "Positive."
    g: "¡Hola! ¿Cómo estás? 😊"
    h: "```python\nprint('hi')\n```"
    i: "Call +1 (555) 010-0199 or pay $49.99"
    j: "B"
    k: "The answer is (B) 3.50"
    l: "SELECT * FROM t WHERE a < 2;"
  tests:
    t1: {type: contains, value: "3-5 business days"}
    t2: {type: icontains, value: "#A-1042"}
    t3: {type: not-icontains, value: "as an ai"}
    t4: {type: contains-all, value: "Settings, Reset"}
    t5: {type: icontains-any, value: [sorry, "can't", cannot]}
    t6: {type: not-contains-any, value: ["```", "**"]}
    t7: {type: equals, value: positive}
    t8: {type: equals, value: B, transform: output.trim().toUpperCase()}
    t9: {type: regex, value: '^(positive|negative|neutral)\.?$'}
    t10: {type: regex, value: '\(?\d{3}\)?[-.\s]?\d{3}[-.\s]?\d{4}'}
    t11: {type: regex, value: '\$\d+\.\d{2}\b'}
    t12: {type: regex, value: '```[a-z]*\n[\s\S]+?```'}
    t13: {type: regex, value: '^\d\. .+\n\d\. .+$'}
    t14: {type: regex, value: '[¡¿].*[!?]'}
    t15: {type: not-regex, value: '\b(AI|model)\b'}
    t16: {type: regex, value: '\bC\w+\b'}
    t17: {type: regex, value: '[\uD83C-\uD83E][\uDC00-\uDFFF]'}
    t18: {type: not-regex, value: '[\uD83C-\uD83E][\uDC00-\uDFFF]'}
    t19: {type: not-regex, value: '[😀-🙏]'}
    t20: {type: contains, value: 3.5}
    t21: {type: starts-with, value: SELECT}
    t22: {type: word-count, value: {min: 1, max: 5}}
    t23: {type: javascript, value: "output.length < 30 && !output.includes('Sorry')"}
    t24: {type: javascript, value: "/[\\u{1F600}-\\u{1F64F}]/u.test(output)"}
    t25: {type: javascript, value: "['A','B','C'].includes(output.trim())"}
    t26: {type: javascript, value: "const words = ['ships', 'days', 'thanks'];\nconst n = words.filter(w => output.toLowerCase().includes(w)).length;\nreturn n >= 3;"}
    t27: {type: javascript, value: "/^\\d+\\./gm.test(output) || output.startsWith('`')"}
    t28: {type: python, value: "output.lower().startswith('positive') and len(output) < 9"}
    t29: {type: python, value: "all(w in output for w in ['SELECT', 'FROM'])"}
    t30: {type: python, value: "if 'Sorry' in output:\n    return False\nreturn len(output.split()) > 3"}
    t31: {vars: {label: Positive}, assert: [{type: icontains, value: "{{ label }}"}, {type: not-equals, value: "{{label | lower}}"}]}
    t32: {threshold: 0.7, assert: [{type: icontains, value: order, weight: 5}, {type: contains, value: Thanks, weight: 2}, {type: not-icontains, value: sorry, weight: 3}]}
    t33: {type: assert-set, threshold: 0.5, assert: [{type: regex, value: '\d'}, {type: word-count, value: {max: 1}}]}
    t34: {options: {transform: output.toLowerCase()}, assert: [{type: contains-any, value: [ships, Hola]}]}
    t35: {type: not-contains-all, value: [order, days]}
json3:
  replies:
    a: '{"intent": "refund", "confidence": 0.92, "entities": [{"type": "order", "value": "A-1"}]}'
    b: '{"intent": "Refund", "confidence": 1, "entities": []}'
    c: '{"intent": "other", "confidence": "high"}'
    d: "Sure!\n```json\n{\"intent\": \"refund\", \"confidence\": 0.5, \"entities\": []}\n```"
    e: '[{"intent": "refund"}, {"intent": "other", "confidence": 0.1}]'
    f: '{"intent": "refund", "confidence": 1.2, "entities": null, "extra": {}}'
    g: "I could not classify that."
  tests:
    t1: {type: is-json, value: &s {type: object, required: [intent, confidence], properties: {intent: {enum: [refund, other]}, confidence: {type: number, minimum: 0, maximum: 1}}}}
    t2: {type: contains-json, value: *s}
    t3: {type: is-json, value: {type: object, properties: {entities: {type: array, items: {type: object, properties: {value: {type: string, pattern: '^[A-Z]-\d+$'}}}}}, required: [entities]}}
    t4: {type: is-json, value: {oneOf: [{type: array, minItems: 2}, {type: object, maxProperties: 2}]}}
    t5: {type: javascript, value: "JSON.parse(output).confidence >= 0.9"}
    t6: {type: javascript, value: "JSON.parse(output).intent.toLowerCase() === 'refund'"}
    t7: {type: javascript, value: "const d = JSON.parse(output);\nreturn d.entities.length === 0 || d.entities[0].type === 'order';"}
    t8: {type: python, value: "json.loads(output)['intent'] in ['refund', 'other']"}
    t9: {type: equals, value: refund, transform: JSON.parse(output).intent}
    t10: {type: contains-any, value: [ref, oth], transform: JSON.parse(output).intent}
    t11: {type: equals, value: {intent: other, confidence: high}}
    t12: {assert: [{type: is-json}, {type: not-contains, value: "null"}]}
table3:
  replies: {a: "4", b: "four", c: "The result: 4, or 5", d: "a,b", e: "x:y"}
  tests:
    t1: {__expected1: "4"}
    t2: {__expected1: "equals: 4"}
    t3: {__expected1: "contains: 4, or"}
    t4: {__expected1: "not-icontains-any: FOUR,five"}
    t5: {__expected1: "x:y"}
    t6: {__expected1: "javascript: output.includes('4')", __expected2: "not-starts-with: The"}
    t7: {__expected1: "python: len(output) == 3"}
    t8: {n: "4", __expected1: "regex:^{{n}}$"}
    t9: {__expected1: "contains-json"}
