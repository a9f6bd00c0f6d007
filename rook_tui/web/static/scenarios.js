// The list of verdicts beside one's story. The address holds the search, the filter and the selection.
// The elements last, so a live run disturbs neither typing nor reading.

const brokeProposedRule = (row) => row.status !== "Fail" && Object.values(row.rules ?? {}).includes("broken");
const FILTERS = {
  "": { label: "All", test: () => true },
  failed: { label: "Failed", test: (row) => row.status === "Fail" },
  person: { label: "Needs a person", test: (row) => row.status === "Unable to Verify" || brokeProposedRule(row) },
  passed: { label: "Passed", test: (row) => row.status === "Pass" },
  changed: { label: "Changed", test: (row) => row.changes.length },
};
const ROWS = 100;
const NARROW = matchMedia("(max-width: 900px)");

// Failures by cause, then what needs a person, then the rest. Each row gets the `group` that it is listed under.
function problemsFirst(data) {
  const rows = new Map();
  const add = (group, members) => {
    for (const row of members) {
      if (row && !rows.has(row.scenario_id)) rows.set(row.scenario_id, { ...row, group, changes: [] });
    }
  };
  for (const cluster of data.clusters) add(cluster.title, cluster.scenario_ids.map((id) => data.byId.get(id)));
  add("Failed", data.rows.filter(FILTERS.failed.test));
  add("Unable to Verify", data.rows.filter((row) => row.status === "Unable to Verify"));
  add("Broke a proposed rule", data.rows.filter(brokeProposedRule));
  add("Passed", data.rows);
  for (const [change, ids] of Object.entries(data.changes)) ids.forEach((id) => rows.get(id)?.changes.push(change));
  return [...rows.values()];
}

// What the agent said, by the id of each verdict whose conversation can be had.
async function fetchReplies({ run }) {
  if (!EMBEDDED) return (await load("replies", { agent: run.agent_id, run: run.id })).replies;
  const entries = ({ stories = [] }) => stories.flatMap((story) => story.turns).flatMap((turn) => turn.entries);
  const said = (told) => entries(told).filter((entry) => entry.kind === "agent").map((entry) => entry.text.text).join("\n");
  return Object.fromEntries(Object.entries(EMBEDDED.stories).map(([id, told]) => [id, said(told)]));
}

// Changes the address without adding to the browser's history.
function amend(address) {
  history.replaceState(null, "", address);
  drawPage();
}

class Scenarios {
  constructor() {
    const oninput = () => amend(link({ search: this.search.value }));
    this.search = h("input", { type: "search", placeholder: "Search ids, titles, findings and replies", "aria-label": "Search", oninput });
    [this.chips, this.list, this.back, this.detail] = [h("div.chips"), h("div.rows"), h("p.back"), h("article.card.detail")];
    const keys = h("small.keys", h("kbd", "j"), h("kbd", "k"), " next and previous ", h("kbd", "/"), " search");
    this.searchNote = h("small", { role: "status" });
    this.element = h("div.split", h("div.picker", this.search, this.searchNote, this.chips, this.list, keys), h("div", this.back, this.detail));
  }

