// Sends a Node agent's model requests to Rook's tap, whatever address its code gives them.
// python/sitecustomize.py does the same in Python, and explains the choices.
"use strict";

const http = require("http");
const https = require("https");

const TAP = process.env.ROOK_REDIRECT_MODEL_TO;
const ROUTES = [
  ["openai", /\/(?:chat\/completions|responses)$/],
  ["anthropic", /\/v1\/messages$/],
  ["gemini", /\/v1\w*\/models\/[^/]+:(?:generateContent|streamGenerateContent)$/],
];
const ROUTES_WITH_A_DUMMY_KEY = [
  ...ROUTES,
  ["openai", /\/(?:embeddings|moderations|audio\/speech|images\/generations)$/],
  ["anthropic", /\/v1\/messages\/count_tokens$/],
  ["gemini", /\/v1\w*\/models\/[^/]+:(?:countTokens|embedContent|batchEmbedContents)$/],
];
const DUMMY_KEY = "sk-rook0dummy0";
// Other APIs have paths that end in the same way, so these count only with a model's body or a dummy key.
const AMBIGUOUS = /\/(?:responses|messages)(?:\?|$)/;

function atTap(target, routes) {
  const [path, query] = target.split("?");
  for (const [route, ending] of routes) {
    const found = ending.exec(path);
    if (found) return `${TAP}/${route}${found[0]}${query ? `?${query}` : ""}`;
  }
  return null;
}

function redirectFetch() {
  const send = globalThis.fetch;
  globalThis.fetch = async function fetch(resource, options) {
    const given = resource instanceof Request ? resource : null;
    const url = given?.url ?? String(resource);
    if (url.startsWith(`${TAP}/`) || !atTap(url, ROUTES_WITH_A_DUMMY_KEY)) return send(resource, options);
    const headers = new Headers(options?.headers ?? given?.headers);
    const body = options?.body ?? (given?.body && (await given.clone().text()));
    const isSecure = url.startsWith("https:");
    const signs = isSecure ? ['"model"', '"contents"'] : ['"tools"', '"tool_call_id"'];
    const hasDummyKey = isSecure && String([url, ...headers.values()]).includes(DUMMY_KEY);
    const isForModel = hasDummyKey || (typeof body === "string" && signs.some((sign) => body.includes(sign)));
    const target = isForModel && atTap(url, hasDummyKey ? ROUTES_WITH_A_DUMMY_KEY : ROUTES);
    if (!target) return send(resource, options);
    return send(target, { method: given?.method, signal: given?.signal, ...options, headers, body });
  };
}

// axios and node-fetch call this before there is a body to look at. It takes an address, options, or both.
function redirectHttps() {
  const send = https.request;
  https.request = function request(...given) {
    const address = typeof given[0] === "string" || given[0] instanceof URL ? new URL(given[0]) : null;
    const options = given.find((part) => typeof part === "object" && !(part instanceof URL)) ?? {};
    const path = options.method === "POST" ? (options.path ?? `${address?.pathname}${address?.search}`) : "";
    const headers = Object.entries(options.headers ?? {}).filter(([name]) => name.toLowerCase() !== "host");
    const hasDummyKey = String([path, ...headers]).includes(DUMMY_KEY);
    const target = atTap(path, hasDummyKey ? ROUTES_WITH_A_DUMMY_KEY : AMBIGUOUS.test(path) ? [] : ROUTES);
    if (!target) return send(...given);
    const kept = { method: "POST", headers: Object.fromEntries(headers), signal: options.signal };
    return http.request(target, kept, given.find((part) => typeof part === "function"));
  };
}

if (TAP) {
  if (globalThis.fetch) redirectFetch();
  redirectHttps();
}
