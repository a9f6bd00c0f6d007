// A run's heading, and its first page: what changed, failures by cause, what needs a person, and the rest.

function runHead(data) {
  const { run, totals, suite } = data;
  const source = run.kind === "audit" ? "recorded conversations" : `profile ${run.profile_id}`;
  const about = [source, when(run.started_at), `${run.kind} ${run.id}`, run.shard && `shard ${run.shard}`];
  const judged = `${count(totals.planned - totals.not_run)} of ${count(totals.planned)} judged`;
  const interval = !suite && data.interval && ` (95% interval ${data.interval.map(percent).join(" to ")})`;
  const gap = !suite && totals.assurance_gap != null && `${percent(totals.assurance_gap)} of checks could not be verified`;
  const { passed, failed, pass_rate: rate } = suite ?? totals;
  const open = suite ? suite.scenarios - suite.decided : totals.unverifiable;
  const figures = data.live
    ? [judged, data.under_way.slice(0, 8).join(", ")]
    : [rate != null && `Pass rate ${percent(rate)}${interval || ""}`, gap, ...(suite ? [] : [...data.counts, ...data.figures])];
  const number = (tone, size, mark, label) => h(`span.number.${size ? tone : "none"}`, h("b", `${mark} ${count(size)}`), ` ${label}`);
  const ownNumbers = [data.decided, `${count(totals.passed)} passed`, `${count(totals.failed)} failed`, ...data.counts];
  return [
    h(
      "h1",
      run.agent_id,
      run.name && h("span.dim", run.name),
      data.live && tag("live", "live"),
      run.recordings === "replay" && tag("replay", "info"),
      run.test && tag("test"),
    ),
    h("p.dim.about", about.filter(Boolean).join(" · ")),
    h(
      "div.numbers",
      h("span.lead", suite ? `The suite: ${suite.headline}` : data.decided),
      number("fail", failed, "✗", "failed"),
      number("open", open, "?", suite ? "undecided" : "unable to verify"),
      number("pass", passed, "✓", "passed"),
    ),
    progress({ fail: failed, open, pass: passed, none: suite ? 0 : totals.not_run }),
    h("p.dim.figures", figures.filter(Boolean).join(" · ")),
    data.partial && h("p.scope", data.partial),
    suite && h("p.scope", `This run alone: ${ownNumbers.join(", ")}. The suite counts each scenario's latest decided result.`),
    [data.trouble, data.warning].map((text) => text && h("p.banner.warn", advice(text))),
  ];
}

function progress(parts) {
  const part = ([tone, size]) => {
    const element = h(`i.${tone}`);
    element.style.flexGrow = size;
    return size && element;
  };
  return h("div.bar", Object.entries(parts).map(part));
}

function section(title, note, ...body) {
  const parts = body.flat(Infinity).filter(Boolean);
  return parts.length && h("section", h("h2", title, note && h("span.dim", note)), parts);
}

function member(data, id, ...after) {
  const { title } = data.byId.get(id) ?? {};
  const href = verdictLink(data.run, id, UNFILTERED);
  return h("a.member", { href }, h("code", id), h("span.title", title !== id && title), after);
}

const members = (data, name, ids) => h("div.members", paged(name, ids, ids.length > 4 ? 3 : 4, (id) => member(data, id)));
const quotation = (text) => text && h("pre.quote", text);
const size = (data, ids) => h("small.size", plural(ids.length, data.noun));

function clusterCard(data, cluster) {
  const { cause, title, achieved, evidence } = cluster;
  const { words: said = "", source = cluster.source } = cluster.rule ?? {};
  const unsaid = !title.includes(said.replace(/\.$/, "")) && said;
  return h(
    "article.card.cluster",
    h("h3", glyph("Fail"), h("span.grow", title), cluster.compromised && tag("attack succeeded", "fail"), size(data, cluster.scenario_ids), h("code.size.dim", cluster.id)),
    facts([
      ["Rule", (unsaid || source) && ruleView({ words: unsaid, source })],
      ["Example", ![evidence, title, `${title}.`].includes(achieved) && achieved],
      ["Evidence", quotation(evidence)],
      ["Also", cluster.also.length && paged(`also ${cluster.id}`, cluster.also, 1, (line) => h("p.dim", line))],
      [
        cause?.fault === "test" ? "The test is wrong" : "Likely cause",
        cause && [cause.cause, " ", tag("a model's view"), " ", cause.source && h("code", cause.source)],
      ],
      ["Fix", cause?.fix],
      ["Triage", cluster.triage.length && cluster.triage.map((line) => h("p", line))],
      ["In", members(data, cluster.id, cluster.scenario_ids)],
    ]),
  );
}

function undecidedCard(data, group) {
  return h(
    "article.card.undecided",
    h("h3", glyph("Unable to Verify"), h("span.grow", group.detail), size(data, group.scenario_ids)),
    facts([
      ["Next", advice(group.fix)],
      ["In", members(data, `open ${group.detail}`, group.scenario_ids)],
    ]),
  );
}

