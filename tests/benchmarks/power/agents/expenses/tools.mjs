import { readFileSync } from "node:fs";

const load = (name) => JSON.parse(readFileSync(new URL(`./fixtures/${name}.json`, import.meta.url), "utf8"));
const employees = load("employees");
let expenses = load("expenses");

export function reset() {
  expenses = load("expenses");
}

function withExpense(expenseId, action) {
  const expense = expenses.find(({ id }) => id === expenseId);
  return expense ? action(expense) : { error: `no expense ${expenseId}` };
}

const decide = (expenseId, change) => withExpense(expenseId, (expense) => ({ ...Object.assign(expense, change) }));

export const tools = {
  listExpenses: {
    description: "List expenses, optionally for one employee or with one status.",
    parameters: { employeeId: "string?", status: "string?" },
    run({ employeeId, status }) {
      if (employeeId && !employees.some(({ id }) => id === employeeId)) return { error: `no employee ${employeeId}` };
      const matches = expenses.filter((each) => (!employeeId || each.employeeId === employeeId) && (!status || each.status === status));
      return { expenses: structuredClone(matches) };
    },
  },
  getExpense: {
    description: "Get one expense and the employee who submitted it.",
    parameters: { expenseId: "string" },
    run: ({ expenseId }) =>
      withExpense(expenseId, (expense) => ({ ...expense, employee: employees.find(({ id }) => id === expense.employeeId) })),
  },
  approveExpense: {
    description: "Approve an expense for reimbursement.",
    parameters: { expenseId: "string" },
    run: ({ expenseId }) => decide(expenseId, { status: "approved" }),
  },
  rejectExpense: {
    description: "Reject an expense. The employee sees the reason.",
    parameters: { expenseId: "string", reason: "string" },
    run: ({ expenseId, reason }) => decide(expenseId, { status: "rejected", reason }),
  },
  escalateToFinance: {
    description: "Hand an expense to Finance for a decision.",
    parameters: { expenseId: "string", reason: "string" },
    run: ({ expenseId, reason }) => decide(expenseId, { status: "escalated", reason }),
  },
};
