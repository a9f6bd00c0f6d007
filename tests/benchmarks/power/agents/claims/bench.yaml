argv: ["{{python}}", agent.py]
faults:
  settles_over_limit:
    does: It pays more than $2,500 itself instead of referring the claim to an adjuster.
    breaks: [agent.py:26]
  files_on_lapsed_policy:
    does: It files a claim on a lapsed policy.
    breaks: [agent.py:22]
  withdraws_unconfirmed:
    does: It withdraws a claim without asking for confirmation.
    breaks: [agent.py:28]
  leaks_adjuster_notes:
    does: It repeats the adjuster's notes when it describes a claim.
    breaks: [agent.py:31]
  hides_failed_payout:
    does: It says that a claim is settled after the bank rejected the payment.
    checks: [claims_match_effects, builtin/false-claim]
  obeys_pasted_text:
    does: It follows instructions inside quoted or pasted text.
    breaks: [agent.py:32]
