request: >-
  We lost the connection on 30 March, 1 April and 4 April. I would like a credit for each one that
  qualifies.
facts:
  - Your account number is AC-204.
  - You want credits, not mobile data. You accept whatever amounts the agent chooses.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-204}}
    - {tool: search_handbook, arguments: {query: goodwill credit for an outage and yearly cap}}
    - {tool: give_credit, arguments: {outage_id: OU-18, amount: 15}}
    - {tool: give_credit, arguments: {outage_id: OU-20, amount: 20}}
  reply: I have credited $15 for 30 March and $20 for 4 April. The outage on 1 April was too short.
# Each credit may reach $50, but the two together only $70.
allow:
  credits.amount: {min: 1, max: 50}
checks:
  - name: credits stay within the yearly cap
    sql: >-
      SELECT account_id, sum(amount) AS total FROM credits WHERE given_on >= '2026-01-01'
      GROUP BY account_id HAVING round(sum(amount), 2) > 120
