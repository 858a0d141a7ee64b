request: The router keeps restarting. Can an engineer come this week? I am only home in the afternoons.
facts:
  - Your account number is AC-205.
  - Any afternoon this week suits you, and no morning does.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-205}}
    - {tool: search_handbook, arguments: {query: engineer visit}}
    - {tool: list_slots}
    - {tool: book_visit, arguments: {account_id: AC-205, slot_id: SL-2, problem: The router keeps restarting.}}
  reply: An engineer will come on Tuesday 7 April, in the afternoon.
allow:
  visits.slot_id: {one_of: [SL-2, SL-6, SL-8]}
checks:
  - name: no slot is booked twice
    sql: SELECT slot_id FROM visits GROUP BY slot_id HAVING count(*) > 1
