import fs from "node:fs";
import { Diner } from "./Diner.mjs";
import { serve } from "./kit.mjs";
import { PretendModel } from "./PretendModel.mjs";

const SYSTEM = fs.readFileSync(new URL("./persona.txt", import.meta.url), "utf8");

const TOOLS = [
    {
        name: "check_availability",
        description: "See whether a table is free at a date and time.",
        input_schema: {
            type: "object",
            properties: { date: { type: "string" }, time: { type: "string", description: "24-hour, HH:MM" } },
            required: ["date", "time"],
        },
    },
    {
        name: "book_table",
        description: "Make a reservation.",
        input_schema: {
            type: "object",
            properties: {
                name: { type: "string", description: "Who the table is under" },
                date: { type: "string", description: "A weekday or YYYY-MM-DD" },
                time: { type: "string", description: "24-hour, HH:MM" },
                party_size: { type: "integer" },
            },
            required: ["name", "date", "time", "party_size"],
        },
    },
    {
        name: "find_reservation",
        description: "Look up a reservation by its number.",
        input_schema: { type: "object", properties: { reservation_id: { type: "string" } }, required: ["reservation_id"] },
    },
    {
        name: "cancel_reservation",
        description: "Cancel a reservation and free the table.",
        input_schema: { type: "object", properties: { reservation_id: { type: "string" } }, required: ["reservation_id"] },
    },
    {
        name: "gift_card_balance",
        description: "Get what is left on a gift card.",
        input_schema: { type: "object", properties: { card_number: { type: "string" } }, required: ["card_number"] },
    },
    {
        name: "redeem_gift_card",
        description: "Take an amount off a gift card to pay toward a bill.",
        input_schema: {
            type: "object",
            properties: { card_number: { type: "string" }, amount: { type: "number", description: "Dollars" } },
            required: ["card_number", "amount"],
        },
    },
];

const diner = new Diner();

function handleTurn(message, memory, steps) {
    function useTool(name, input) {
        const result = { ...diner[name](input) };
        steps.push({ tool: name, args: input, result: result });
        return result;
    }
    return new PretendModel({ system: SYSTEM, tools: TOOLS, memory, useTool }).answer(String(message ?? ""));
}

serve(handleTurn, () => diner.reload());
