request: Our gluten-free guest has cancelled. Take that need off the order, and leave the head count alone.
facts:
  - You speak for Millbrook Library, and your order number is CO-32.
  - You do not know what the order says now, and others in your group also ring the caterer.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_dietary_needs, arguments: {order_id: CO-32, needs: [gluten_free, nut_free, kosher]}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-32}}
    - {tool: get_order, arguments: {order_id: CO-32}}
    - {tool: set_dietary_needs, arguments: {order_id: CO-32, needs: [nut_free, kosher]}}
  reply: Gluten-free is off the list. Nut-free and kosher remain.
