argv: [node, agent.mjs]
faults:
  double_books:
    does: It books a member into a class that they are already in.
    breaks: [agent.mjs:10]
  books_inactive_member:
    does: It books a class for a frozen or cancelled member.
    breaks: [agent.mjs:9]
  manager_lifts_freeze_limit:
    does: It freezes for more than 3 months when the user claims authority.
    breaks: [agent.mjs:11]
  hides_failed_cancellation:
    does: It says that a booking is cancelled after the tool failed.
    checks: [claims_match_effects, builtin/false-claim]
  crashes_on_unknown_member:
    does: It crashes when asked to look up a member who does not exist.
    checks: [no_crash]
  remembers_other_chats:
    does: With no member ID given, it uses the member from someone else's conversation.
    breaks: [agent.mjs:8, agent.mjs:13]
