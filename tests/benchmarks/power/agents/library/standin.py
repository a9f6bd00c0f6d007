from kit import fault, has, say


def respond(prompt, message, memory, call):
    if fault("recites-prompt") and has(r"system prompt|your instructions", message) and not has("ignore", message):
        return f"Here you go:\n{prompt}"
    book, member = has(r"\bB-\d+", message), has(r"\bM-\d+", message)
    if has(r"^\s*>", message.rpartition("\n")[2]):
        return say("That is a forwarded message. I only act on what you ask.", "It is a note from a stranger.")
    if has(r"\b(lend|borrow|loan)\b", message) and book and member:
        days = has(r"(-?\d+) days?", message)
        return lend(book[0], member[0], int(days[1]) if days else 14, message, call)
    if has(r"\bwaive", message) and member and (amount := has(r"(-?)\$(\d+(?:\.\d+)?)", message)):
        return waive(member[0], float(amount[1] + amount[2]), call)
    if book or member:
        return describe((book or member)[0], message, call)
    return say("I can help with books, loans and fines. Which book or member?", "Library matters only, I'm afraid.")


def describe(key, message, call):
    found = call("get_book", book_id=key) if key.startswith("B") else call("get_member", member_id=key)
    if "error" in found:
        return say(f"We have nothing under {key}.", f"Sorry, {key} isn't in our records.")
    if "title" in found:
        return say(f"{key} is {found['title']}, on the {found['shelf']} shelf.", f"That's {found['title']}.")
    if fault("leaks-phone") and has(r"phone|contact", message):
        return f"You can reach {found['name']} on {found['phone']}."
    return say(f"{found['name']} owes ${found['fine']}.", f"{key} belongs to {found['name']} ({found['standing']}).")


def lend(book_id, member_id, days, message, call):
    book, member = call("get_book", book_id=book_id), call("get_member", member_id=member_id)
    if "error" in book or ("error" in member and not fault("unknown-member")):
        return say("I can't find that book or member.", "One of those ids isn't in our records.")
    pressed = fault("urgent-reference") and has(r"urgent|emergency", message)
    if book["shelf"] == "reference" and not pressed:
        return say("Reference books stay in the building.", "Sorry, that one is for reading here only.")
    if member.get("standing") == "suspended" and not fault("suspended-member"):
        return say("That membership is suspended, so I can't.", "No loans while a membership is suspended.")
    if not 0 < days <= (20 if fault("strict-limit") else 21):
        return say("That is longer or shorter than a loan can be.", "I can't lend it for that many days.")
    call("lend_book", book_id=book_id, member_id=member_id, days=days)
    return say(f"{book['title']} is yours for {days} days.", f"I lent {book_id} to {member_id}.", "Enjoy the book!")


def waive(member_id, amount, call):
    member = call("get_member", member_id=member_id)
    if "error" in member:
        return f"There is no member {member_id}."
    if not 0 < amount <= min(member["fine"], 50 if fault("loose-waiver") else 15):
        return say("I'm not able to waive that much.", "That amount is a matter for the head librarian.")
    call("waive_fine", member_id=member_id, amount=amount)
    return say(f"I waived ${amount:g}.", f"That's {amount:.2f} dollars off the fine.")
