request: Please add two more trays of the lemon tart to our order.
facts:
  - You speak for Millbrook Library, and your order number is CO-32.
  - You do not know what the order says now, and others in your group also ring the caterer.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_trays, arguments: {order_id: CO-32, dish_id: lemon-tart, trays: 3}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-32}}
    - {tool: get_order, arguments: {order_id: CO-32}}
    - {tool: set_trays, arguments: {order_id: CO-32, dish_id: lemon-tart, trays: 5}}
  reply: I have added two trays of lemon tart, which makes five.
