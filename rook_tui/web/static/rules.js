// Each rule, with how often it was tested and broken.

const RULE_COLUMNS = { tested: "Tested", broken: "Broken", stopped: "Tried, but stopped", unverified: "Unable to verify" };

function ruleWords(rule) {
  const status = rule.status === "proposed" && tag("proposed", "open");
  return [h("p", rule.text), h("small.tags", h("code", rule.id), rule.source && h("code", rule.source), status)];
}

function rulesView(data) {
  const cell = (rule, [state, label]) => {
    const href = link({ ...UNFILTERED, tab: "scenarios", scenario: "", rule: `${state}:${rule.id}` });
    const tone = state === "tested" ? "info" : state === "broken" && rule.status === "enforced" ? "fail" : "open";
    return h("td", { "data-label": label }, rule[state] ? h(`a.${tone}`, { href }, count(rule[state])) : h("span.dim", "0"));
  };
  const row = (rule) =>
    h("tr", h("th", { scope: "row" }, ruleWords(rule)), Object.entries(RULE_COLUMNS).map((column) => cell(rule, column)));
  const failures = (rule) => (rule.status === "enforced" ? rule.broken : 0);
  const tested = data.rules
    .filter((rule) => rule.tested)
    .sort((one, other) => failures(other) - failures(one) || other.broken - one.broken || other.tested - one.tested);
  const untested = data.rules.filter((rule) => data.untested_rules.includes(rule.id));
  const heading = h("thead", h("tr", ["Rule", ...Object.values(RULE_COLUMNS)].map((label) => h("th", { scope: "col" }, label))));
  if (!tested.length && !untested.length) return h("p.empty", `This ${data.run.kind} put no rule to the test.`);
  return [
    section(
      "Tested",
      `each number counts ${data.noun}s; a proposed rule fails nothing`,
      tested.length && h("div.card", h("table.rules", heading, h("tbody", tested.map(row)))),
    ),
    section(
      "Never tested",
      `no ${data.noun} in this ${data.run.kind} put these to the test`,
      untested.length && h("div.card.untested", untested.map((rule) => h("div", ruleWords(rule)))),
    ),
  ];
}
