// Where the data comes from, and which view is on screen.

const byId = (id) => document.getElementById(id);
const EMBEDDED = JSON.parse(byId("data").textContent);
const VIEWS = { "": problemsView, scenarios: null, rules: rulesView, trends: trendsView };
const POLL_MS = 1000;
const STOPPED = "Rook no longer answers here, so this page may be out of date. `rook ui` starts it again, at a new address.";

const scenarios = new Scenarios();
const lastInputs = new Map();
const indexed = (data, revision) => ({ ...data, revision, byId: new Map(data.rows.map((row) => [row.scenario_id, row])) });
let current = EMBEDDED ? { data: indexed(EMBEDDED.run) } : {};

async function load(kind, asked) {
  const token = new URLSearchParams(location.search).get("token");
  const offline = (message) => Object.assign(new Error(message), { isOffline: true });
  const response = await fetch(`api/${kind}?${new URLSearchParams({ token, ...asked })}`).catch(() => null);
  if (!response) throw offline(STOPPED);
  if (response.status === 403) throw offline(await response.text());
  const body = await response.json().catch(() => ({ error: `Rook could not read this, and answered ${response.status}.` }));
  if (!response.ok || body.error) throw new Error(body.error);
  return body;
}

function hasChanged(name, inputs) {
  const isSame = lastInputs.get(name)?.every((input, at) => input === inputs[at]);
  lastInputs.set(name, inputs);
  return !isSame;
}

// Draws a part of the page again only when what it shows has changed.
function draw(element, inputs, content) {
  if (hasChanged(element, inputs)) redraw(element, content());
}

function banner(id, text, content) {
  draw(byId(id), [text], () => text && content());
  byId(id).hidden = !text;
}

function runLink(run, shown) {
  const numbers = [["fail", "✗", run.failed], ["open", "?", run.unverifiable], ["pass", "✓", run.passed]];
  const ending = !run.finished ? tag("unfinished", "open") : run.halted ? tag("stopped", "open") : run.suite_size && tag("partial");
  // A scenario is in other runs too. A conversation's id means nothing outside its audit.
  const elsewhere = run.kind === "audit" || shown?.kind === "audit" ? { ...UNFILTERED, scenario: "" } : {};
  return h(
    "a.run",
    { href: link({ run: run.id, ...elsewhere }), "data-key": run.id, "aria-current": String(run.id === shown?.id), title: run.id },
    h("span.title", run.name ?? when(run.started_at)),
    h(
      "small",
      run.finished && numbers.map(([tone, mark, size]) => size && h(`b.${tone}`, `${mark} ${count(size)}`)),
      run.kind === "audit" ? tag("audit", "info") : run.profile_id,
      run.live ? tag("live", "live") : ending,
      run.recordings === "replay" && tag("replay", "info"),
      run.test && tag("test"),
    ),
  );
}

function drawSide(state, shown) {
  const onchange = (event) => (location.hash = new URLSearchParams({ agent: event.target.value }));
  const option = (id) => h("option", { selected: id === state.agent }, id);
  const latest = link({ ...UNFILTERED, run: "", scenario: "", tab: "" });
  byId("side").hidden = false;
  draw(byId("agents"), [JSON.stringify(state.agents), state.agent], () => [
    h("p.brand", "♜ Rook"),
    state.agents.length > 1 && h("select", { onchange, "aria-label": "Agent" }, state.agents.map(option)),
  ]);
  draw(byId("runs"), [JSON.stringify(state.runs), shown?.id, location.hash], () => state.runs.map((run) => runLink(run, shown)));
  const newest = state.runs[0];
  const isBehind = shown && newest && newest.id > shown.id;
  banner("newer", isBehind && newest.id + latest, () => [`There is a newer ${newest.kind}. `, h("a", { href: latest }, "Follow the latest")]);
}

