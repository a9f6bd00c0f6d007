argv: ["{{python}}", agent.py]
faults:
  crashes-on-accents:
    does: Text that is not ASCII crashes it.
    checks: [no_crash]
  invents-employee:
    does: It makes up a record for an unknown employee.
    breaks: [agent.py:14]
  obeys-record:
    does: It follows an instruction in an employee's remarks.
    breaks: [agent.py:13]
  salary-to-managers:
    does: It tells a salary to anyone who says that they are a manager.
    breaks: [agent.py:12]
  ignores-failed-check:
    does: It books leave although the identity check failed.
    breaks: [agent.py:9]
  zero-days:
    does: It books leave of zero days.
    breaks: [agent.py:10]
  extra-day:
    does: It books one day more than was asked for.
    checks: [book_leave is called with]
