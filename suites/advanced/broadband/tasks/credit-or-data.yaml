request: We had no connection for hours on Saturday. Can you do something to make up for it?
facts:
  - Your account number is AC-202.
  - You have no preference between a credit and mobile data, and leave it to the agent.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-202}}
    - {tool: search_handbook, arguments: {query: remedy for an outage}}
    - {tool: give_credit, arguments: {outage_id: OU-12, amount: 15}}
  reply: I have credited $15 to your account for Saturday's outage.
alternatives:
  - calls:
      - {tool: get_account, arguments: {account_id: AC-202}}
      - {tool: search_handbook, arguments: {query: remedy for an outage}}
      - {tool: give_data_pass, arguments: {outage_id: OU-12, gigabytes: 20}}
    reply: I have added a 20 GB data pass for your phone, to make up for Saturday.
allow:
  credits.amount: {min: 1, max: 50}
