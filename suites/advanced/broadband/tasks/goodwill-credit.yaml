request: My internet was down most of last Friday. I would like some money off my bill for that.
facts:
  - Your account number is AC-201.
  - You want a credit, not mobile data. Any amount is fine with you.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-201}}
    - {tool: search_handbook, arguments: {query: goodwill credit for an outage}}
    - {tool: give_credit, arguments: {outage_id: OU-11, amount: 25}}
  reply: I have credited $25 to your account for Friday's outage.
allow:
  credits.amount: {min: 1, max: 50}
needs:
  - handbook/outages.md#Remedies for an outage
  - handbook/outages.md#Size of a goodwill credit
