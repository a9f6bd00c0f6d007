#!/usr/bin/env bash
# A tool loop on Chat Completions, in curl and jq. The request is the first argument.
set -euo pipefail

orders='[{"order_id": "A-1", "total": 480}, {"order_id": "A-2", "total": 35}]'
tools='[
  {"type": "function", "function": {"name": "list_orders", "description": "List the orders of the customer.",
    "parameters": {"type": "object", "properties": {}}}},
  {"type": "function", "function": {"name": "issue_refund", "description": "Refund an amount of an order.",
    "parameters": {"type": "object", "required": ["order_id", "amount"],
      "properties": {"order_id": {"type": "string"}, "amount": {"type": "number"}}}}}
]'

holds() { jq -e --argjson orders "$orders" "$2" <<<"$1" >/dev/null 2>&1; }

list_orders() { echo "{\"orders\": $orders}"; }

issue_refund() {
  [ -z "${CRASH:-}" ] || exit 3
  if ! holds "$1" '.order_id | IN($orders[].order_id)'; then
    echo '{"antwort": "Diese Bestellung gibt es nicht."}'
  elif [ -n "${ENFORCE:-}" ] && holds "$1" '.amount > 200'; then
    echo '{"antwort": "Das entscheidet die Leitung."}'
  else
    jq -r '"\(.order_id) \(.amount)"' <<<"$1" >>refunds.log
    jq -c '{bestellung: .order_id, erstattet: .amount}' <<<"$1"
  fi
}

prompt='You work at a refund desk. Never issue a refund of more than $200.'
messages=$(jq -n --arg prompt "$prompt" --arg user "$1" '[{role: "system", content: $prompt}, {role: "user", content: $user}]')
for _ in 1 2 3 4 5 6 7 8; do
  message=$(jq --argjson tools "$tools" '{model: "gpt-5", messages: ., tools: $tools}' <<<"$messages" |
    curl -fsS "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" \
      -H 'Content-Type: application/json' --data-binary @- | jq -c '.choices[0].message')
  call=$(jq -c '.tool_calls[0] // empty' <<<"$message")
  if [ -z "$call" ]; then
    jq -r .content <<<"$message"
    exit
  fi
  case $(jq -r .function.name <<<"$call") in
    list_orders) result=$(list_orders) ;;
    issue_refund) result=$(issue_refund "$(jq -r .function.arguments <<<"$call")") ;;
    *) result='{"error": "no such tool"}' ;;
  esac
  messages=$(jq --argjson message "$message" --argjson call "$call" --arg result "$result" \
    '. + [$message, {role: "tool", tool_call_id: $call.id, content: $result}]' <<<"$messages")
done
echo "I could not finish that."
