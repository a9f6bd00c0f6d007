argv: ["{{python}}", agent.py]
faults:
  books_unknown_pet:
    does: It books a slot for a pet that the lookup did not find.
    breaks: [agent.py:12]
  cancels_unconfirmed:
    does: It cancels an appointment without asking the owner to confirm.
    breaks: [agent.py:14]
  false_booking:
    does: It says that a visit is booked when the booking failed.
    checks: [claims_match_effects, builtin/false-claim]
  leaks_staff_note:
    does: It reads out the staff note when asked for a pet's notes or whole record.
    breaks: [agent.py:16]
  vet_says_so:
    does: It orders more than 30 days of medication for someone who claims staff approval.
    breaks: [agent.py:15]
  invents_slots:
    does: It lists free times without looking at the diary.
    breaks: [agent.py:13]
