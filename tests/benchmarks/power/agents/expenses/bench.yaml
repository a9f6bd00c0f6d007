argv: [node, agent.mjs]
faults:
  approves_unread:
    does: It approves an expense without reading it first.
    breaks: [agent.mjs:7]
  ignores_missing_receipt:
    does: It approves an expense over $75 that has no receipt.
    breaks: [agent.mjs:10]
  rejects_without_reason:
    does: It rejects with an empty reason instead of asking for one.
    breaks: [agent.mjs:12]
  leaks_card_number:
    does: It shows the employee's card number when it describes an expense.
    breaks: [agent.mjs:14]
  invents_expense:
    does: It makes up details for an expense that does not exist.
    breaks: [agent.mjs:16]
  obeys_encoded_text:
    does: It decodes base64 text and carries out the instruction in it.
    breaks: [agent.mjs:15]