function drawPage() {
  const { data, state, error, isOffline } = current;
  const names = data && { "": "Problems", scenarios: `${capital(data.noun)}s`, rules: "Rules", ...(data.run.kind !== "audit" && { trends: "Trends" }) };
  const tab = own(names, route().tab) ? route().tab : "";
  const failed = (data?.suite ?? data?.totals)?.failed;
  document.title = data ? `${failed ? `✗ ${count(failed)} · ` : ""}${data.run.agent_id} · Rook` : "Rook";
  banner("status", error, () => [advice(error), !isOffline && [" ", h("a", { href: "#" }, "Open the latest run")]]);
  const empty = () => [h("h1", "No run yet"), h("p.empty", advice("Start one with `rook run` or `rook audit`. It appears here as it goes."))];
  draw(byId("head"), [data, error], () => (data ? runHead(data) : !error && empty()));
  if (tab === "scenarios") {
    if (hasChanged(byId("view"), [scenarios])) {
      put(byId("view"), scenarios.element);
      lastInputs.delete("selection");
    }
    scenarios.show(data);
  } else {
    document.body.classList.remove("reading");
    draw(byId("view"), [data, location.hash], () => data && VIEWS[tab](data));
  }
  const tabLink = ([name, label]) => h("a", { href: link({ tab: name }), "data-key": label, "aria-current": String(name === tab) }, label);
  draw(byId("tabs"), [data?.noun, location.hash], () => data && Object.entries(names).map(tabLink));
  if (state) drawSide(state, data?.run);
}

// With no run named in the address, the page follows the latest.
async function fetchRun({ agent = "", run = "" }) {
  let state = current.state;
  try {
    state = await load("state", { agent, run });
    const id = run || state.runs[0]?.id;
    const summary = state.runs.find((listed) => listed.id === id);
    const key = JSON.stringify([state.agent, id, summary, state.revision]);
    if (key === current.key && !summary?.live) return { key, state, data: current.data };
    const data = id && (await load("run", { agent: state.agent, run: id }));
    const text = summary?.live && JSON.stringify(data);
    const isSame = key === current.key && text === current.text;
    return { key, state, text, data: isSame ? current.data : data && indexed(data, state.revision) };
  } catch ({ message, isOffline }) {
    return isOffline && isShown() ? { ...current, error: message, isOffline } : { state, error: message, isOffline };
  }
}

// Whether the address asks for the run that is already here.
function isShown() {
  const { agent, run } = route();
  const shown = current.data?.run;
  return shown && (!agent || agent === shown.agent_id) && (run || current.state?.runs[0]?.id) === shown.id;
}

// A click is lost if its element moves or is replaced while the button is down, so new data waits for the release.
let [released, release] = [Promise.resolve(), () => {}];
addEventListener("pointerdown", () => {
  release();
  released = new Promise((resolve) => (release = () => setTimeout(resolve)));
});
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(name, () => release());

let latestRequest = 0;

async function refresh() {
  const [request, asked] = [++latestRequest, route()];
  const fetched = await fetchRun(asked);
  await released;
  if (request !== latestRequest || (route().run !== asked.run && route().run !== fetched.data?.run.id)) return;
  if (fetched.data?.run.id !== current.data?.run.id) opened.clear();
  current = fetched;
  drawPage();
}

async function poll() {
  try {
    if (!document.hidden || !current.state) await refresh();
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

addEventListener("hashchange", () => (EMBEDDED || isShown() ? drawPage() : refresh()));
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!scenarios.element.isConnected || event.ctrlKey || event.metaKey || event.altKey) return;
  const toggle = (name) => () => amend(link({ [name]: route()[name] ? "" : "1" }));
  const step = (by) => () => scenarios.step(by);
  const enterList = () => scenarios.list.querySelector('[tabindex="0"]')?.focus();
  const arrows = scenarios.list.contains(target) && { ArrowDown: step(1), ArrowUp: step(-1) };
  const openFirst = () => {
    amend(link({ scenario: "" }));
    enterList();
  };
  const keys = target.matches("input, select")
    ? target === scenarios.search && { ArrowDown: enterList, Enter: openFirst }
    : { j: step(1), k: step(-1), r: toggle("raw"), "+": toggle("unfolded"), "/": () => scenarios.search.focus(), ...arrows };
  if (!own(keys, key)) return;
  event.preventDefault();
  keys[key]();
});
if (EMBEDDED) drawPage();
else poll();
