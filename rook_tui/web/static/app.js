// Where the data comes from, and which view is on screen.

const byId = (id) => document.getElementById(id);
const EMBEDDED = JSON.parse(byId("data").textContent);
const TABS = { "": "Summary", scenarios: "Scenarios", trends: "Trends" };
const POLL_MS = 1000;

const scenarios = new Scenarios();
const drawn = {};
let current = { key: null, data: EMBEDDED?.run };

async function load(kind, asked = {}) {
  if (EMBEDDED) return EMBEDDED.scenarios[asked.scenario];
  const token = new URLSearchParams(location.search).get("token");
  const query = new URLSearchParams({ token, agent: route().agent ?? "", ...asked });
  const response = await fetch(`api/${kind}?${query}`).catch(() => null);
  if (!response || response.status === 403) throw new Error("Rook no longer answers here. Start `rook ui` again.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

// Draws a part of the page again only when what it shows has changed.
function draw(id, inputs, content) {
  if (drawn[id]?.every((input, at) => input === inputs[at])) return;
  drawn[id] = inputs;
  put(byId(id), content());
}

function runLink(run, shownId) {
  const numbers = {
    pass: `✓ ${count(run.passed)}`,
    fail: `✗ ${count(run.failed)}`,
    open: `? ${count(run.unverifiable)}`,
  };
  const sizes = { pass: run.passed, fail: run.failed, open: run.unverifiable };
  const state = run.live
    ? tag("live", "live")
    : !run.finished
      ? tag("unfinished", "open")
      : run.halted ? tag("halted", "open") : run.suite_size && tag("partial");
  return h(
    "a.run",
    { href: link({ run: run.id }), "aria-current": String(run.id === shownId), title: run.id },
    h("span.title", run.name ?? when(run.started_at)),
    h(
      "small",
      run.finished && Object.keys(numbers).map((tone) => sizes[tone] && h(`b.${tone}`, numbers[tone])),
      run.kind === "audit" ? "audit" : run.profile_id,
      state,
      run.test && tag("test"),
    ),
  );
}

function sideView(state, shownId) {
  const onchange = (event) => (location.hash = link({ agent: event.target.value, run: "", scenario: "" }));
  const option = (id) => h("option", { selected: id === state.agent }, id);
  return [
    h("p.brand", "♜ Rook"),
    state.agents.length > 1 && h("select", { onchange, "aria-label": "Agent" }, state.agents.map(option)),
    h("h2", "Runs", route().run && h("a", { href: link({ run: "" }) }, "Follow the latest")),
    h(
      "div.runs",
      state.runs.map((run) => runLink(run, shownId)),
    ),
  ];
}

// With no run named in the address, the page follows the latest.
async function fetchRun() {
  const state = await load("state");
  const id = route().run || state.runs[0]?.id;
  const summary = state.runs.find((run) => run.id === id);
  const scrolled = document.querySelector(".runs")?.scrollTop ?? 0;
  draw("side", [JSON.stringify(state), location.hash], () => sideView(state, id));
  document.querySelector(".runs").scrollTop = scrolled;
  const key = JSON.stringify([state.agent, id, summary, state.revision]);
  if (key === current.key && !summary?.live) return;
  const data = id && (await load("run", { run: id }));
  const unchanged = key === current.key && JSON.stringify(data) === JSON.stringify(current.data);
  if (!unchanged) current = { key, data };
}

function drawRun(data) {
  const { tab: asked = "", run, agent } = route();
  const tab = Object.hasOwn(TABS, asked) ? asked : "";
  const tabLink = ([name, label]) => h("a", { href: link({ tab: name }), "aria-current": String(name === tab) }, label);
  const empty = [h("h1", "No run yet"), h("p.empty", "Start one with `rook run`. It appears here as it goes.")];
  document.title = data
    ? `${data.totals.failed ? `✗ ${data.totals.failed} · ` : ""}${data.run.agent_id} · Rook`
    : "Rook";
  draw("head", [data], () => (data ? runHead(data) : empty));
  draw("tabs", [!data, location.hash], () => data && Object.entries(TABS).map(tabLink));
  if (data && tab === "scenarios") {
    draw("view", [scenarios], () => scenarios.element);
    return scenarios.show(data);
  }
  draw("view", [data, tab, run, agent], () => data && (tab ? trendsView(data) : summaryView(data)));
}

let queue = Promise.resolve();

function refresh() {
  queue = queue
    .then(() => EMBEDDED || fetchRun())
    .then(() => drawRun(current.data))
    .then(
      () => "",
      (error) => error.message,
    )
    .then((message) => (put(byId("status"), message).hidden = !message));
  return queue;
}

async function poll() {
  if (!document.hidden || !drawn.head) await refresh();
  if (!EMBEDDED) setTimeout(poll, POLL_MS);
}

addEventListener("hashchange", refresh);
addEventListener("keydown", (event) => {
  const by = { j: 1, k: -1 }[event.key];
  if (by && route().tab === "scenarios" && !event.target.matches("input, select")) scenarios.step(by);
});
poll();
