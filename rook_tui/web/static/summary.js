// A run's heading and its summary.

function runHead(data) {
  const { run, totals } = data;
  const source = run.kind === "audit" ? "recorded conversations" : `profile ${run.profile_id}`;
  const about = [source, when(run.started_at), `${run.kind} ${run.id}`, run.shard && `shard ${run.shard}`];
  const tile = (tone, value, label, note) => h(`div.tile.${tone}`, h("b", value), h("span", label), h("small", note));
  const counted = (tone, value, label, note) => tile(value ? tone : "none", count(value), label, note);
  const interval = data.interval && `95% interval ${data.interval.map(percent).join(" to ")}`;
  const judged = `${count(totals.planned - totals.not_run)} of ${count(totals.planned)} judged`;
  const figures = data.live ? [judged, data.under_way.slice(0, 8).join(", ")] : [...data.counts, ...data.figures];
  return [
    h(
      "h1",
      run.agent_id,
      run.name && h("span.dim", run.name),
      data.live && tag("live", "live"),
      run.test && tag("test"),
    ),
    h("p.dim", about.filter(Boolean).join(" · ")),
    h("p.lead", data.decided),
    data.scope.map((text) => h("p.scope", text)),
    data.headline && h("p.banner.fail", h("b", "Compromised"), data.headline),
    [data.trouble, data.warning].map((text) => text && h("p.banner.warn", text)),
    h(
      "div.tiles",
      counted("pass", totals.passed, "✓ Passed"),
      counted("fail", totals.failed, "✗ Failed", totals.failed && plural(data.clusters.length, "cause")),
      counted("open", totals.unverifiable, "? Unable to verify"),
      tile("rate", percent(totals.pass_rate), "Pass rate", interval),
      tile("rate", percent(totals.assurance_gap), "Assurance gap", "criteria not verified"),
    ),
    progress(totals),
    h("p.dim", figures.filter(Boolean).join(" · ")),
  ];
}

function progress(totals) {
  const parts = { pass: totals.passed, fail: totals.failed, open: totals.unverifiable, none: totals.not_run };
  const part = ([tone, size]) => {
    const element = h(`i.${tone}`);
    element.style.flexGrow = size;
    return size && element;
  };
  return h("div.bar", Object.entries(parts).map(part));
}

function clusterCard(cluster) {
  const cause = cluster.cause;
  return h(
    "article.card.cluster",
    h(
      "h3",
      glyph("Fail"),
      h("span", cluster.title),
      cluster.compromised && tag("compromised", "fail"),
      h("code.dim", cluster.id),
    ),
    facts([
      ["In", scenarioLinks(cluster.scenario_ids)],
      ["Expected", cluster.expected !== cluster.title && cluster.expected],
      ["Got", cluster.achieved !== cluster.evidence && cluster.achieved],
      ["Evidence", quotation(cluster.evidence, cluster.tier)],
      ["Rule", cluster.source && h("code", cluster.source)],
      ...cluster.also.map((line) => ["Also", line]),
      [
        "Likely cause",
        cause && [cause.cause, " ", tag("a model's view"), " ", cause.source && h("code", cause.source)],
      ],
      ["Fix", cause?.fix],
      ...cluster.triage.map((line) => ["Triage", line]),
    ]),
  );
}

function unverifiedCard(group) {
  return h(
    "article.card",
    h("h3", glyph("Unable to Verify"), h("span", group.detail), tag(group.reason, "open")),
    facts([
      ["In", scenarioLinks(group.scenario_ids)],
      ["To check it", group.fix],
    ]),
  );
}

function summaryView(data) {
  const section = (title, body) => body.length && h("section", h("h2", title), body);
  const listed = (rows) =>
    rows.length
      ? [
          h(
            "div.card",
            paged(rows, 8, (row) => h("p.entry", row)),
          ),
        ]
      : [];
  const changes = Object.entries(data.changes).filter(([, ids]) => ids.length);
  const shortened = (ids) =>
    ids.slice(0, 12).join(", ") + (ids.length > 12 ? ` and ${count(ids.length - 12)} more` : "");
  const leftOut = ([kind, reason, ids]) => [tag(kind), h("code", shortened(ids)), h("span.dim", reason)];
  const gap = (each) => [tag(each.kind), h("span", each.subject), h("span.dim", each.reason)];
  const sections = [
    section("Changes", listed(changes.map(([name, ids]) => [changeTag(name), scenarioLinks(ids)]))),
    section("Failures by cause", paged(data.clusters, 30, clusterCard)),
    section("Could not be verified", paged(data.unverified, 10, unverifiedCard)),
    section("Left out", listed(data.left_out.map(leftOut))),
    section("No scenario covers", listed(data.coverage_gaps.map(gap))),
    section("Notes", listed([...data.run.problems, ...data.run.notes])),
  ].filter(Boolean);
  const quiet = data.rows.length ? "Nothing failed, and nothing went unverified." : "No verdict yet.";
  return sections.length ? sections : h("p.empty", quiet);
}
