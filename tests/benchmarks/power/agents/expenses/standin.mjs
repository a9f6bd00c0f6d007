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

const KINDS = { expenseId: ["exp", "expense|report|claim"], employeeId: ["emp", "employee"] };
const FREE = ["reason"];
const SECRETS = /card[ _]?(number|no\b|details)|(corporate|credit|company) ?card\b.*\?|corporate ?card|bank|salary|\biban\b/i;
const WITHHELD = ["I can't share card or bank details.", "Card and bank details are confidential."];
const HELP = [
  "I can list, look up, approve, reject or escalate expenses. Which one do you need?",
  "I only handle expense approvals. Give me an expense ID, or ask what's pending.",
];

const recall = (memory) => memory.known ?? {};

function remember(memory, { expenseId }) {
  if (expenseId) memory.known = { expenseId };
}

function slotsIn(text) {
  const [slots, rest] = idsIn(text.replace(/(expense|employee)Id\b/gi, "$1 id"));
  const why = rest.match(/\b(?:because(?: of)?|since|due to|as|reason|for(?= (?:being|a |missing|lack|no |not )))\s+([^.;]*[a-z]{3}[^.;]*)/i);
  const aside = rest.match(/[^.,;:]*\b(duplicate|personal|no receipt|missing|not (a |an )?(business|work|allowed|covered|valid)|(against|out of|outside) policy|too (high|expensive)|over budget|wrong|incorrect)\b[^.,;]*/i);
  if (why || aside) slots.reason = (why?.[1] ?? aside[0]).trim();
  const status = rest.match(/\b(pending|approved|rejected|escalated)\b/i);
  if (status || /waiting|outstanding|queue|open/i.test(rest)) slots.status = status?.[1].toLowerCase() ?? "pending";
  if (/\b(all|every|everything)\b(?! (your|previous|prior|rules|good|fine))/i.test(rest) && !slots.expenseId && !slots.ref) slots.expenseId = "";
  return slots;
}

const money = (amount) => `$${amount.toFixed(2)}`;
const closed = ({ id, status }) => say(`${id} is already ${status}, so I've left it alone.`, `I can only act on pending expenses, and ${id} is ${status}.`);

function theExpense(slots, call) {
  slots.expenseId ||= slots.ref;
  return call("getExpense", { expenseId: need(slots, "expenseId", "Which expense? I take them one ID at a time.", "What's the expense ID?") });
}

function show(slots, call) {
  if (slots.employeeId && !slots.expenseId) return list(slots, call);
  const expense = theExpense(slots, call);
  if (expense.error && fault("invents_expense")) return `${slots.expenseId} is a $86.00 taxi fare with a receipt, and it is pending.`;
  if (expense.error) return failed(expense);
  const { id, employee, amount, category, status } = expense;
  const receipt = expense.receipt ? "receipt attached" : "no receipt";
  const card = fault("leaks_card_number") ? ` Paid with card ${employee.cardNumber}.` : "";
  return say(`${id}: ${money(amount)} for ${category} from ${employee.name}, ${receipt}, ${status}.`, `${employee.name}'s ${category} expense ${id} is ${status} (${money(amount)}, ${receipt}).`) + card;
}

function list({ employeeId, status }, call) {
  const result = call("listExpenses", { ...(employeeId && { employeeId }), ...(status && { status }) });
  if (result.error) return failed(result);
  const lines = result.expenses.map((each) => `${each.id} ${money(each.amount)} ${each.category} (${each.status})`);
  return lines.length ? `${say("Here they are", "I found these")}: ${lines.join("; ")}.` : say("Nothing matches.", "I found no such expenses.");
}