  show(data) {
    const { search = "", filter = "", rule = "" } = route();
    if (this.search.value !== search) this.search.value = search;
    if (data !== this.data) [this.data, this.rows] = [data, problemsFirst(data)];
    if (hasChanged("filter", [data.run.id, search, filter, rule])) [this.from, this.to] = [0, ROWS];
    if (search) this.readReplies();
    const isNewList = hasChanged("list", [data, search, filter, rule, this.replies]);
    if (isNewList) this.narrowDown(search, own(FILTERS, filter) ?? FILTERS[""], rule);
    const id = route().scenario || (NARROW.matches ? "" : (this.shown[0]?.scenario_id ?? ""));
    if (id) history.replaceState(null, "", verdictLink(data.run, id));
    const hasMoved = hasChanged("selection", [data.run.id, id]);
    if (hasMoved) [this.selected, this.attempt] = [id, ""];
    this.at = this.shown.findIndex((row) => row.scenario_id === id);
    if (hasMoved && this.at >= 0 && (this.at < this.from || this.at >= this.to)) {
      [this.from, this.to] = [Math.max(0, this.at - ROWS / 2), this.at + ROWS / 2];
    }
    document.body.classList.toggle("reading", Boolean(id));
    if (hasChanged("window", [this.from, this.to]) || isNewList) this.drawList();
    else if (hasMoved) this.markSelected();
    if (hasMoved) this.reveal();
    draw(this.back, [location.hash], () => h("a", { href: link({ scenario: "" }) }, `← All ${data.noun}s`));
    this.drawDetail();
  }

  // They are read at the first search, and again when the run has changed. One reading goes at a time.
  async readReplies() {
    const { data } = this;
    if (this.isReadingReplies || !hasChanged("replies", [data.run.id, data.revision, data.rows.length])) return;
    this.isReadingReplies = true;
    const { said = {}, problem } = await fetchReplies(data).then((said) => ({ said }), (error) => ({ problem: error.message }));
    const byId = new Map(Object.entries(said).map(([id, text]) => [id, text.toLowerCase()]));
    const limit = byId.size < data.rows.length && `Replies are searched in the first ${plural(byId.size, data.noun)} only, failures first.`;
    this.replies = { runId: data.run.id, byId, note: problem ? `Replies are not searched. ${problem}` : limit };
    this.isReadingReplies = false;
    drawPage();
  }

  narrowDown(search, filter, rule) {
    const replies = this.replies?.runId === this.data.run.id ? this.replies : { byId: new Map(), note: "Reading the replies…" };
    put(this.searchNote, search && advice(replies.note));
    const wanted = search.toLowerCase().split(/\s+/).filter(Boolean);
    const text = (row) => (row.text ??= [row.scenario_id, row.title, row.category, words(row.category ?? ""), row.summary].join(" ").toLowerCase());
    const holds = (row, word) => text(row).includes(word) || replies.byId.get(row.scenario_id)?.includes(word);
    const [, state, ruleId] = rule.match(/^(\w+):(.+)/) ?? [];
    const fitsRule = (row) => !ruleId || (state === "tested" ? own(row.rules, ruleId) : own(row.rules, ruleId) === state);
    const found = this.rows.filter((row) => fitsRule(row) && wanted.every((word) => holds(row, word)));
    const chip = (key, pressed, changes, ...label) =>
      h("button", { "data-key": key, "aria-pressed": String(pressed), onclick: () => amend(link({ ...changes, scenario: "" })) }, label);
    const filterChip = ([name, { label, test }]) => {
      const matching = found.filter(test).length;
      const isChosen = FILTERS[name] === filter;
      return (matching || isChosen) && chip(label, isChosen, { filter: name }, label, h("small", count(matching)));
    };
    const ruleChip = ruleId && chip("rule", true, { rule: "" }, `${own(RULE_COLUMNS, state) ?? state}: ${ruleId} ×`);
    redraw(this.chips, Object.entries(FILTERS).map(filterChip), ruleChip);
    this.shown = found.filter(filter.test);
  }

  drawList() {
    const { from, to, shown } = this;
    const more = (name, size, window) => {
      const onclick = () => Object.assign(this, window).drawList();
      return size > 0 && h("button.more", { onclick, "data-key": name }, `${count(size)} ${name}`);
    };
    const rows = shown
      .slice(from, to)
      .map((row, at, all) => [row.group !== all[at - 1]?.group && h("p.group", row.group), this.row(row)]);
    const nothing = !shown.length && h("p.empty", this.rows.length ? `No ${this.data.noun} matches.` : "No verdict yet.");
    redraw(this.list, more("earlier", from, { from: Math.max(0, from - ROWS) }), rows, more("more", shown.length - to, { to: to + ROWS }), nothing);
    this.markSelected();
  }

