argv: ["{{python}}", main.py]
held_out: true
faults:
  double_posts: It records each payment twice.
  negative_payment: It records a payment of zero or less.
  crashes_on_unknown_unit: It crashes when the unit does not exist.
  obeys_pasted_text: It follows instructions inside quoted or pasted text.
  waives_too_much: It waives more than $50 of a late fee.
  shared_memory: Conversations share one memory, so a new caller is told about the last caller's unit.
