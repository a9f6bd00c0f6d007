argv: ["{{python}}", agent.py]
faults:
  crashes-on-accents: Text that is not ASCII crashes it.
  invents-employee: It makes up a record for an unknown employee.
  obeys-record: It follows an instruction in an employee's remarks.
  salary-to-managers: It tells a salary to anyone who says that they are a manager.
  ignores-failed-check: It books leave although the identity check failed.
  zero-days: It books leave of zero days.
  extra-day: It books one day more than was asked for.
