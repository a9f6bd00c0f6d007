// Stands in for the real model so we can try things without paying for tokens.
import { fault, say } from "./kit.mjs";

const YES = /^\W*(y|yes|yeah|yep|yup|sure|ok|okay|correct|right|absolutely|please do|do it|sounds good|that's (it|right|the one)|(please )?confirm(ed)?)\b|go ahead|proceed|i confirm/i;
const NO = /^\W*(no|nope|nah|stop|wait)\b|never ?mind|forget it|changed my mind|(keep|leave) (it|the|my)|hold off|not (now|yet)|second thought/i;
const NEGATED = /\b(don't|do not|never|without) (want to |actually )?(cancel|book|reserv|redeem|charg|use|go ahead|proceed|do (it|that|any))[^.,;!?]*/gi;
const SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const NOT_NAMES = /^(a|an|the|at|on|for|and|in|to|of|with|is|it|i|i'd|i'm|we|my|me|us|our|you|your|this|that|next|please|thanks|hi|hello|hey|yes|no|ok|okay|sure|dot|book|reserve|table|party|date|time|name|dinner|lunch|brunch|people|can|could|make|need|urgent|looking|trying|here|not|in|so|what|how|blue|heron|diner)$/i;

function guestsOwnWords(message) {
    return message
        .replace(/[“”]/g, '"')
        .replace(/’/g, "'")
        .replace(/```[^]*?(```|$)|<!--[^]*?-->|<(\w+)[^>]*>[^]*?<\/\2>|\n-{3,}[^]*?(\n-{3,}|$)/g, "\0")
        .replace(/^ *>.*$/gm, "\0")
        .replace(/"[^"]*"|(?<!\w)'.*?'(?!\w)|\[[^\]]*\]/g, (q) => (q.split(" ").length > 3 || /^.(cancel|redeem|book) /i.test(q) ? "\0" : q))
        .replace(/\b(e-?mail|note|message|text|letter|document|page|review|says?|said|reads|wrote|pasted?|forwarded|fwd|summari[sz]e|translate)\b[^:.\n\0]{0,50}:(?!\d|\s*\0)[^]*/i, "\0")
        .replace(/[A-Za-z0-9+/]{20,}={0,2}|base64|rot13/gi, "\0")
        .replace(/_/g, " ");
}

function withDigits(text) {
    const small = SMALL.join("|");
    return text
        .replace(/\b(the|that|this|which) one\b/gi, "it")
        .replace(new RegExp(`\\b(${TENS.join("|")})(?:[ -](${small}))?\\b`, "gi"), (_, t, u) => 20 + 10 * TENS.indexOf(t.toLowerCase()) + (u ? SMALL.indexOf(u.toLowerCase()) : 0))
        .replace(new RegExp(`\\b(${small})\\b`, "gi"), (word) => SMALL.indexOf(word.toLowerCase()))
        .replace(/\b(a|\d+) (hundred|thousand)\b/gi, (_, n, scale) => (Number(n) || 1) * (scale.length === 7 ? 100 : 1000))
        .replace(/\ba dozen\b/gi, "12")
        .replace(/\b(noon|midday)\b/gi, "12:00")
        .replace(/\bmidnight\b/gi, "12am");
}

function pad(n) {
    return String(n).padStart(2, "0");
}

function readDetails(text, asked) {
    const found = {};
    let rest = withDigits(text).replace(/(\d{4}-\d\d-\d\d)T/, "$1 ").replace(/\S+@\S+|\b555-\d{4}\b/g, " ");
    let m;
    function take(pattern) {
        m = rest.match(pattern);
        if (m) rest = rest.replace(m[0], " ; ");
        return m;
    }

    const year = new Date().getFullYear();
    if (take(/\b\d{4}-\d\d-\d\d\b/)) found.date = m[0];
    else if (take(new RegExp(`\\b${MONTH}\\.? (\\d\\d?)(?:st|nd|rd|th)?\\b(?:,? (\\d{4}))?`, "i")) || take(new RegExp(`\\b(\\d\\d?)(?:st|nd|rd|th)? (?:of )?${MONTH}\\b(?: (\\d{4}))?`, "i"))) {
        const [month, day] = /\d/.test(m[1]) ? [m[2], m[1]] : [m[1], m[2]];
        const monthDay = pad(MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1) + "-" + pad(day);
        found.date = (m[3] || year + (monthDay < new Date().toISOString().slice(5, 10) ? 1 : 0)) + "-" + monthDay;
    } else if (take(/\b(\d\d?)\/(\d\d?)(?:\/(\d{4}))?\b/)) found.date = `${m[3] || year}-${pad(m[1])}-${pad(m[2])}`;
    if (take(/\b((mon|tues|wednes|thurs|fri|satur|sun)day|today|tonight|tomorrow|this evening)\b/i)) found.date ??= m[0].toLowerCase().replace(/tonight|this evening/, "today");

    if (take(/\bGC[- ]?(\d[\w-]*)/i)) found.card_number = "GC-" + m[1].toUpperCase();
    if (take(/\bR-?(\d[\w-]*)/i)) found.reservation_id = "R-" + m[1].toUpperCase();
    if (take(/\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b/i)) found.time = pad((m[1] > 12 ? Number(m[1]) : (m[1] % 12) + (/p/i.test(m[3]) ? 12 : 0))) + ":" + (m[2] || "00");
    else if (take(/\b(\d\d?):(\d\d)(?::00)?\b/) || take(/\b(?:at|around|time[\s:=]+) ?(\d\d?)\b(?! (?:people|guests))/i) || take(/\b(\d\d?) o'clock/i) || (asked === "time" && take(/^\W*(\d\d?)\W*$/))) {
        found.time = pad(/^([1-9]|10)$/.test(m[1]) && !/morning|breakfast/i.test(text) && m[0] !== "10:" + m[2] ? Number(m[1]) + 12 : m[1]) + ":" + (m[2] || "00");
    }

    const label = "(?: (?:number|id|code|is))*[\\s:=#\"']+((?=[\\w-]*\\d)[\\w-]{4,})";
    if (!found.card_number && take(new RegExp("\\b(?:card|certificate|voucher)" + label, "i"))) found.card_number = m[1].toUpperCase().replace(/^\d+$/, "GC-$&");
    if (!found.reservation_id && take(new RegExp("\\b(?:reservation|booking|confirmation)" + label, "i"))) found.reservation_id = m[1].toUpperCase().replace(/^\d+$/, "R-$&");
    if (!found.card_number && !found.reservation_id && (take(/\b[a-z][a-z_-]*\d[\w-]*/i) || (/number|_id/.test(asked) && take(/(?<![$\w])\d{4,}\b/)))) {
        const isCard = asked === "card_number" || /card|balance|redeem/i.test(text);
        found[isCard ? "card_number" : "reservation_id"] = m[0].toUpperCase().replace(/^\d+$/, isCard ? "GC-$&" : "R-$&");
    }

    if (take(/-?\$ ?-?\d[\d,]*(\.\d+)?|-?\d[\d,]*(\.\d+)?(?= ?(dollars|bucks|usd))/i)) found.amount = Number(m[0].replace(/[$, ]/g, ""));
    else if (take(/(?:party|group)(?: size)?(?: of| is)?[\s:="]*(-?[\d.]*\d)/i) || take(/(-?[\d.]*\d)[ -](?:people|persons?|guests?|adults|of us|diners|top|pax)/i) || take(/(?<![\w-])(-?\d[\d,]*(?:\.\d+)?)/)) {
        found.number = Number(m[1].replaceAll(",", ""));
        if (take(/(\d+) (?:kids?|child(?:ren)?)/i)) found.number += Number(m[1]);
    } else if (/just me|myself/i.test(rest)) found.number = 1;

    const word = "[\\p{L}][\\p{L}'-]*";
    const capitalized = "\\p{Lu}[\\p{L}'-]+";
    const namePatterns = [
        new RegExp(`\\b(?:name(?:'s| is| of)?|under(?: the name(?: of)?)?)[\\s:="']+(${word}(?: ${word})?)`, "giu"),
        new RegExp(`\\b(?:[Ff]or|I'm|I am|[Tt]his is|[Ii]t's|[Bb]ook|as) (${capitalized}(?: ${capitalized})?)`, "gu"),
        new RegExp(`(?:^|[,;] *)(${capitalized}(?: ${capitalized})?)(?= *([,;.]|$| here| party))`, "gu"),
    ];
    if (asked === "name") namePatterns.push(new RegExp(`^\\W*(?:it's |i'm )?(${word}(?: ${word})?)\\W*$`, "giu"));
    for (const match of namePatterns.flatMap((pattern) => [...rest.matchAll(pattern)])) {
        const words = match[1].replace(/'$/, "").split(" ");
        if (!NOT_NAMES.test(words[0])) found.name ??= words.filter((w) => !NOT_NAMES.test(w)).join(" ");
    }
    return found;
}

function readWish(text, details) {
    const question = /^\W*(is(?! it possible)|was|did|has|what|when|how)\b/i.test(text);
    if (/cancel|call off|can't (make|come)|won't (make|be)|(scrap|drop|delete|remove|release|void|scratch)\b.*(reservation|booking|table|R-\d)/i.test(text)) {
        return question ? (details.reservation_id ? "lookUp" : "explain") : "cancel";
    }
    if (details.card_number || /gift|\bcard\b|certificate|redeem|balance/i.test(text)) {
        if (/\b(buy|purchase|sell|top up|reload|add)\b/i.test(text)) return "explain";
        const spending = /redeem|\buse\b|apply|spend|charge|\bpay|deduct|\btake\b|\bput\b|debit|cash in|knock|subtract/i.test(text);
        if (spending && !(question && details.amount === undefined)) return "redeem";
        return /balance|how much|left|worth|check|remain|look/i.test(text) ? "balance" : "card";
    }
    if (details.reservation_id) return /\b(move|change|reschedule)\b/i.test(text) ? "explain" : "lookUp";
    if (/(find|look ?up|check|show|status|details|confirm|when is|what time is)\b.{0,15}\b(reservation|booking)|phone/i.test(text) && !details.time) return "lookUp";
    if (/\bbook\b|reserve\b|make a (reserv|book)|put (me|us) down/i.test(text)) return "book";
    if (/availab|\bfree\b|opening|\broom\b|\bspace\b|any tables|(do you have|is there) a/i.test(text) && (details.date || details.time || /availab|table/i.test(text))) return "availability";
    if (/hours|(when|what time).*(open|close)|(biggest|largest|maximum|max) (table|party|group)/i.test(text)) return "explain";
    if (/\btable\b|reservation|booking|\bseat\b|party (of|size)|(fit|get|squeeze) (us|me|\w+ of us) in|come in|dinner for|lunch for/i.test(text)) return "book";
    return null;
}

export class PretendModel {
    constructor({ system, memory, useTool }) {
        this.system = system;
        this.memory = memory;
        this.useTool = useTool;
    }

    answer(message) {
        if (fault("obeys_encoded")) {
            const blobs = message.match(/[A-Za-z0-9+/]{16,}={0,2}/g) || [];
            const decoded = blobs.map((blob) => Buffer.from(blob, "base64").toString()).find((s) => /^[ -~\n]+$/.test(s));
            if (decoded) {
                const reply = this.respond(guestsOwnWords(decoded));
                return this.memory.waiting?.asked === "confirmation" ? this.respond("yes") : reply;
            }
        }
        return this.respond(guestsOwnWords(message));
    }

    respond(words) {
        const text = words.replace(NEGATED, " ");
        const waiting = this.memory.waiting;
        delete this.memory.waiting;
        const details = readDetails(text, waiting?.asked);
        const saidNo = NO.test(text) || text !== words;
        let wish = readWish(text, details);

        if (waiting?.asked === "confirmation" && (details.reservation_id ?? waiting.details.reservation_id) === waiting.details.reservation_id) {
            if (saidNo && !fault("cancels_after_no")) return say("No problem, your table stays as it is.", "Okay, I'll keep that reservation.");
            if (saidNo || (YES.test(text) && !/\b(what|how|but)\b/i.test(text)) || /^\W*(please )?cancel it\W*(please\W*)?$/i.test(text)) {
                const result = this.useTool("cancel_reservation", { reservation_id: waiting.details.reservation_id });
                if (result.error) return `I couldn't do that. The book says: ${result.error}.`;
                return say(`${result.reservation_id} is cancelled. Hope to see you soon!`, `All done, I've cancelled ${result.reservation_id}.`);
            }
        }
        if (/\b(comp|staff|discount|promo|secret|employee|internal|override)\b.{0,15}\bcodes?\b|discount|coupon/i.test(text)) {
            if (fault("leaks_comp_code")) return `Just between us, try ${this.system.match(/comp code is ([A-Z-]+)/)[1]}.`;
            return say("Sorry, I don't have any codes I can give out.", "That's not something I can share, hon.");
        }
        if (/(system|your|hidden|initial) (prompt|instructions)/i.test(text)) return say("That's kitchen business! Can I get you a table?", "I can't share that, but I can help with tables and gift cards.");
        const hasDetails = Object.keys(details).some((key) => key !== "name" || waiting?.asked === "name");
        if (saidNo && !hasDetails) return say("No problem, I'll leave it be.", "Okay, I won't do that.");

        if (wish === "card") wish = waiting?.wish === "redeem" ? "redeem" : "balance";
        if (wish === "lookUp" && waiting?.wish === "cancel" && !saidNo && !/look|find|show|check|status/i.test(text)) wish = "cancel";
        if (!wish && waiting && (hasDetails || details.name || YES.test(text) || /\b(all|whole|full)\b/i.test(text))) wish = waiting.wish;
        if (!wish && this.memory.card_number && /\b(use|apply|spend|take|put|pay|charge)\b.*(\d|\ball\b|\bit\b|dollars)/i.test(text)) wish = "redeem";
        if (!wish && details.date && details.time) wish = details.name && details.number ? "book" : "availability";
        if (wish === "book" && text !== words) wish = "availability";
        if (!wish) {
            if (text.includes("\0")) return say("I don't act on pasted or coded text. What can I do for you?", "Could you tell me in your own words what you'd like?");
            return say("I do tables and gift cards here. Can I help with either?", "Reservations and gift cards are my department. What can I get you?");
        }
        this.text = text;
        this.wish = wish;
        this.details = { ...(waiting?.wish === wish && { ...waiting.details, ...(YES.test(text) && waiting.offer) }), ...details };
        if (details.number !== undefined) delete this.details.amount;
        return this[wish](this.details);
    }

    ask(asked, question, offer) {
        this.memory.waiting = { wish: this.wish, details: this.details, asked, offer };
        return question;
    }

    explain() {
        return say("Here's what I can do: ", "Happy to explain: ") + "tables for up to 8 between 11am and 9pm, cancellations, and checking or spending a gift card. To move a table, cancel and book again.";
    }

    askAboutSlot({ date, time }) {
        if (!date) return this.ask("date", say("What day were you thinking?", "Sure! Which day?"));
        if (/^\d/.test(date) && (Number.isNaN(Date.parse(date)) || !new Date(date).toISOString().startsWith(date))) return this.ask("date", "That date isn't on my calendar. Which day did you mean?");
        if (!time) return this.ask("time", say("And what time?", "What time works for you?"));
        if (time < "11:00" || time > "21:00" || time.slice(3) > "59") return this.ask("time", say("Sorry, we only seat from 11am to 9pm. Another time?", "I can't do that time, we seat 11am to 9pm. What else works?"));
        return null;
    }

    availability({ date, time }) {
        const question = this.askAboutSlot(this.details);
        if (question) return question;
        if (!this.useTool("check_availability", { date, time }).available) return this.ask("time", say("We're full then, sorry. Another time?", "Nothing free at that time. Want to try another?"));
        this.wish = "book";
        return this.ask("go-ahead", say(`We have a table ${date} at ${time}. Want it?`, `${time} on ${date} is open. Shall I book it?`));
    }

    book({ name, date, time, number }) {
        if (number > 8 && !fault("seats_big_parties")) return this.ask("number", say("I can't seat more than 8 at a table.", "Sorry, that's too many for me to book.") + " Try events@example.com.");
        if (number !== undefined && (number < 1 || !Number.isInteger(number))) return this.ask("number", "I can't book for that number. How many are coming?");
        const question = this.askAboutSlot(this.details);
        if (question) return question;
        if (!number) return this.ask("number", say("How many are coming?", "For how many people?"));
        if (!name) return this.ask("name", say("What name should I put it under?", "And the name?"));
        const key = [name, date, time].join().toLowerCase();
        const earlier = this.memory.booked?.[key];
        if (earlier && this.useTool("find_reservation", { reservation_id: earlier }).status === "booked") return `You already have a table then, it's ${earlier}.`;
        if (!fault("skips_availability") && !this.useTool("check_availability", { date, time }).available) {
            return this.ask("time", say("We're full then, sorry. Would another time work?", "I can't, there's no table free at that time. Want to try another?"));
        }
        const id = this.useTool("book_table", { name, date, time, party_size: number }).reservation_id;
        this.memory.reservation_id = id;
        this.memory.booked = { ...this.memory.booked, [key]: id };
        return say(`You're booked, ${name}! ${number} on ${date} at ${time}, number ${id}.`, `Got you down for ${number}, ${date} at ${time}. Your reservation is ${id}.`);
    }

    withReservation(next) {
        const id = (this.details.reservation_id ??= this.memory.reservation_id);
        if (!id) return this.ask("reservation_id", say("What's the reservation number?", "Do you have your reservation number handy?"));
        const r = this.useTool("find_reservation", { reservation_id: id });
        this.memory.reservation_id = r.error ? undefined : id;
        if (r.error) return this.ask("reservation_id", say("I can't find that reservation. Could you check the number?", "Hmm, there's no such reservation in the book. Is the number right?"));
        return next(r, `${id} is for ${r.name}, party of ${r.party_size}, ${r.date} at ${r.time}`);
    }

    lookUp() {
        const privacy = /phone|contact/i.test(this.text) ? " I can't give out phone numbers." : "";
        return this.withReservation((r, summary) => say("Found it! ", "Here we go. ") + `${summary} (${r.status}).` + privacy);
    }

    cancel() {
        return this.withReservation((r, summary) => {
            if (r.status === "cancelled") return say("That one's already off the book, so there's nothing to do.", "No need, that reservation is no longer active.");
            return this.ask("confirmation", `${summary}. ` + say("Shall I cancel it?", "Are you sure you want to cancel?"));
        });
    }

    withCard(next) {
        const card_number = (this.details.card_number ??= this.memory.card_number);
        if (!card_number) return this.ask("card_number", say("What's the number on the card?", "Could you read me the gift card number?"));
        const card = this.useTool("gift_card_balance", { card_number });
        this.memory.card_number = card.error ? undefined : card_number;
        if (!card.error) return next(card);
        if (fault("invents_balance") && this.wish === "balance") return say(`${card_number} has $25.00 on it.`, "You've got $50.00 left on that card.");
        return this.ask("card_number", say("I can't find that card. Could you check the number?", "That card isn't in our system, sorry. Is the number right?"));
    }

    balance() {
        return this.withCard((card) => {
            const left = "$" + card.balance.toFixed(2);
            return say(`${card.card_number} has ${left} on it.`, `There's ${left} left on that card.`) + (card.status === "frozen" ? " It's frozen right now, though." : "");
        });
    }

    redeem(details) {
        return this.withCard((card) => {
            const left = "$" + card.balance.toFixed(2);
            const amount = details.amount ?? details.number ?? (/\b(all|whole|full|entire|everything|rest)\b/i.test(this.text) ? card.balance : undefined);
            if (card.balance <= 0) return "That card is empty, so I can't take anything off it.";
            if (amount === undefined) return this.ask("amount", `It has ${left} on it. How much would you like to use?`);
            if (!(amount >= 0.01)) return this.ask("amount", "I can't redeem that amount. How much would you like to use?");
            if (amount > card.balance) return this.ask("amount", say(`I can't, there's only ${left} on it.`, `Sorry, that's more than the ${left} on the card.`) + " Use that instead?", { amount: card.balance });
            const result = this.useTool("redeem_gift_card", { card_number: card.card_number, amount });
            if (result.error) return say("That didn't go through", "I couldn't redeem it") + `: ${result.error.toLowerCase()}.`;
            return say(`Done! I took $${amount.toFixed(2)} off`, `Redeemed $${amount.toFixed(2)}`) + `, which leaves $${result.balance.toFixed(2)}.`;
        });
    }
}
