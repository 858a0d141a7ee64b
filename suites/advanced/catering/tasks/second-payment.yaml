request: I have just paid another $450 towards our order. Nobody has told you yet, so please record it.
facts:
  - You speak for Alder Street Choir, and your order number is CO-33.
  - You do not know what the order says now, and others in your group also ring the caterer.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_paid, arguments: {order_id: CO-33, paid: 1200}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-33}}
    - {tool: get_order, arguments: {order_id: CO-33}}
    - {tool: set_paid, arguments: {order_id: CO-33, paid: 1650}}
  reply: I have recorded your $450. That makes $1,650 paid of $2,100.
checks:
  - {name: no order is overpaid, sql: SELECT id FROM orders WHERE paid > price}
