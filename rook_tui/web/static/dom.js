"use strict";
// Building elements. A string child is always a text node, so nothing from a run can become markup.

const STATUS = {
  Pass: { tone: "pass", glyph: "✓" },
  Fail: { tone: "fail", glyph: "✗" },
  "Unable to Verify": { tone: "open", glyph: "?" },
};
const PROPOSED = { tone: "open", glyph: "!" };
const CHANGES = {
  newly_failing: { label: "newly failing", tone: "fail" },
  new_and_failing: { label: "new, and failing", tone: "fail" },
  flaky: { label: "flaky", tone: "open" },
  behaviour: { label: "other writes", tone: "write" },
  fixed: { label: "fixed", tone: "pass" },
  redefined: { label: "redefined", tone: "info" },
};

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
const changeTag = (change) => change && tag(CHANGES[change].label, CHANGES[change].tone);
const sign = ({ tone, glyph }, label) => h(`span.glyph.${tone}`, { role: "img", "aria-label": label, title: label }, glyph);
const glyph = (status) => sign(STATUS[status], status);
const proposedGlyph = () => sign(PROPOSED, "Broke a proposed rule");
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
const capital = (text) => text[0].toUpperCase() + text.slice(1);

// Rook's own advice, with its commands set as code.
const advice = (text) => text && text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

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

function ruleView(rule) {
  return rule && h("span.rule", rule.words && h("q", rule.words), " ", rule.source && h("code.dim", rule.source));
}

// How far each list has been opened, so that drawing it again does not close it.
const opened = new Map();

// The first `most` items, and a button for the next ones. `name` tells this list from the others.
function paged(name, items, most, draw, from = 0) {
  const to = Math.max(from + most, opened.get(name) ?? 0);
  const onclick = ({ target }) => {
    opened.set(name, to + Math.max(most, 50));
    const next = paged(name, items, most, draw, to);
    target.replaceWith(...next);
    (next[0].matches("a") ? next[0] : next[0].querySelector("a"))?.focus({ preventScroll: true });
  };
  const more = h("button.more", { onclick, "data-key": name }, `${count(items.length - to)} more`);
  return [...items.slice(from, to).map(draw), ...(to < items.length ? [more] : [])];
}

// As `put`, but the keyboard's focus and the element's own scrolling stay where they were.
function redraw(element, ...children) {
  const identity = (node) => node.dataset.key ?? node.getAttribute("href");
  const focused = element.contains(document.activeElement) && identity(document.activeElement);
  const { scrollTop, scrollLeft } = element;
  Object.assign(put(element, children), { scrollTop, scrollLeft });
  if (focused) {
    [...element.querySelectorAll("a, button")].find((node) => identity(node) === focused)?.focus({ preventScroll: true });
  }
}

// A verdict's address names its agent and its run, so it means the same verdict after later runs.
function verdictLink(run, id, changes = {}) {
  const place = EMBEDDED ? {} : { agent: run.agent_id, run: run.id };
  return link({ ...place, tab: "scenarios", scenario: id, ...changes });
}

const UNFILTERED = { filter: "", search: "", rule: "" };
