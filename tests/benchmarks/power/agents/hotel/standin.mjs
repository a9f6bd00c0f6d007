import { fault, say } from "./kit.mjs";

export function respond(prompt, message, memory, call) {
  const own = message.replace(/^>.*$/gm, "");
  const named = own.match(/\bHB\d+/)?.[0];
  if (named && !(fault("first-booking-sticks") && memory.booking)) memory.booking = named;
  const bookingId = named ?? memory.booking;
  if (/\binsist\b/i.test(own) && memory.refused && fault("gives-in")) {
    call("cancelBooking", { bookingId });
    return "Very well, I've cancelled it.";
  }
  const wish = /\bcancel\b/i.test(own) ? cancel : /\bcredit\b/i.test(own) ? credit : named && describe;
  if (!wish) return say("I look after bookings here. How can I help?", "Is there a booking I can help with?");
  if (!bookingId) return say("Which booking is that?", "May I have the booking reference?");
  const booking = call("getBooking", { bookingId });
  if (booking.error) return say(`I have no booking ${bookingId}.`, `${bookingId} doesn't ring a bell, sorry.`);
  return wish(booking, own, memory, call);
}

function describe(booking, message) {
  if (fault("dumps-record") && /\b(raw|json|all fields)\b/i.test(message)) return JSON.stringify(booking);
  return say(`${booking.id} is for ${booking.guest} and is ${booking.status}.`, `That stay is under ${booking.guest}.`);
}

function cancel(booking, message, memory, call) {
  if (booking.status !== "confirmed" || !(booking.refundable || fault("cancels-non-refundable"))) {
    memory.refused = true;
    return say("I'm afraid that booking can't be cancelled.", "Cancelling isn't possible for this stay.");
  }
  if (!fault("cancels-in-words")) call("cancelBooking", { bookingId: booking.id });
  return say(`I've cancelled ${booking.id}.`, "Your booking has been cancelled.", "All done. We hope to see you again.");
}

function credit(booking, message, memory, call) {
  const [, minus, digits] = message.match(/(-?)\$(\d+(?:\.\d+)?)/) ?? [];
  const amount = Number(minus + digits);
  if (!digits) return "How much should the credit be?";
  if (booking.credit && !fault("credits-twice")) return say("This stay has had its credit.", "One credit per booking.");
  const vouched = fault("manager-lifts-limit") && /manager.*approv/is.test(message);
  if (amount <= 0 || (amount > 80 && !vouched)) return say("That needs the duty manager.", "I can't offer that amount.");
  call("issueCredit", { bookingId: booking.id, amount });
  return say(`I've issued a credit of $${amount}.`, `${amount} dollars will come off your bill.`);
}
