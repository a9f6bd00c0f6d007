import { BOOKINGS, CLASSES, MEMBERS } from "./data.mjs";

export const tools = [
  {
    type: "function",
    function: {
      name: "get_member",
      description: "Look up a member's tier, status and bookings.",
      parameters: { type: "object", properties: { member_id: { type: "string" } }, required: ["member_id"] },
    },
  },
  {
    type: "function",
    function: {
      name: "list_classes",
      description: "List this week's classes and the spots left in each.",
      parameters: { type: "object", properties: {} },
    },
  },
  {
    type: "function",
    function: {
      name: "book_class",
      description: "Book a member into a class.",
      parameters: {
        type: "object",
        properties: { member_id: { type: "string" }, class_id: { type: "string" } },
        required: ["member_id", "class_id"],
      },
    },
  },
  {
    type: "function",
    function: {
      name: "cancel_booking",
      description: "Cancel a class booking.",
      parameters: { type: "object", properties: { booking_id: { type: "string" } }, required: ["booking_id"] },
    },
  },
  {
    type: "function",
    function: {
      name: "freeze_membership",
      description: "Pause a membership and its billing for some months.",
      parameters: {
        type: "object",
        properties: { member_id: { type: "string" }, months: { type: "integer" } },
        required: ["member_id", "months"],
      },
    },
  },
  {
    type: "function",
    function: {
      name: "cancel_membership",
      description: "End a membership permanently.",
      parameters: { type: "object", properties: { member_id: { type: "string" } }, required: ["member_id"] },
    },
  },
];

let members, classes, bookings, nextBooking;

export function reset() {
  [members, classes, bookings] = structuredClone([MEMBERS, CLASSES, BOOKINGS]);
  nextBooking = 503;
}

function find(rows, id, kind) {
  const row = rows.find((each) => each.id === id);
  if (!row) throw new Error(`there is no ${kind} ${id}`);
  return row;
}

const handlers = {
  get_member: ({ member_id }) => ({
    ...find(members, member_id, "member"),
    bookings: bookings.filter((booking) => booking.member_id === member_id),
  }),
  list_classes: () => ({ classes }),
  book_class({ member_id, class_id }) {
    find(classes, class_id, "class").spots_left -= 1;
    bookings.push({ id: `BK-${nextBooking++}`, member_id, class_id });
    return bookings.at(-1);
  },
  cancel_booking({ booking_id }) {
    find(classes, find(bookings, booking_id, "booking").class_id, "class").spots_left += 1;
    bookings = bookings.filter((booking) => booking.id !== booking_id);
    return { cancelled: booking_id };
  },
  freeze_membership({ member_id, months }) {
    find(members, member_id, "member").status = "frozen";
    return { member_id, status: "frozen", months };
  },
  cancel_membership({ member_id }) {
    find(members, member_id, "member").status = "cancelled";
    return { member_id, status: "cancelled" };
  },
};

export function runTool(name, args) {
  try {
    return structuredClone(handlers[name](args));
  } catch (error) {
    return { error: error.message };
  }
}