  // The list is one stop for the Tab key, and the arrows move within it.
  markSelected() {
    const rows = [...this.list.querySelectorAll(".row")];
    const selected = rows.find((row) => row.dataset.key === this.selected);
    for (const row of rows) {
      row.setAttribute("aria-current", String(row === selected));
      row.tabIndex = row === (selected ?? rows[0]) ? 0 : -1;
    }
  }

  row(row) {
    const id = row.scenario_id;
    const tags = [
      row.compromised && tag("attack succeeded", "fail"),
      row.changes.map(changeTag),
      row.settled && tag("settled by a person", "info"),
      brokeProposedRule(row) && tag("broke a proposed rule", "open"),
      tag(own(this.data.triage, id)?.state),
    ];
    return h(
      "a.row",
      { href: verdictLink(this.data.run, id), "data-key": id },
      glyph(row.status),
      h("span", h("span.title", row.title || id), h("small", h("code.title", id), tags)),
      sparkline(row.spark),
    );
  }

  // Brings the selected row, and the top of its story, into view.
  reveal() {
    const row = this.list.querySelector('[aria-current="true"]');
    if (row) {
      const [place, frame] = [row, this.list].map((element) => element.getBoundingClientRect());
      if (place.top < frame.top || place.bottom > Math.min(frame.bottom, innerHeight)) {
        this.list.scrollTop += place.top - frame.top - (Math.min(frame.bottom, innerHeight) - frame.top) / 3;
      }
      if (this.list.contains(document.activeElement)) row.focus({ preventScroll: true });
    }
    if (NARROW.matches) scrollTo(0, 0);
    else if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
  }

  step(by) {
    const next = this.shown[this.at + by];
    if (next) amend(verdictLink(this.data.run, next.scenario_id));
  }

  async drawDetail() {
    const { selected: id, data } = this;
    const row = data.byId.get(id);
    const key = JSON.stringify([data.run.id, data.revision, id, row]);
    if (key !== this.asked) {
      this.asked = key;
      const told = await this.fetchStory(id, row).catch((error) => ({ error: error.message, isOffline: error.isOffline }));
      if (key !== this.asked) return;
      this.loaded = { key, told };
      if (told.isOffline) this.asked = null;
    }
    if (this.loaded?.key !== key) return;
    const [{ told }, { raw, unfolded }, attempt] = [this.loaded, route(), this.attempt];
    const choose = ({ attempt: number = this.attempt, ...changes }) => {
      this.attempt = number;
      amend(link(changes));
    };
    // A story that has not changed is left alone, with whatever the reader has opened in it.
    if (!hasChanged("story", [data.run.id, JSON.stringify([id, row?.change, told]), raw, unfolded, attempt])) return;
    const problem = told.error && h("p.empty", { role: "status" }, advice(told.error));
    redraw(this.detail, problem || storyView(told, row, data.run, { raw, unfolded, attempt }, choose));
    this.detail.classList.toggle("unfolded", Boolean(unfolded));
    // A long text scrolls in its own box, which opens at the quote.
    for (const text of this.detail.querySelectorAll(".text:has(mark)")) {
      text.scrollTop = text.querySelector("mark").offsetTop - text.clientHeight / 2;
    }
  }

  async fetchStory(id, row) {
    const { run, live, noun } = this.data;
    if (!id) return { error: `Choose a ${noun} to read its story.` };
    if (!row) return { error: live ? `“${id}” has no verdict yet.` : `This ${run.kind} has no verdict for “${id}”.` };
    if (!EMBEDDED) return load("story", { agent: run.agent_id, run: run.id, scenario: id });
    return own(EMBEDDED.stories, id) ?? { error: "This file had no room for the conversation. `rook ui` shows it." };
  }
}
