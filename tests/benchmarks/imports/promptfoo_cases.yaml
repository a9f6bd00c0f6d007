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
