// Text from outside: as it came, as Markdown, or as indented JSON, with its quotes highlighted.

// No element here loads anything or leads anywhere. A link is its words, followed by its address.
const MARKDOWN = {
  root: "div.markdown", paragraph: "p", heading: "p.heading", blockquote: "blockquote", hr: "hr",
  bullet_list: "ul", ordered_list: "ol", list_item: "li", marker: "span.marker",
  fence: "pre", code_block: "pre", code_inline: "code", strong: "strong", em: "em", s: "s",
  link: "span.link", image: "span.link", aside: "span.dim", mark: "mark",
  table: "table", thead: "thead", tbody: "tbody", tr: "tr", th: "th", td: "td",
};
const JSON_TOKEN = /"(?:[^"\\\n]|\\.)*"?|[{}[\],:]|[^\s"{}[\],:]+/g;
const ONE_LINE = 60;
const DEEPEST_INDENT = 10;

function markdown(node) {
  return typeof node === "string" ? node : h(own(MARKDOWN, node[0]) ?? "span", node[1].map(markdown));
}

// A function that gives any part of the passage with its quotes marked. Its offsets count UTF-16 units.
function marker({ text, quotes }) {
  const points = quotes.length ? [...text] : [];
  const spans = quotes.map((span) => span.map((offset) => points.slice(0, offset).join("").length));
  return (from, to) => {
    const parts = [];
    for (const [start, end] of spans.filter(([start, end]) => start < to && end > from)) {
      parts.push(text.slice(from, Math.max(from, start)), h("mark", text.slice(Math.max(from, start), Math.min(to, end))));
      from = Math.min(to, end);
    }
    return [...parts, text.slice(from, to)];
  };
}

const verbatim = (passage) => marker(passage)(0, passage.text.length);

// It moves only white space, so long numbers and repeated keys stay as they were sent. A short value stays on one line.
function indented(passage) {
  const [tokens, part] = [[...passage.text.matchAll(JSON_TOKEN)], marker(passage)];
  const [lengths, brackets, spread] = [new Map(), [], []];
  for (const token of tokens) {
    if ("{[".includes(token[0])) brackets.push(token);
    else if ("}]".includes(token[0]) && brackets.length) lengths.set(brackets.at(-1), token.index - brackets.pop().index);
  }
  return tokens.map((token, at) => {
    const [text, previous, closes] = [token[0], tokens[at - 1]?.[0] ?? "[", "}]".includes(token[0])];
    let gap = "{[".includes(previous) || "}],:".includes(text) ? "" : " ";
    if (spread.at(-1) && (closes || "{[,".includes(previous))) gap = "\n" + "  ".repeat(spread.length - closes);
    if ("{[".includes(text)) spread.push(!(lengths.get(token) < ONE_LINE) && spread.length < DEEPEST_INDENT);
    else if (closes) spread.pop();
    const isKey = tokens[at + 1]?.[0] === ":";
    const kind = "{}[],:".includes(text) ? "dim" : isKey ? "key" : text[0] === '"' ? "string" : "literal";
    return [gap, h(`span.${kind}`, part(token.index, token.index + text.length))];
  });
}

function passageView(passage, raw) {
  if (raw) return h("pre.text", verbatim(passage));
  // After a cut there is no telling what is inside a string.
  if (passage.format === "json") return h("pre.text.json", passage.omitted ? verbatim(passage) : indented(passage));
  return passage.tree ? h("div.text", markdown(passage.tree)) : h("div.text", verbatim(passage));
}

function diffView(passage) {
  const part = marker(passage);
  const line = ({ 0: text, index }) => h(`span.${own({ "+": "pass", "-": "fail", "@": "info" }, text[0]) ?? "rate"}`, part(index, index + text.length));
  return h("pre.text.diff", [...passage.text.matchAll(/[^\n]*\n|[^\n]+/g)].map(line));
}

// Its beginning on one line, without JSON's quotation marks.
function glimpse({ text, format }) {
  const start = text.slice(0, 240);
  return (format === "json" ? start.replace(/^\s*\{|\}\s*$|"/g, "") : start).replace(/\s+/g, " ").trim() || text || "nothing";
}