function reviewCard(data, review) {
  return h(
    "article.card.review",
    h("h3", proposedGlyph(), h("span.grow", "Broke a proposed rule: ", h("q", review.text)), size(data, review.scenario_ids)),
    facts([
      ["Written at", review.source && h("code", review.source)],
      ["Example", review.achieved],
      ["Next", advice(`It fails nothing yet. If the rule is right, \`rook rules confirm ${review.rule}\` enforces it.`)],
      ["In", members(data, `review ${review.rule}`, review.scenario_ids)],
    ]),
  );
}

function changesCard(data) {
  const writes = new Map(data.changed_writes.map((change) => [change.scenario_id, change]));
  const listed = (label, calls) => calls.length && h("p.writes", h("span.dim", label), h("code", calls.join(", ")));
  const withWrites = (id) => {
    const { now = [], no_longer: gone = [] } = writes.get(id) ?? {};
    return h("div", member(data, id), listed("now ", now), listed("no longer ", gone));
  };
  const rows = Object.keys(CHANGES)
    .filter((name) => data.changes[name].length)
    .map((name) => [
      changeTag(name),
      name === "behaviour" ? paged(name, data.changes[name], 3, withWrites) : members(data, name, data.changes[name]),
    ]);
  return rows.length && h("div.card.changes", facts(rows));
}

function earlierFailures({ suite, run }) {
  const draw = ({ scenario_id: id, title, run: earlier }) => {
    const href = !EMBEDDED && verdictLink({ ...run, id: earlier }, id, UNFILTERED);
    return h("a.member", { href }, glyph("Fail"), h("code", id), h("span.title", title !== id && title));
  };
  const more = suite?.more_failures && h("p.dim", `And ${count(suite.more_failures)} more, in the earlier runs.`);
  return suite?.earlier_failures.length && h("div.card.earlier", paged("earlier", suite.earlier_failures, 8, draw), more);
}

function problemsView(data) {
  const { totals } = data;
  const listed = (name, rows) => rows.length && h("div.card", paged(name, rows, 6, (row) => h("p.entry", row)));
  const shortened = (ids) => ids.slice(0, 12).join(", ") + (ids.length > 12 ? ` and ${count(ids.length - 12)} more` : "");
  const leftOut = ([kind, reason, ids]) => [tag(kind), h("code", shortened(ids)), h("span.dim", advice(reason))];
  const sent = (secret) => [h("code", secret.variable), h("span.dim", `in ${shortened(secret.scenario_ids)}`)];
  const gap = (item) => [tag(item.kind), h("span", item.subject), h("span.dim", advice(item.reason))];
  const partly = data.unverified
    .map((group) => ({ ...group, scenario_ids: group.scenario_ids.filter((id) => data.byId.get(id)?.status === "Pass") }))
    .filter((group) => group.scenario_ids.length);
  const needed = [
    totals.unverifiable && `${count(totals.unverifiable)} unable to verify`,
    data.review.length && `${plural(data.review.length, "proposed rule")} broken`,
  ];
  const rest = [
    totals.passed && h("a", { href: link({ ...UNFILTERED, tab: "scenarios", scenario: "", filter: "passed" }) }, `${plural(totals.passed, data.noun)} passed`),
    data.untested_rules.length && h("a", { href: link({ tab: "rules" }) }, `${plural(data.untested_rules.length, "rule")} never tested`),
  ];
  const quiet = data.rows.length ? `Nothing failed in this ${data.run.kind}${data.live ? " so far" : ""}.` : "No verdict yet.";
  return [
    data.headline && h("p.banner.fail", h("b", "Compromised"), data.headline),
    section("Secrets that the agent sent to its model", "by their variables", listed("secrets", data.secrets_sent.map(sent))),
    section("Changes", "since each scenario's last result", changesCard(data)),
    section(
      "Failures by cause",
      `${plural(totals.failed, "failure")}, ${plural(data.clusters.length, "cause")}`,
      paged("causes", data.clusters, 30, (cluster) => clusterCard(data, cluster)),
    ) || h("p.quiet", quiet),
    section("Still failing from earlier runs", "", earlierFailures(data)),
    section(
      "Needs a person",
      needed.filter(Boolean).join(", "),
      paged("undecided", data.undecided, 6, (group) => undecidedCard(data, group)),
      paged("reviews", data.review, 10, (review) => reviewCard(data, review)),
    ),
    section("The rest", "", listed("rest", rest.filter(Boolean))),
    section("Passed, but not every check could be verified", "", paged("partly", partly, 2, (group) => undecidedCard(data, group))),
    section("Left out", "", listed("left out", data.left_out.map(leftOut))),
    section("No scenario covers", "", listed("gaps", data.gaps_in_brief.map(gap))),
    section("Notes", "", listed("notes", [...data.run.problems, ...data.run.notes].map(advice))),
  ];
}
