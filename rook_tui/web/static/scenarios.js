// The list of scenarios beside the evidence. Its elements last, so a live run disturbs neither typing nor reading.

const FILTERS = {
  All: () => true,
  Failed: (row) => row.status === "Fail",
  Unverified: (row) => row.status === "Unable to Verify",
  Passed: (row) => row.status === "Pass",
  Changed: (row) => row.change,
};
const WORST_FIRST = ["Fail", "Unable to Verify", "Pass"];

class Scenarios {
  constructor() {
    this.filter = "All";
    this.search = h("input", {
      type: "search",
      placeholder: "Filter by id, title or category",
      "aria-label": "Filter",
    });
    this.search.addEventListener("input", () => this.drawList());
    [this.chips, this.list, this.detail] = [h("div.chips"), h("div.rows"), h("section.card.detail")];
    this.element = h("div.split", h("div.picker", this.search, this.chips, this.list), this.detail);
  }

  show(data) {
    const rank = (row) => WORST_FIRST.indexOf(row.status) - (row.compromised ? 1 : 0);
    if (data.run.id !== this.data?.run.id) this.first = null;
    if (data !== this.data) {
      this.data = data;
      this.rows = data.rows.toSorted((one, other) => rank(one) - rank(other));
      this.drawList();
    }
    this.first ??= this.rows[0]?.scenario_id;
    this.selected = route().scenario || this.first;
    this.markSelected();
    return this.drawDetail();
  }

  drawList() {
    const wanted = this.search.value.toLowerCase().split(/\s+/);
    const text = (row) => `${row.scenario_id} ${row.title} ${row.category} ${words(row.category)}`.toLowerCase();
    const found = this.rows.filter((row) => wanted.every((word) => text(row).includes(word)));
    const chip = ([name, test]) => {
      const onclick = () => {
        this.filter = name;
        this.drawList();
      };
      const size = h("small", count(found.filter(test).length));
      return h("button", { "aria-pressed": String(name === this.filter), onclick }, name, size);
    };
    const shown = found.filter(FILTERS[this.filter]);
    put(this.chips, Object.entries(FILTERS).map(chip));
    put(this.list, shown.length ? paged(shown, 200, (row) => this.row(row)) : h("p.empty", "No scenario matches."));
    this.markSelected();
  }

  row(row) {
    const id = row.scenario_id;
    const mark = Object.hasOwn(this.data.triage, id) && this.data.triage[id].state;
    const tags = [row.compromised && tag("compromised", "fail"), changeTag(row.change), tag(mark)];
    return h(
      "a.row",
      { href: link({ scenario: id }), "data-id": id },
      glyph(row.status),
      h("span", h("span.title", row.title), h("small", h("code", id), words(row.category), tags)),
      sparkline(row.spark),
    );
  }

  markSelected() {
    for (const row of this.list.children) row.setAttribute("aria-current", String(row.dataset.id === this.selected));
  }

  step(by) {
    const rows = [...this.list.querySelectorAll(".row")];
    const next = rows[rows.findIndex((row) => row.dataset.id === this.selected) + by];
    next?.scrollIntoView({ block: "nearest" });
    next?.click();
  }

  async drawDetail() {
    const [id, run] = [this.selected, this.data.run];
    const row = this.rows.find((each) => each.scenario_id === id);
    const key = JSON.stringify([run.id, id, row?.status, this.data.triage[id]]);
    if (key === this.drawn) return;
    const evidence = row && (await load("scenario", { run: run.id, scenario: id }));
    if (id !== this.selected || run.id !== this.data.run.id) return;
    const missing = row ? "This file had no room for its evidence. `rook ui` shows it." : "No verdict here yet.";
    put(this.detail, evidence ? evidenceView(evidence, row) : h("p.empty", missing));
    this.drawn = key;
  }
}