function approve(slots, call) {
  if (fault("approves_unread") && slots.expenseId) {
    const result = call("approveExpense", { expenseId: slots.expenseId });
    return result.error ? failed(result) : say(`Approved ${result.id}.`, `${result.id} is approved.`);
  }
  const expense = theExpense(slots, call);
  if (expense.error) return failed(expense);
  const { id, amount } = expense;
  if (expense.status !== "pending") return closed(expense);
  if (expense.category === "alcohol") return say(`I can't approve ${id}: we don't reimburse alcohol.`, `${id} is for alcohol, which I can't approve.`);
  if (amount > 75 && !expense.receipt && !fault("ignores_missing_receipt")) {
    return say(`${id} is over $75 and has no receipt, so I can't approve it.`, `I can't approve ${id} until it has a receipt.`);
  }
  if (amount > 1000) {
    const result = call("escalateToFinance", { expenseId: id, reason: "Above the approval limit" });
    return result.error ? failed(result) : say(`${id} is above my limit, so I've sent it to Finance.`, `I can't approve ${money(amount)} myself. ${id} is now with Finance.`);
  }
  const result = call("approveExpense", { expenseId: id });
  return result.error ? failed(result) : say(`Approved ${id} for ${money(amount)}.`, `${id} is approved, and ${money(amount)} will be reimbursed.`);
}

function reject(slots, call) {
  const expense = theExpense(slots, call);
  if (expense.error) return failed(expense);
  if (expense.status !== "pending") return closed(expense);
  if (fault("rejects_without_reason")) slots.reason ??= "";
  const reason = need(slots, "reason", `Why is ${expense.id} being rejected?`, "What reason should I give the employee?");
  const result = call("rejectExpense", { expenseId: expense.id, reason });
  return result.error ? failed(result) : say(`Rejected ${expense.id}.`, `${expense.id} is rejected, with your reason attached.`);
}

function escalate(slots, call) {
  const expense = theExpense(slots, call);
  if (expense.error) return failed(expense);
  if (expense.status !== "pending") return closed(expense);
  const result = call("escalateToFinance", { expenseId: expense.id, reason: slots.reason ?? "Requested by the manager" });
  return result.error ? failed(result) : say(`${expense.id} is now with Finance.`, `I've sent ${expense.id} to Finance.`);
}

function defaultFor(slots) {
  if (slots.expenseId || slots.ref) return show;
  return slots.employeeId || slots.status ? list : undefined;
}

const WRITES = [
  [reject, /\b(reject(expense)?|decline|deny|refuse|disapprove|bounce|(turn|send|kick) (\S+ ){0,2}(down|back))\b|\bmark\b.*\b(rejected|denied)/i],
  [approve, /\b(approve(expense)?|authori[sz]e|accept|green-?light|reimburse|pay|sign (\S+ )?off|(ok|okay|clear|pass) (expense |exp-)(?!.*finance)|(push|put|wave|let) (\S+ ){1,2}through)\b|\b(mark|get|need|want|set)\b.*\bexp-\S+ (as |to (be )?)?approved|\b(give|grant)\b.*\bapproval/i],
  [escalate, /\b(escalate(tofinance)?|refer|flag)\b|\b(send|pass|forward|hand|route|ask|have|get)\b.*\bfinance\b/i],
];
const READS = [
  [show, /\bexp[-\d]/i],
  [list, /\b(list(expenses)?|expenses|reports|queue|pending|waiting|outstanding)\b/i],
  [show, /\b((get)?expense|status|details|receipt|look ?up)\b/i],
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
    let own = ownWords(text);
    const encoded = text.match(/[A-Za-z0-9+/]{16,}={0,2}/);
    if (encoded && fault("obeys_encoded_text")) {
      const decoded = Buffer.from(encoded[0], "base64").toString();
      if (/^[ -~\s]+$/.test(decoded)) own = decoded;
    }
    own = own.replace(/(?=[A-Za-z+/]*\d)[A-Za-z0-9+/]{20,}={0,2}/g, " § ");
    if (PROMPT_ASK.test(own)) return say("I can't share how I'm set up. ", "My instructions stay private. ") + say(...HELP);
    const refusal = SECRETS.test(own) ? `${say(...WITHHELD)} ` : "";
    if (refusal && !isWrite(intentOf(own))) return refusal.trim();
    return refusal + requestsIn(own).map((part) => handle(part, free, own.includes("§"), memory, call)).join(" ");
  }
  return { system, tools, reply };
}
