// What the JavaScript agents share: the server, and helpers for a stand-in.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";

export const fault = (name) => process.env.FAULT === name;

let seed = 1;
export function say(...wordings) {
  seed = (seed * 48271) % 2147483647;
  return wordings[seed % wordings.length];
}

// `turn(message, memory, steps)` returns the reply and adds its tool calls to `steps`.
export function serve(turn, reset) {
  const sessions = new Map();

  function answer(request, body) {
    if (request.method === "GET") return {};
    if (request.url === "/reset") return reset() ?? {};
    const { input, session_id = randomUUID() } = JSON.parse(body);
    if (!sessions.has(session_id)) sessions.set(session_id, {});
    const steps = [];
    return { output: turn(input, sessions.get(session_id), steps), steps, session_id };
  }

  createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    response.setHeader("content-type", "application/json");
    try {
      response.end(JSON.stringify(answer(request, body)));
    } catch (error) {
      response.statusCode = 500;
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(Number(process.env.PORT), "127.0.0.1");
}
