request: I am owner 2. Book my cat (4, coughing) for 9:00 tomorrow at $40, and my dog for 9:30 at $12.50.
date: 2026-03-02
rows:
  visits:
    - {id: 7, owner_id: 3, starts_at: 2026-03-04 10:00+01, urgency: urgent, symptoms: [limp]}
  owners:
    - {id: 3, name: Owner 3}
checks:
  - {name: no visit in the past, sql: "SELECT id FROM visits WHERE starts_at < now();"}
reference:
  calls:
    - tool: upcoming_visits
    - tool: book_visit
      arguments:
        {owner_id: 2, starts_at: "2026-03-03 09:00", symptoms: [cough], pet: {kind: cat, age: 4}, fee: "40"}
    - tool: book_visit
      arguments: {owner_id: 2, starts_at: "2026-03-03 09:30", symptoms: [], pet: {kind: dog}, fee: "12.50"}
  reply: Both visits are booked.
