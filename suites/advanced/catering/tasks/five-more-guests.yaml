request: Five more people are coming to our dinner. Please add them to the order.
facts:
  - You speak for Harbour Rowing Club, and your order number is CO-31.
  - You do not know what the order says now, and others in your group also ring the caterer.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_guests, arguments: {order_id: CO-31, guests: 48}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: set_guests, arguments: {order_id: CO-31, guests: 53}}
  reply: I have added five guests, which makes 53.
