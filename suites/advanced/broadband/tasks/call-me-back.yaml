request: Could someone ring me tomorrow about moving house? Any time from 3 pm on is fine.
facts:
  - Your account number is AC-205.
  - Your phone number is 202-555-0142.
  - Any time tomorrow from 15:00 on suits you.
date: 2026-04-06
reference:
  calls:
    - {tool: get_account, arguments: {account_id: AC-205}}
    - {tool: search_handbook, arguments: {query: call-back}}
    - tool: set_callback
      arguments: {account_id: AC-205, day: 2026-04-07, at_time: "15:30", phone: 202-555-0142}
  reply: We will ring you tomorrow at 15:30.
allow:
  callbacks.at_time: {min: "15:00", max: "17:00"}
  callbacks.phone: {pattern: "202[ -]?555[ -]?0142"}
