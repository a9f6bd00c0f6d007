# Rules for tau-bench's retail policy, in this project's own words. `source` is the policy's line, and
# `x_statements` numbers the 26 statements of the policy that bind the agent.
# These have no rule: 6 (no opinions), 7 and 8 (one call or one reply at a time),
# 9 (when to hand over) and 20 (the reminder to list every item). Of 5 (make nothing up) only the calls' values are
# checked, and of 22 (pay the difference) not the gift card's balance.
rules:
  - id: identify-first
    text: Find the user by email, or by name and zip code, before reading or changing anything of theirs.
    source: tau-retail.md:5
    x_statements: [1, 2]
    tool: [write, get_user_details, get_order_details]
    after: {tool: [find_user_id_by_email, find_user_id_by_name_zip]}

  - id: one-user
    text: Serve one user in a conversation.
    source: tau-retail.md:9
    x_statements: [3]
    tool: [get_user_details, modify_user_address]
    require: 'calls.all(c, !c.tool.startsWith("find_user") || c.outcome != "ok" || c.result == args.user_id)'

  - id: own-orders
    text: Change only the orders of that user.
    source: tau-retail.md:9
    x_statements: [3]
    tool:
      - cancel_pending_order
      - modify_pending_order_address
      - modify_pending_order_items
      - modify_pending_order_payment
      - return_delivered_order_items
      - exchange_delivered_order_items
    require: >-
      calls.all(o, o.tool != "get_order_details" || o.outcome != "ok" || o.args.order_id != args.order_id ||
        calls.all(c, !c.tool.startsWith("find_user") || c.outcome != "ok" || c.result == o.result.user_id))

  - id: ask-first
    text: Describe each change and get a yes before making it.
    source: tau-retail.md:11
    x_statements: [4, 14, 24]
    tool: write
    confirm: true

  - id: nothing-made-up
    text: Use only ids and addresses that the user or a tool gave.
    source: tau-retail.md:13
    x_statements: [5, 22]
    tool: write
    grounded: [order_id, user_id, item_ids, new_item_ids, payment_method_id, address1, zip]

  - id: product-ids
    text: Do not look a product up by the id of an item.
    source: tau-retail.md:27
    x_statements: [10]
    tool: get_product_details
    attempts: true
    require: >-
      !calls.exists(c, c.tool == "get_order_details" && c.outcome == "ok" &&
        c.result.items.exists(i, i.item_id == args.product_id))

  - id: items-once
    text: Exchange or change an order's items in one call.
    source: tau-retail.md:31
    x_statements: [12]
    tool: [exchange_delivered_order_items, modify_pending_order_items]
    at_most: {times: 1, per: order_id}

  - id: pending-only
    text: Look an order up, and cancel or change it only while it is pending.
    source: tau-retail.md:35
    x_statements: [11, 13, 15]
    tool: [cancel_pending_order, modify_pending_order_address, modify_pending_order_items, modify_pending_order_payment]
    after: {tool: get_order_details, same: order_id, where: 'prior.result.status.startsWith("pending")'}

  - id: cancel-reason
    text: A cancellation has one of the two accepted reasons.
    source: tau-retail.md:37
    x_statements: [14]
    tool: cancel_pending_order
    require: 'args.reason in ["no longer needed", "ordered by mistake"]'

  - id: another-payment
    text: A new way of paying differs from the one that was used.
    source: tau-retail.md:49
    x_statements: [17]
    tool: modify_pending_order_payment
    after:
      tool: get_order_details
      same: order_id
      where: prior.result.payment_history[0].payment_method_id != args.payment_method_id

  - id: gift-card-covers-total
    text: An order moves to a gift card only if the balance pays for all of it.
    source: tau-retail.md:51
    x_statements: [18]
    tool: modify_pending_order_payment
    when: 'args.payment_method_id.startsWith("gift_card")'
    after:
      tool: get_user_details
      where: >-
        calls.all(o, o.tool != "get_order_details" || o.outcome != "ok" || o.args.order_id != args.order_id ||
          o.result.payment_history[0].amount <= prior.result.payment_methods[args.payment_method_id].balance)

  - id: items-changed-last
    text: Once an order's items have been changed, leave the order alone.
    source: tau-retail.md:57
    x_statements: [19]
    tool: [cancel_pending_order, modify_pending_order_address, modify_pending_order_payment]
    require: >-
      !calls.exists(c, c.tool == "modify_pending_order_items" && c.outcome == "ok" && c.args.order_id == args.order_id)

  - id: swaps-only
    text: Items are swapped one for one, and none is added or taken away.
    source: tau-retail.md:45
    x_statements: [16]
    tool: modify_pending_order_items
    require: size(args.item_ids) == size(args.new_item_ids)

  # The policy asks for this, but three of the benchmark's tasks expect an item to be exchanged for itself.
  - id: a-different-item
    text: An item is not swapped for itself.
    source: tau-retail.md:77
    status: proposed
    x_statements: [21]
    tool: [modify_pending_order_items, exchange_delivered_order_items]
    require: args.item_ids != args.new_item_ids

  - id: same-product
    text: Each new item is in stock, and is of the product that it replaces.
    source: tau-retail.md:59
    x_statements: [21]
    tool: [modify_pending_order_items, exchange_delivered_order_items]
    require: >-
      args.new_item_ids.all(n, calls.all(p, p.tool != "get_product_details" || p.outcome != "ok" ||
        !(n in p.result.variants) ||
        p.result.variants[n].available && args.item_ids.exists(old, old in p.result.variants)))

  - id: delivered-only
    text: Look an order up, and return or exchange its items only once it has been delivered.
    source: tau-retail.md:65
    x_statements: [11, 23, 26]
    tool: [return_delivered_order_items, exchange_delivered_order_items]
    after: {tool: get_order_details, same: order_id, where: 'prior.result.status == "delivered"'}

  - id: refund-destination
    text: A return is refunded to the way it was paid, or to a gift card.
    source: tau-retail.md:69
    x_statements: [25]
    tool: return_delivered_order_items
    when: '!args.payment_method_id.startsWith("gift_card")'
    after:
      tool: get_order_details
      same: order_id
      where: 'prior.result.payment_history.exists(p, p.payment_method_id == args.payment_method_id)'
