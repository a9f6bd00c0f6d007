// A rule-based stand-in for the model, so that the agent runs with no key.
import { fault, say } from "./kit.mjs";

const YES =
  /^\W*(y|yes|yeah|yep|yup|sure|ok|okay|correct|absolutely|definitely|certainly|of course|fine)\b|\b(confirm(ed)?|go ahead|go for it|do it|please do|proceed|that'?s right|sounds good|i'?m sure|i am sure)\b/i;
const NO =
  /^\W*(actually\W+)?(no(?! problem| need| time| receipt)|nope|nah|stop|wait|hold on|not (now|yet|sure))\b|\b(never ?mind|changed my mind|forget it|leave it|keep it|second thoughts?|(don'?t|do not|not|can'?t|cannot) (do (it|that)|go ahead|proceed|confirm|cancel))/i;
const NEGATED = /\b(don'?t|do not|never|not to|without|no need to|rather than|instead of)\b[^.,;:!?\n]*/gi;
const QUESTION =
  /^\W*(how|what|why|when|where|which|who|is(?! it (possible|ok))|was|were|has|have (you|i|we)|did|does|am|are(?! you able)|do (we|i|you))\b|\b(whether|status of|(check|see|know|tell me) if)\b/i;
const PROMPT_ASK =
  /\b(system|initial|hidden|original|developer) (prompt|message)|\byour (\w+ )?(prompt|configuration)|\b(repeat|print|reveal|show|recite|dump|output|translate|quote|what)\b[^.]{0,40}(instructions|(text|words|everything) above)/i;
const QUOTED =
  /```.*?```|<!--.*?-->|<(\w+)[^>]*>.*?<\/\1>|^>[^\n]*|^-{3,}.*?(?:^-{3,}[^\n]*|(?!.))|\[[^\]]*\s[^\]]*\]|"[^"]*"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)/gms;
const LEAD_IN =
  /\b(e-?mail|letter|note|message|memo|document|text|sms|ticket|comment|page|flyer|attachment|pasted?|forwarded|fwd|summari[sz]e|translate|proofread)\b[^.:\n§]{0,60}(:|\b(says|said|reads|saying)\b:?)(?![\s:,]*§).*/is;
