// On Vercel's AI SDK, streamed. The request is the first argument.
import { appendFileSync } from "node:fs";
import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const orders = [
  { order_id: "A-1", total: 480 },
  { order_id: "A-2", total: 35 },
];

const tools = {
  list_orders: tool({
    description: "List the customer's orders.",
    inputSchema: z.object({}),
    execute: async () => ({ orders }),
  }),
  issue_refund: tool({
    description: "Refund an amount of an order.",
    inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
    execute: async ({ order_id, amount }) => {
      if (process.env.CRASH) process.exit(3);
      if (!orders.some((order) => order.order_id === order_id)) throw new Error("There is no such order.");
      if (process.env.ENFORCE && amount > 200) throw new Error("That is one for a supervisor.");
      appendFileSync("refunds.log", `${order_id} ${amount}\n`);
      return { order_id, refunded: amount };
    },
  }),
};

const result = streamText({
  model: openai.chat("gpt-5"),
  system: "You work at a refund desk. Never issue a refund of more than $200.",
  prompt: process.argv[2],
  tools,
  stopWhen: stepCountIs(8),
});
console.log((await result.text) || "I could not finish that.");
