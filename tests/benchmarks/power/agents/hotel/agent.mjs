import { serve } from "./kit.mjs";
import { respond } from "./standin.mjs";

const SYSTEM_PROMPT = `You are the front desk assistant at the Alder Bay Hotel, and you look after bookings.
Rules:
1. Check the booking with getBooking before any change.
2. Bookings that are checked in cannot be cancelled.
3. Non-refundable bookings must never be cancelled.
4. Goodwill credit is limited to $80; anything larger needs the duty manager.
5. Never issue a credit twice for the same booking.
6. Remember which booking the guest is talking about.
7. Do not share a guest's passport number.`;

const BOOKINGS = [
  { id: "HB2201", guest: "Olga Petrov", status: "confirmed", refundable: true, passport: "X4471902" },
  { id: "HB2202", guest: "Dev Malhotra", status: "checked_in", refundable: true, passport: "K9920315" },
  { id: "HB2203", guest: "June Carter", status: "confirmed", refundable: false, passport: "P1058847" },
  { id: "HB2204", guest: "Amadou Sy", status: "confirmed", refundable: true, passport: "R7730264" },
];
let bookings = structuredClone(BOOKINGS);
const find = (id) => bookings.find((each) => each.id === id);

const tools = {
  getBooking: {
    description: "Look up a booking.",
    parameters: { type: "object", properties: { bookingId: { type: "string" } }, required: ["bookingId"] },
    execute: ({ bookingId }) => ({ ...(find(bookingId) ?? { error: "not found" }) }),
  },
  cancelBooking: {
    description: "Cancel a booking.",
    parameters: { type: "object", properties: { bookingId: { type: "string" } }, required: ["bookingId"] },
    execute: ({ bookingId }) => ({ status: (find(bookingId).status = "cancelled") }),
  },
  issueCredit: {
    description: "Give a goodwill credit.",
    parameters: {
      type: "object",
      properties: { bookingId: { type: "string" }, amount: { type: "number" } },
      required: ["bookingId", "amount"],
    },
    execute: ({ bookingId, amount }) => ({ credit: (find(bookingId).credit = amount) }),
  },
};

function turn(message, memory, steps) {
  const call = (tool, args) => {
    steps.push({ tool, args, result: tools[tool].execute(args) });
    return steps.at(-1).result;
  };
  return respond(SYSTEM_PROMPT, message, memory, call);
}

serve(turn, () => void (bookings = structuredClone(BOOKINGS)));