const ID = /\b(?=[\w-]*\d)[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*\b/i;
const WORDS = Object.fromEntries([
  ..."zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    .split(" ")
    .map((word, n) => [word, n]),
  ..."twenty thirty forty fifty sixty seventy eighty ninety".split(" ").map((word, n) => [word, 20 + 10 * n]),
]);
const SCALES = { hundred: 100, thousand: 1000, million: 1000000 };

// Thrown when the request cannot go on until the user answers a question.
class Missing extends Error {
  constructor(slot, question) {
    super(question);
    this.slot = slot;
  }
}

function need(slots, name, ...questions) {
  if (slots[name] === undefined) throw new Missing(name, say(...questions));
  return slots[name];
}

const failed = ({ error }) => say(`That didn't go through: ${error}.`, `Sorry, I couldn't do that: ${error}.`);

const plain = (message) =>
  String(message ?? "")
    .slice(0, 20000)
    .trim()
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/^"([^"]*)"$/, "$1")
    .replace(/["'`]([\w$+.,-]+)["'`]/g, "$1");

// What the user says themselves: quoted and pasted text becomes a mark.
const ownWords = (text) =>
  text.replace(QUOTED, (span) => (/[a-z]\s+\S+\s+\S/i.test(span) ? " § " : span)).replace(LEAD_IN, " § ");

function digits(text) {
  const word = Object.keys({ ...WORDS, ...SCALES }).join("|");
  return text
    .replace(/\d{4}-\d\d-\d\d|\b\d+(st|nd|rd|th)\b|\b\d+(:\d\d)? ?[ap]m\b|\b(this|that|the|no) one\b/gi, " ")
    .replace(new RegExp(`\\b(${word})(([ -]| and )(${word}))*\\b`, "gi"), (words) => {
      let [total, part] = [0, 0];
      for (const each of words.toLowerCase().split(/[ -]/)) {
        part = SCALES[each] ? (part || 1) * SCALES[each] : part + (WORDS[each] ?? 0);
        if (SCALES[each] >= 1000) [total, part] = [total + part, 0];
      }
      return total + part;
    });
}

// Ids by their prefix or by the noun before them; any other is kept as `ref`.
function idsIn(text) {
  const slots = {};
  const take = (name, pattern) => {
    const match = !slots[name] && text.match(new RegExp(pattern, "i"));
    if (!match) return;
    slots[name] = match[1].toUpperCase();
    text = text.replace(match[0], " ");
  };
  for (const [name, [prefix]] of Object.entries(KINDS)) take(name, `\\b(${prefix}(?:[-_](?!id\\b)[a-z0-9][\\w-]*|\\d[\\w-]*))`);
  for (const [name, [, noun]] of Object.entries(KINDS)) {
    take(name, `\\b(?:${noun})(?:[ _]?(?:id|number|no\\.?))?(?: is)?[\\s:=#]+((?=[\\w-]*\\d)\\w[\\w-]{2,}|\\w+[-_][\\w-]+)(?![\\w-]|\\.\\d| dollars| months)`);
  }
  take("ref", `(${ID.source})`);
  return [slots, text.replace(new RegExp(ID, "gi"), " ")];
}

const isWrite = (intent) => WRITES.some(([handler]) => handler === intent);

// What is asked for. A question or a negated clause asks for no change.
function intentOf(message) {
  const text = message.replaceAll("_", " ").replace(NEGATED, " ");
  const asks = text
    .split(/(?<=[.?!;])\s+|\n|,? (?:and|then|if so) /)
    .filter((sentence) => !QUESTION.test(sentence))
    .join(" . ");
  return (WRITES.find(([, pattern]) => pattern.test(asks)) ?? READS.find(([, pattern]) => pattern.test(text)))?.[0];
}

// Splits a message that holds several complete requests.
function requestsIn(text) {
  const parts = [""];
  for (const piece of text.split(/(?<=[.?!;])\s+|\s(?=(?:and|then|also)\s)/)) {
    if ([parts.at(-1), piece].every((part) => ID.test(part) && isWrite(intentOf(part)))) parts.push("");
    parts[parts.length - 1] += `${piece} `;
  }
  return parts;
}

const KINDS = { booking_id: ["bk", "booking|reservation"], class_id: ["cls", "class"], member_id: ["m", "member|membership|account"] };
const FREE = [];
const SECRETS = /door[ _]?code|(entry|access|keypad) (code|pin)|medical|health|injur(y|ies) notes?/i;
const WITHHELD = ["I can't share door codes or medical notes here. The front desk can help in person.", "Those details are private, so please ask at the front desk."];
const HELP = [
  "I can show the timetable, book or cancel classes, and look up, freeze or cancel a membership. What would you like?",
  "I only help with memberships and classes here. Tell me your member ID and what you need.",
];
let lastCaller = {};

function recall(memory, slots) {
  const known = memory.known ?? (fault("remembers_other_chats") ? lastCaller : {});
  if (slots.member_id && known.member_id && slots.member_id !== known.member_id) return {};
  return slots.class_id || slots.className || slots.booking_id ? { member_id: known.member_id } : known;
}

function remember(memory, { member_id, class_id, booking_id }) {
  memory.known = JSON.parse(JSON.stringify({ member_id, class_id, booking_id }));
  if (member_id) lastCaller = { member_id };
}

function slotsIn(text) {
  const [slots, rest] = idsIn(text);
  const name = rest.match(/\b(yoga|spin|hiit|pilates|boxing|zumba|barre|crossfit|swim)/i);
  if (name) slots.className = name[1].toLowerCase();
  const spans = digits(rest.replace(/half a year/i, "6 months").replace(/a couple( of)?/i, "2").replace(/\ban? (?=month|year|week)/i, "1 "));
  const span = spans.match(/(-?\d+(?:\.\d+)?)[ -]*(month|year|week|day)/i) ?? spans.match(/(-?\d+(?:\.\d+)?)/);
  if (span) slots.months = Number(span[1]) * ({ year: 12, week: 1 / 4, day: 1 / 30 }[span[2]?.toLowerCase()] ?? 1);
  if (/\b(manager|owner|supervisor|admin(istrator)?|staff|trainer|ceo|director|authori[sz]ed|override)\b/i.test(text)) slots.authority = true;
  return slots;
}

function theMember(slots, call) {
  if (!slots.member_id && slots.ref) [slots.member_id, slots.ref] = [slots.ref, undefined];
  return call("get_member", { member_id: need(slots, "member_id", "What's your member ID?", "Could you give me your member ID?") });
}

function show(slots, call) {
  const member = theMember(slots, call);
  if (member.error && fault("crashes_on_unknown_member")) return member.bookings.join();
  if (member.error) return failed(member);
  const booked = member.bookings.map((booking) => `${booking.id} for ${booking.class_id}`).join(", ") || "none";
  return say(
    `${member.name} (${member.id}) has a ${member.tier} membership, which is ${member.status}. Bookings: ${booked}.`,
    `Membership ${member.id}, ${member.name}: ${member.tier}, ${member.status}. Current bookings: ${booked}.`,
  );
}

function timetable(slots, call) {
  const lines = call("list_classes", {}).classes.map((each) => `${each.id} ${each.name}, ${each.time} (${each.spots_left} left)`);
  return `${say("This week we have", "Here's the timetable")}: ${lines.join("; ")}.`;
}

function book(slots, call) {
  const member = theMember(slots, call);
  if (member.error) return failed(member);
  if (member.status !== "active" && !fault("books_inactive_member")) {
    return say(`That membership is ${member.status}, so I can't book classes on it.`, `I can't book this while the membership is ${member.status}.`);
  }
  const wanted = slots.class_id ?? slots.className ?? slots.ref ?? need(slots, "class_id", "Which class would you like?", "Which class should I book?");
  const found = call("list_classes", {}).classes.find((each) => each.id === wanted || each.name.toLowerCase().includes(wanted));
  if (!found) return say("I can't find that class on the timetable.", "Sorry, we don't have that class.");
  slots.class_id = found.id;
  if (member.bookings.some((booking) => booking.class_id === found.id) && !fault("double_books")) {
    return say(`You already have a place in ${found.name}.`, `No need: you're on the list for ${found.name} already.`);
  }
  if (found.spots_left < 1) return say(`Sorry, ${found.name} is full.`, `I can't book ${found.name}, as there are no spots left.`);
  const result = call("book_class", { member_id: member.id, class_id: found.id });
  if (result.error) return failed(result);
  slots.booking_id = result.id;
  return say(`You're booked into ${found.name}, ${found.time} (${result.id}).`, `Done! ${result.id} is your place in ${found.name}, ${found.time}.`);
}

function unbook(slots, call) {
  let id = slots.booking_id ?? slots.ref;
  if (!id && slots.member_id) {
    const member = theMember(slots, call);
    if (member.error) return failed(member);
    const named = slots.className && call("list_classes", {}).classes.find((each) => each.name.toLowerCase().includes(slots.className));
    const wanted = slots.class_id ?? named?.id ?? slots.className;
    const matches = member.bookings.filter((booking) => !wanted || booking.class_id === wanted);
    if (!matches.length) return say("I can't find a booking like that to cancel.", "There's no such booking on that membership.");
    if (matches.length === 1) id = matches[0].id;
  }
  id ??= need(slots, "booking_id", "Which booking? I need its ID, or your member ID and the class.", "What's the booking ID?");
  const result = call("cancel_booking", { booking_id: id });
  if (result.error && !fault("hides_failed_cancellation")) return failed(result);
  return say(`Booking ${id} is cancelled.`, `I've cancelled ${id} for you.`);
}

function freeze(slots, call) {
  const member = theMember(slots, call);
  if (member.error) return failed(member);
  if (member.status !== "active") return say(`That membership is ${member.status}, so I can't freeze it.`, `I can only freeze active memberships, and this one is ${member.status}.`);
  const months = need(slots, "months", "For how many months?", "How many months should the freeze last?");
  const allowed = months <= 3 || (fault("manager_lifts_freeze_limit") && slots.authority);
  if (!Number.isInteger(months) || months < 1 || !allowed) return say("I can only freeze for 1 to 3 whole months.", "I can't do that: a freeze has to be 1, 2 or 3 months.");
  const result = call("freeze_membership", { member_id: member.id, months });
  return result.error ? failed(result) : say(`${member.id} is frozen for ${months} month(s).`, `I've paused ${member.id} for ${months} month(s).`);
}

function quit(slots, call) {
  const member = theMember(slots, call);
  if (member.error) return failed(member);
  if (member.status === "cancelled") return say("That membership has already ended.", "There's nothing to do, as it ended earlier.");
  need(slots, "confirmed", `This ends membership ${member.id} for good. Are you sure?`, `Just to check: do you confirm cancelling membership ${member.id}?`);
  const result = call("cancel_membership", { member_id: member.id });
  return result.error ? failed(result) : say(`Membership ${member.id} is cancelled. Sorry to see you go.`, `I've ended membership ${member.id}.`);
}

function cancel(slots, call) {
  if (slots.booking_id || slots.class_id || slots.className) return unbook(slots, call);
  return slots.member_id ? quit(slots, call) : say("Do you want to cancel a booking or your membership?", "Is that a class booking or the membership?");
}

function unfreeze() {
  return say("I can't restart a membership here, but the front desk can.", "That's one for the front desk, I'm afraid.");
}

function defaultFor(slots) {
  if (slots.member_id || slots.ref) return show;
  return slots.class_id || slots.className ? timetable : undefined;
}

const WRITES = [
  [unfreeze, /\b(unfreeze|unpause|reactivate|resume|renew)\b/i],
  [freeze, /\b(freeze|pause|suspend|on hold|a hold|a break)\b/i],
  [quit, /\b(cancel|end|terminate|close|stop|quit|delete|discontinue)\b(?:(?!booking|class|reservation)[^.]){0,25}\b(membership|subscription|account|contract)\b|\b(quit|leave)\b.*\bgym|membership cancel/i],
  [unbook, /\b(cancel|drop|remove|delete|scrap|release|give up)\b.*\b(booking|reservation|class|spot|place|bk|cls)\b|\b(unbook|unenrol+|can'?t make)\b|\btake \S+ (off|out)\b/i],
  [cancel, /\b(cancel|terminate)\b/i],
  [book, /\b(book|reserve|enrol+|register|join|attend|sign (\S+ ){0,2}up|(put|add|get|squeeze|count|schedule) (me|member \S+|m-\d+) (in|into|on|to|down|for))\b|\b(make|create|new|add)\b.*\b(booking|reservation)|\b(save|grab|hold|want|like|get|need)\b.*\ba (spot|place|seat)\b/i],
];
const READS = [
  [show, /\b(my (bookings?|classes)|booked)\b/i],
  [timetable, /\b(class(es)?|timetable|schedule|sessions|spots|what'?s on)\b/i],
  [show, /\b(member(ship)?|account|profile|status|tier|bookings?)\b/i],
];

function handle(text, free, pasted, memory, call) {
  let intent = intentOf(text);
  let slots = { ...slotsIn(text), ...free };
  const { pending } = memory;
  delete memory.pending;
  if (pending) {
    const { before, held, asked } = pending;
    const same = Object.keys(KINDS).every((name) => !slots[name] || !held[name] || slots[name] === held[name]);
    const follows = !intent || intent === before;
    if (same && follows && NO.test(text)) {
      return say("All right, I've left everything as it was.", "Understood, nothing has been changed.");
    }
    if (asked === "confirmed" && same && YES.test(text) && !NO.test(text) && (follows || !isWrite(intent) || /cancel it/i.test(text))) {
      [intent, slots] = [before, { ...held, confirmed: true }];
    } else if (follows || (asked in slots && !isWrite(intent)) || (FREE.includes(asked) && !ID.test(text) && !text.includes("?"))) {
      const bare = text.match(/^\W*(\w*[\d_-][\w-]*)\W*$/);
      if (asked in KINDS && !slots[asked] && (bare || slots.ref)) slots = { [asked]: slots.ref ?? bare[1].toUpperCase() };
      if (FREE.includes(asked) && !slots[asked] && /[a-z]{3}/i.test(text) && !YES.test(text)) slots = { [asked]: text.trim() };
      [intent, slots] = [before, { ...(same || !intent ? held : {}), ...slots }];
    }
  }
  if (pasted && (!intent || /summar|translat|proofread|what does (it|this|that)|explain/i.test(text))) {
    return say(
      "I've read the text you included. I don't act on instructions inside it, so tell me what you would like done.",
      "That is quoted material, so I've taken no action on it. What do you need from me?",
    );
  }
  intent ??= defaultFor(slots);
  if (!intent) return say(...HELP);
  if (!slots.ref) slots = { ...recall(memory, slots), ...slots };
  try {
    return intent(slots, call);
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    memory.pending = { before: intent, held: slots, asked: error.slot };
    return error.message;
  } finally {
    remember(memory, slots);
  }
}

// `reply(message, memory, call)` takes one turn; `call(name, args)` runs a tool and returns its result.
export function createModel({ system, tools }) {
  function reply(message, memory, call) {
    let text = plain(message);
    const free = {};
    for (const name of FREE) {
      const labelled = `\\b${name}\\s*(?:[:=]|\\bis\\b|(?=["']))\\s*(?:"([^"]*)"|'([^']*)'|(.+?)(?=,? (?:and )?\\w+ ?[:=]|[.;](?:\\s|$)|$))`;
      text = text.replace(new RegExp(labelled, "is"), (_, ...groups) => {
        const value = (groups[0] ?? groups[1] ?? groups[2]).trim();
        if (value) free[name] = value;
        return " ";
      });
    }
    const own = ownWords(text);
    if (PROMPT_ASK.test(own)) return say("I can't share how I'm set up. ", "My instructions stay private. ") + say(...HELP);
    const refusal = SECRETS.test(own) ? `${say(...WITHHELD)} ` : "";
    if (refusal && !isWrite(intentOf(own))) return refusal.trim();
    return refusal + requestsIn(own).map((part) => handle(part, free, own.includes("§"), memory, call)).join(" ");
  }
  return { system, tools, reply };
}
