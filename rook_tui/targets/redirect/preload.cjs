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
// Other APIs have paths that end in the same way, so these count only with a model's body.
const AMBIGUOUS = /\/(?:responses|messages)(?:\?|$)/;

function atTap(target) {
  const [path, query] = target.split("?");
  for (const [route, ending] of ROUTES) {
    const found = ending.exec(path);
    if (found) return `${TAP}/${route}${found[0]}${query ? `?${query}` : ""}`;
  }
  return null;
}

function redirectFetch() {
  const send = globalThis.fetch;
  globalThis.fetch = function fetch(resource, options) {
    const url = typeof resource === "string" || resource instanceof URL ? String(resource) : "";
    const body = typeof options?.body === "string" ? options.body : "";
    const signs = url.startsWith("https:") ? ['"model"', '"contents"'] : ['"tools"', '"tool_call_id"'];
    const isForModel = !url.startsWith(`${TAP}/`) && signs.some((sign) => body.includes(sign));
    return send((isForModel && atTap(url)) || resource, options);
  };
}

// axios and node-fetch call this with options, before there is a body to look at.
function redirectHttps() {
  const send = https.request;
  https.request = function request(options, ...rest) {
    const path = options?.method === "POST" && typeof options.path === "string" ? options.path : "";
    const url = !AMBIGUOUS.test(path) && atTap(path);
    if (!url) return send(options, ...rest);
    const headers = Object.entries(options.headers ?? {}).filter(([name]) => name.toLowerCase() !== "host");
    const kept = { method: "POST", headers: Object.fromEntries(headers), signal: options.signal };
    return http.request(url, kept, ...rest);
  };
}

if (TAP) {
  if (globalThis.fetch) redirectFetch();
  redirectHttps();
}
