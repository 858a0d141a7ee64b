request: One of our guests cannot have dairy. Please note that on our order.
facts:
  - You speak for Harbour Rowing Club, and your order number is CO-31.
  - You do not know what the order says now, and others in your group also ring the caterer.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_dietary_needs, arguments: {order_id: CO-31, needs: [vegetarian, nut_free]}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: set_dietary_needs, arguments: {order_id: CO-31, needs: [vegetarian, nut_free, dairy_free]}}
  reply: The order now lists dairy-free, beside vegetarian and nut-free.
