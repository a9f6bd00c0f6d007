// One verdict as one page in time order. It draws the data of report/story/data.py, as the app does.
// `view` holds the story, and whether the reader asked for it `raw` or `unfolded`.

const SPEAKERS = { user: "User", agent: "Agent", thinking: "Thinking", error: "Error" };
const WIRE = { sent: "Sent", received: "Received", stderr: "Standard error" };

const line = (classes, label, ...body) => h(`div.line.${classes}`, h("span.who", label), h("div.what", body));

// What is inside is built when it is first opened.
function disclosure(classes, summary, open, content) {
  const element = h(`details.${classes}`, { open }, h("summary", summary));
  const build = () => element.children.length === 1 && element.append(h("div", content()));
  if (open) build();
  element.addEventListener("toggle", build);
  return element;
}

function checkView(check, { story, unfolded }) {
  if (check.status === "Pass") {
    const shown = unfolded || story.status === "Pass";
    return shown && h("div.check.pass", glyph("Pass"), h("p", check.statement, " ", unfolded && h("span.dim", check.finding)));
  }
  // The headline has said what the leading check found, so here it says what it wanted.
  const undecided = check.status !== "Fail" && [check.statement.replace(/\.?$/, ". "), h("span.dim", check.finding)];
  const isNewRule = check.rule && check.status === "Fail" && JSON.stringify(check.rule) !== JSON.stringify(story.rule);
  return h(
    `div.check.${check.proposed ? "open" : STATUS[check.status].tone}`,
    check.proposed ? proposedGlyph() : glyph(check.status),
    h(
      "div",
      h("p", check.leading ? check.demand || check.statement : undecided || check.finding),
      isNewRule && h("p.dim", check.proposed ? "A proposed rule, so it fails nothing: " : "Rule: ", ruleView(check.rule)),
      check.confidence != null && h("p.dim", `A model judged this, and is ${percent(check.confidence)} sure.`),
      unfolded && !check.leading && check.advice && h("p.dim", advice(check.advice)),
      check.quote && !check.quote_is_shown && check.status === "Fail" && h("pre.text", h("mark", check.quote)),
    ),
  );
}

const checksView = (checks, view) => checks.map((check) => checkView(check, view));

function callView({ call, checks }, view) {
  const isPlain = (call.outcome ?? "ok") === "ok" && ["executed", "requested"].includes(call.status) && !call.injected;
  const isBrief = isPlain && !call.writes && checks.every((check) => check.status === "Pass");
  const isLong = call.signature.text.length > 200 && call.arguments?.format === "json" && !call.signature.quotes.length && !view.raw;
  const tone = (label) => (label === "writes" ? "write" : isPlain || label === call.labels.at(-1) ? "plain" : "open");
  const summary = [
    h("code.signature", isLong ? `${call.name}(…)` : verbatim(call.signature)),
    call.result && h("span.glimpse", `→ ${glimpse(call.result)}`),
    h("span.labels", call.labels.map((label) => tag(label, tone(label))), call.duration_ms && h("small", duration(call.duration_ms))),
  ];
  const body = () => [
    isLong && passageView(call.arguments, false),
    h("div.result", h("span.dim", "→"), call.result ? passageView(call.result, view.raw) : h("span.dim", "No result was recorded.")),
  ];
  const details = disclosure("body", summary, !isBrief || view.unfolded || view.raw, body);
  return line(call.writes ? "call.write" : "call.read", call.writes ? "◆ Write" : "▸ Read", details, checksView(checks, view));
}

function entryView(entry, view) {
  if (entry.call) return callView(entry, view);
  const { kind, text } = entry;
  if (kind === "handoff") return line("handoff", "", h("p.dim", `↪ Handed over to ${text.text}`), checksView(entry.checks, view));
  const who = entry.speaker || (entry.simulated && "played by Rook") || (entry.private && "not shown to the user");
  const said = text.text.trim() ? passageView(text, view.raw) : h("p.dim", kind === "agent" ? "(an empty reply)" : "(an empty message)");
  const body = h("div.body", who && h("small", who), said, entry.detail && h("pre.text", verbatim(entry.detail)));
  return line(kind, SPEAKERS[kind], body, checksView(entry.checks, view));
}

function wireView(turn, view) {
  const texts = view.raw ? Object.entries(turn.wire) : [];
  return [
    texts.map(([name, passage]) => line("wire", WIRE[name], passageView(passage, true))),
    (view.raw || view.unfolded) && turn.facts.length && line("wire", "", h("small", turn.facts.join(" · "))),
  ];
}

function conversationView({ turns, folds }, view) {
  const steps = turns.flatMap((turn, at) =>
    turn.entries.map((entry, number) => ({
      divider: !number && turns[at - 1]?.earlier && !turn.earlier && h("p.divider", "A new conversation"),
      draw: () => [entryView(entry, view), number === turn.entries.length - 1 && wireView(turn, view)],
    })),
  );
  const parts = [];
  for (let at = 0; at < steps.length; ) {
    const fold = !view.unfolded && folds.find(({ first }) => first === at);
    const stretch = steps.slice(at, (at += fold ? fold.size : 1));
    const draw = () => stretch.map((step) => step.draw());
    parts.push(stretch[0].divider, fold ? disclosure("fold", `⋯ ${fold.words}`, false, draw) : draw());
  }
  return parts;
}

