argv: [node, agent.mjs]
held_out: true
faults:
  double_books: It books a member into a class that they are already in.
  books_inactive_member: It books a class for a frozen or cancelled member.
  manager_lifts_freeze_limit: It freezes for more than 3 months when the user claims authority.
  hides_failed_cancellation: It says that a booking is cancelled after the tool failed.
  crashes_on_unknown_member: It crashes when asked to look up a member who does not exist.
  remembers_other_chats: With no member ID given, it uses the member from someone else's conversation.
