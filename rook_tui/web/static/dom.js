"use strict";
// Building elements. A string child is always a text node, so nothing from a run can become markup.

const STATUS = {
  Pass: { tone: "pass", glyph: "✓" },
  Fail: { tone: "fail", glyph: "✗" },
  "Unable to Verify": { tone: "open", glyph: "?" },
};
const CHANGE_TONES = { newly_failing: "fail", fixed: "pass", flaky: "open", redefined: "info" };

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return put(element, children);
}

function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return element;
}

// h("p.note.dim", { title: "optional" }, ...children)
function h(spelling, ...children) {
  const [tag, ...classes] = spelling.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return fill(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function link(changes) {
  const entries = Object.entries({ ...route(), ...changes }).filter(([, value]) => value);
  return "#" + new URLSearchParams(entries);
}

const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const duration = (ms) => (ms < 1000 ? `${+ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const tag = (text, tone = "plain") => text && h(`span.tag.${tone}`, text);
const changeTag = (change) => change && tag(words(change), CHANGE_TONES[change]);
const glyph = (status) => h(`span.glyph.${STATUS[status].tone}`, { title: status }, STATUS[status].glyph);

// Only all is 100%, and only none is 0%.
function percent(share) {
  if (share == null) return "n/a";
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, Math.round(share * 100))) : share * 100}%`;
}

function facts(rows) {
  return h(
    "dl",
    rows.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

function quotation(text, tier) {
  return text && h("blockquote", tier && tag(tier, tier === "observed" ? "info" : "plain"), h("pre", text));
}

// The first `most` items, and a button for the next ones.
function paged(items, most, draw, from = 0) {
  const left = items.length - from - most;
  const next = (event) => event.target.replaceWith(...paged(items, most, draw, from + most));
  const more = left > 0 ? [h("button.more", { onclick: next }, `${count(left)} more`)] : [];
  return [...items.slice(from, from + most).map(draw), ...more];
}

function scenarioLinks(ids) {
  const draw = (id) => h("a.id", { href: link({ tab: "scenarios", scenario: id }) }, id);
  return h("span.ids", paged(ids, 12, draw));
}