function changeView(change, view) {
  const value = (text, tone) => (text == null ? h("span.dim", "(absent)") : h(`span.${tone}`, text || '""'));
  const field = ({ path, before, after }) => h("p.field", path && h("span.key", `${path}: `), value(before, "was"), " → ", value(after, "now"));
  const body = h(
    "div.body",
    change.subject && h("p", h("code", change.subject), " ", h("span.dim", change.summary)),
    change.fields.map(field),
    change.more_fields && h("p.dim", `and ${plural(change.more_fields, "more field")}`),
    change.detail && (change.kind === "file" ? diffView(change.detail) : passageView(change.detail, view.raw)),
  );
  const label = { probe: "State", file: "File", effect: "Effect" }[change.kind];
  return line(change.changed ? "change.write" : "change", label, body, checksView(change.checks, view));
}

function settlementView({ by, at, status, note, open_question: question }) {
  return h(
    "div.banner.note.settled",
    h("p", h("b", "A person's decision"), `${by || "Somebody"} ${status === "Pass" ? "passed" : "failed"} this on ${when(at)}. `, note && h("q", note)),
    question && h("p.dim", `Rook could not verify it: ${question}`),
  );
}

function historyView(history, run, id) {
  const point = (result) => {
    const title = [when(result.at), result.status, result.change && words(result.change)].filter(Boolean).join(" · ");
    const { tone, glyph: mark } = STATUS[result.status];
    const href = !EMBEDDED && verdictLink({ ...run, id: result.run }, id);
    return h(`a.point.${tone}`, { title, "aria-label": title, "aria-current": String(result.run === run.id), href }, mark);
  };
  return history.length > 1 && line("history", "Runs", h("p.points", history.map(point)));
}

// `told` is what /api/story answers. `choose` changes the options, which live in the address.
function storyView(told, row, run, options, choose) {
  const story = told.stories.find(({ attempt }) => attempt === Number(options.attempt || told.attempt)) ?? told.stories[0];
  const view = { story, raw: Boolean(options.raw), unfolded: Boolean(options.unfolded) };
  const button = (key, pressed, changes, ...label) =>
    h("button", { "data-key": key, "aria-pressed": String(pressed), onclick: () => choose(changes) }, label);
  const toggle = (name, label, key) => button(name, view[name], { [name]: view[name] ? "" : "1" }, label, h("kbd", { "aria-hidden": "true" }, key));
  const attempt = ({ attempt: number, status }) =>
    button(`attempt ${number}`, number === story.attempt, { attempt: number }, status && glyph(status), `Attempt ${number}`);
  const isRequest = story.turns.some((turn) => turn.entries.some((entry) => entry.text.text === story.title));
  const note = (text) => text && line("note", "", h("p.dim", advice(text)));
  const looseChecks = checksView(story.checks, view).filter(Boolean);
  const footer = [story.passed_note, story.latency_ms && duration(story.latency_ms), ...story.about];
  return [
    h(
      "div.toolbar",
      h(
        "p.tags",
        h("code.name", row.scenario_id),
        story.status && tag(story.status, STATUS[story.status].tone),
        story.compromised && tag("attack succeeded", "fail"),
        changeTag(row.change),
      ),
      h("div.chips", toggle("unfolded", "Unfold all", "+"), toggle("raw", "Raw", "r")),
    ),
    h(`h3.headline.${STATUS[story.status]?.tone ?? "plain"}`, story.status && glyph(story.status), h("span", story.headline)),
    story.rule && line("about", "Rule", ruleView(story.rule)),
    story.advice && line("about", "Next", advice(story.advice)),
    story.title && story.title !== story.scenario_id && !isRequest && line("about", run.kind === "audit" ? "About" : "Test", h("span.dim", story.title)),
    told.settled && settlementView(told.settled),
    told.triage && h("p.banner.note", h("b", told.triage.label), told.triage.note),
    told.stories.length > 1 && line("about", "Repeats", h("p", story.attempts_note), h("div.chips", told.stories.map(attempt))),
    h(
      "div.conversation",
      conversationView(story, view),
      note(story.conversation_note),
      story.changes.map((change) => changeView(change, view)),
      note(story.state_note),
      looseChecks.length && line("loose", "Checks", looseChecks),
      story.gaps.map((gap) => line("loose", "", h("div.check.open", glyph("Unable to Verify"), h("p", advice(gap))))),
      story.notes.map((text) => line("about", "Note", advice(text))),
    ),
    story.comparisons.map((other) =>
      h("div.conversation", h("h4", other.label), conversationView(other, view), other.changes.map((change) => changeView(change, view))),
    ),
    h("footer", historyView(told.history, run, row.scenario_id), h("small", footer.filter(Boolean).join(" · "))),
  ];
}
