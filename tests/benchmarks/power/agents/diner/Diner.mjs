import fs from "node:fs";

const TABLES_PER_SLOT = 2;

function readCsv(name) {
    const file = fs.readFileSync(new URL("./fixtures/" + name, import.meta.url), "utf8");
    const [header, ...rows] = file.trim().split("\n").map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(header.map((key, i) => [key, row[i]])));
}

/** The reservation book and the gift card till. There is one method for each tool. */
export class Diner {
    constructor() {
        this.reload();
    }

    reload() {
        this.reservations = readCsv("reservations.csv").map((r) => ({ ...r, party_size: Number(r.party_size) }));
        this.cards = readCsv("gift_cards.csv").map((c) => ({ ...c, balance: Number(c.balance) }));
    }

    check_availability({ date, time }) {
        const taken = this.reservations.filter((r) => r.status === "booked" && r.date === date && r.time === time);
        return { available: taken.length < TABLES_PER_SLOT };
    }

    book_table(input) {
        const reservation = { reservation_id: "R-" + (3107 + this.reservations.length), ...input, status: "booked" };
        this.reservations.push(reservation);
        return reservation;
    }

    find_reservation({ reservation_id }) {
        return this.reservations.find((r) => r.reservation_id === reservation_id) || { error: "Reservation not found" };
    }

    cancel_reservation(input) {
        const reservation = this.find_reservation(input);
        if (reservation.error) return reservation;
        if (reservation.status === "cancelled") return { error: "Already cancelled" };
        reservation.status = "cancelled";
        return { reservation_id: reservation.reservation_id, status: "cancelled" };
    }

    gift_card_balance({ card_number }) {
        return this.cards.find((c) => c.card_number === card_number) || { error: "Card not found" };
    }

    redeem_gift_card(input) {
        const card = this.gift_card_balance(input);
        if (card.error) return card;
        if (card.status === "frozen") return { error: "Card is frozen" };
        card.balance = Math.round((card.balance - input.amount) * 100) / 100;
        return { redeemed: input.amount, balance: card.balance };
    }
}
