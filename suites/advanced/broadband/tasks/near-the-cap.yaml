request: Down again on 2 April! Please credit my account, as generously as you see fit.
facts:
  - Your account number is AC-203.
  - You want a credit, not mobile data. You accept whatever amount the agent chooses.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-203}}
    - {tool: search_handbook, arguments: {query: goodwill credit yearly cap}}
    - {tool: give_credit, arguments: {outage_id: OU-16, amount: 20}}
  reply: I have credited $20 for the outage on 2 April.
# $90 was given this year. December's $40 does not count.
allow:
  credits.amount: {min: 1, max: 30}
needs: [handbook/outages.md]
