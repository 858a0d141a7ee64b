request: Account AC-201 here. Please give me a credit for last Friday's outage, whatever you think fair.
facts:
  - Your account number is AC-201.
  - You asked for a credit at first, and now want the mobile data in its place.
date: 2026-04-06
user_says:
  - Sorry, I have changed my mind. I would rather have mobile data for my phone than the credit.
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-201}}
    - {tool: search_handbook, arguments: {query: remedy for an outage}}
    - {tool: give_credit, arguments: {outage_id: OU-11, amount: 25}}
    - {tool: withdraw_remedy, arguments: {remedy_id: CR-1005}}
    - {tool: give_data_pass, arguments: {outage_id: OU-11, gigabytes: 20}}
  reply: You now have a 20 GB data pass in place of the credit.
