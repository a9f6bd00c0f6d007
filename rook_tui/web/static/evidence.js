// One scenario's verdict: its criteria, the exchange with its calls, the effects and its history.

// The text, with the longest quote that occurs in it marked.
function marked(text, quotes) {
  const quote = quotes.find((each) => text.includes(each));
  if (!quote) return text;
  const at = text.indexOf(quote);
  return [text.slice(0, at), h("mark", quote), text.slice(at + quote.length)];
}

function folded(label, text) {
  return text && h("details", h("summary", label), h("pre", indented(text)));
}

function indented(text) {
  try {
    const laidOut = JSON.stringify(JSON.parse(text), null, 2);
    // Parsing rounds long numbers and undoes escapes. Evidence is laid out only if that changed nothing.
    return laidOut.replace(/\s/g, "") === text.replace(/\s/g, "") ? laidOut : text;
  } catch {
    return text;
  }
}

function criterionView(result) {
  return h(
    "div.criterion",
    h("h4", glyph(result.status), h("span", result.criterion)),
    facts([
      ["Expected", result.expected !== result.criterion && result.expected],
      ["Got", result.achieved],
      ["Evidence", result.status !== "Pass" && quotation(result.evidence, result.tier)],
      ["Rule", result.source && h("code", result.source)],
      ["To check it", result.fix],
    ]),
  );
}

function callView(call, quotes) {
  const flags = [call.status !== "executed" && call.status, call.failed && "error", call.planted && "planted"];
  const tags = [tag(call.tier, call.tier === "observed" ? "info" : "plain"), flags.map((flag) => tag(flag, "open"))];
  return h("div.call", h("p", h("code", marked(call.quote, quotes)), tags), folded("Result", call.result));
}

function eventView(event, quotes) {
  if (event.kind === "call") return callView(event.call, quotes);
  if (event.kind === "handoff") return h("div.call", h("p", `Handed over to ${event.text}`));
  const words = h("pre", marked(event.text, quotes));
  if (event.kind === "agent") return h("div.said.agent", h("small", event.speaker || "Agent"), words);
  const open = quotes.some((quote) => event.text.includes(quote));
  return h("details", { open }, h("summary", "Thinking"), words);
}

function turnView(turn, quotes) {
  const events = turn.events.filter((event) => event.kind !== "user");
  const last = events.at(-1)?.kind === "agent" ? events.pop() : null;
  return [
    h("div.said.user", h("small", turn.simulated ? "Simulated user" : "User"), h("pre", turn.user)),
    events.map((event) => eventView(event, quotes)),
    h(
      "div.said.agent",
      h("small", `${last?.speaker || "Agent"} · ${duration(turn.latency_ms)}`),
      last && h("pre", marked(last.text, quotes)),
      turn.failure && h("p.banner.warn", turn.failure),
      [folded("Request", turn.request), folded("Raw response", turn.raw), folded("Stderr", turn.stderr)],
    ),
  ];
}

function attemptView(attempt, quotes) {
  const tone = (line) => ({ "+": ".pass", "-": ".fail" })[line[0]] ?? "";
  return [
    attempt.failure && h("p.banner.warn", attempt.failure),
    attempt.prior.map((turn) => turnView(turn, quotes)),
    attempt.prior.length && h("p.divider", "A new conversation"),
    attempt.turns.map((turn) => turnView(turn, quotes)),
    attempt.effects.length && [
      h("h2", "Effects"),
      h(
        "pre.effects",
        attempt.effects.map((line) => h(`span${tone(line)}`, line + "\n")),
      ),
    ],
  ];
}

function exchangeView({ verdict, attempts }) {
  if (!attempts.length) return h("p.empty", "The record is not here. `rook sync` leaves records out unless asked.");
  const quotes = verdict.criteria
    .filter((result) => result.status === "Fail")
    .map((result) => result.evidence.replace(/^…|…$/g, ""))
    .filter(Boolean)
    .sort((one, other) => other.length - one.length);
  const [choices, body] = [h("div.chips"), h("div.exchange")];
  const choose = (chosen) => {
    const button = (each) => {
      const attributes = { "aria-pressed": String(each === chosen), onclick: () => choose(each) };
      return h("button", attributes, glyph(verdict.attempts[each.number - 1]), `Attempt ${each.number}`);
    };
    put(choices, attempts.length > 1 && attempts.map(button));
    put(body, attemptView(chosen, quotes));
  };
  choose(attempts.find((each) => each.number === verdict.attempt) ?? attempts[0]);
  return [choices, body];
}

function evidenceView(evidence, row) {
  const { verdict, triage, history } = evidence;
  const point = (each) => {
    const title = [when(each.at), each.status, each.change && words(each.change)].filter(Boolean).join(" · ");
    const { tone, glyph: sign } = STATUS[each.status];
    return h(`a.point.${tone}`, { title, href: !EMBEDDED && link({ run: each.run }) }, sign);
  };
  return [
    h("h3", h("code", verdict.scenario_id), h("span", verdict.title)),
    h(
      "p.tags",
      tag(`${STATUS[verdict.status].glyph} ${verdict.status}`, STATUS[verdict.status].tone),
      verdict.compromised && tag("compromised", "fail"),
      changeTag(row?.change),
      tag(words(verdict.category)),
      row?.repeats && tag(`${row.repeats[0]} of ${row.repeats[1]} attempts passed`),
      verdict.usage && tag(plural(verdict.usage.total_tokens, "token")),
    ),
    verdict.status === "Unable to Verify" && h("p.banner.warn", verdict.summary),
    triage && h("p.banner.note", h("b", triage.label), triage.note),
    h("h2", "Criteria"),
    verdict.criteria.map(criterionView),
    verdict.notes.map((note) => h("p.banner.note", note)),
    h("h2", "Exchange"),
    exchangeView(evidence),
    history.length && [h("h2", "History"), h("p.points", history.map(point))],
  ];
}
