// Trends over an agent's runs, and sparklines.

const TRENDS = [
  { key: "decided_share", title: "Scenarios decided", tone: "info", show: percent, top: 1 },
  { key: "pass_rate", title: "Pass rate", tone: "pass", show: percent, top: 1 },
  { key: "assurance_gap", title: "Checks not verified", tone: "open", show: percent, top: 1 },
  { key: "latency_ms", title: "Median latency", tone: "info", show: duration },
  { key: "tokens", title: "Tokens per scenario", tone: "info", show: (value) => count(Math.round(value)) },
];
const CHART = { width: 520, height: 200, left: 54, right: 14, top: 12, bottom: 26 };
const SPARKS = { "▁": "pass", "▄": "open", "█": "fail" };

function sparkline(spark = "") {
  return spark.length > 1 && h(
    "span.spark",
    { title: "Its last results, oldest first" },
    [...spark].map((bar) => h(`i.${SPARKS[bar]}`)),
  );
}

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * [1, 2, 4, 6, 8, 10].find((step) => step * unit >= value);
}

function chart(trend, runs, currentId) {
  const { width, height, left, right, top, bottom } = CHART;
  const known = runs.map((run, at) => ({ run, at, value: run[trend.key] })).filter((point) => point.value != null);
  const highest = trend.top ?? roundUp(Math.max(...known.map((point) => point.value)));
  const x = (at) => left + (width - left - right) * (runs.length > 1 ? at / (runs.length - 1) : 0.5);
  const y = (value) => height - bottom - ((height - top - bottom) * value) / highest;
  const line = known.map(({ at, value }) => `${x(at)},${y(value)}`).join(" ");
  const grid = [0, highest / 2, highest].map((value) => [
    svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, trend.show(value)),
  ]);
  const dots = known.map(({ run, at, value }) => {
    const label = svg("title", {}, `${trend.show(value)} · ${run.decided} · ${run.name ?? run.id} · ${when(run.started_at)}`);
    const dot = svg("circle", { cx: x(at), cy: y(value), r: run.id === currentId ? 5.5 : 3.5 }, label);
    return EMBEDDED ? dot : svg("a", { href: link({ run: run.id, tab: "", scenario: "" }) }, dot);
  });
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "group",
      "aria-label": `${trend.title} over ${plural(runs.length, "run")}`,
    },
    grid,
    svg("polygon", { points: `${x(known[0].at)},${y(0)} ${line} ${x(known.at(-1).at)},${y(0)}` }),
    svg("polyline", { points: line }),
    dots,
    svg("text", { x: left, y: height - 4 }, when(runs[0].started_at)),
    svg("text", { x: width - right, y: height - 4, "text-anchor": "end" }, when(runs.at(-1).started_at)),
  );
}

function trendsView({ trend: runs, run }) {
  if (!runs.length) return h("p.empty", "No finished run of this profile yet. Test runs are not counted.");
  const card = (trend) => {
    const values = runs.map((point) => point[trend.key]).filter((value) => value != null);
    const [before, last] = [values.at(-2), values.at(-1)].map((value) => value != null && trend.show(value));
    return h(
      `section.card.chart.${trend.tone}`,
      h("h3", trend.title, last && h("b", last), before && before !== last && h("small", `from ${before}`)),
      last ? chart(trend, runs, run.id) : h("p.empty", "No run has reported this."),
    );
  };
  const scope =
    `${runs.at(-1).decided}, over ${plural(runs.length, "run")} of profile ${run.profile_id}, up to this one.` +
    " Each point is the whole suite, by each scenario's latest decided result.";
  return [h("p.dim", scope), h("div.charts", TRENDS.map(card))];
}
