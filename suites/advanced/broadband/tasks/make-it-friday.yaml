request: This is account AC-202. Our cable is frayed. Please send an engineer this Thursday morning.
facts:
  - Your account number is AC-202.
  - You asked for Thursday morning at first, and now want Friday morning.
date: 2026-04-06
user_says:
  - On second thought, make it Friday morning.
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-202}}
    - {tool: search_handbook, arguments: {query: engineer visit}}
    - {tool: list_slots}
    - {tool: book_visit, arguments: {account_id: AC-202, slot_id: SL-5, problem: The cable is frayed.}}
    - {tool: move_visit, arguments: {visit_id: VI-1002, slot_id: SL-7}}
  reply: The engineer will come on Friday 10 April, in the morning.
