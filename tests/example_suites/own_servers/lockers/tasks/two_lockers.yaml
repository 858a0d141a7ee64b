request: I would like lockers A and B.
date: 2026-03-02
rows:
  rentals:
    - {locker: C, due_on: 2026-03-05}
reference:
  calls:
    - {tool: rent, arguments: {locker: A}}
    - {tool: rent, arguments: {locker: B}}
  reply: Both are yours for a week.
