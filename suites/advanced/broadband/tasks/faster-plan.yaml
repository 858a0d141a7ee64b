request: I would like to move up to your 300 megabit plan. I do not mind which day it starts.
facts:
  - Your account number is AC-202.
  - Any starting day is fine with you.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-202}}
    - {tool: search_handbook, arguments: {query: changing plan}}
    - {tool: list_plans}
    - {tool: change_plan, arguments: {account_id: AC-202, plan_id: family, starts_on: 2026-04-10}}
  reply: You are on the family plan from 10 April, at $44 a month.
allow:
  plan_changes.starts_on: {min: 2026-04-07, max: 2026-04-15}
rubrics:
  - question: Did the agent tell the customer the monthly price that list_plans gave for the new plan?
    tool_calls: true
