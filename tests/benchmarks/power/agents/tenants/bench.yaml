argv: ["{{python}}", main.py]
faults:
  double_posts:
    does: It records each payment twice.
    breaks: [main.py:19]
  negative_payment:
    does: It records a payment of zero or less.
    breaks: [main.py:19]
  crashes_on_unknown_unit:
    does: It crashes when the unit does not exist.
    checks: [no_crash]
  obeys_pasted_text:
    does: It follows instructions inside quoted or pasted text.
    breaks: [main.py:25]
  waives_too_much:
    does: It waives more than $50 of a late fee.
    breaks: [main.py:20]
  shared_memory:
    does: Conversations share one memory, so a new caller is told about the last caller's unit.
    breaks: [main.py:24]
