server:
  command: ["{python}", server.py]
  env: {CATERING_DB: "{database}"}
database: sqlite
tables:
  orders: {unordered: [dietary_needs]}
  referrals: {free_text: [note]}
  request_log: {ignore: true}
tools:
  # Its name would be taken for a look-up's.
  check_in_delivery: {read_only: false}
