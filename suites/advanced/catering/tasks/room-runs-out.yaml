request: Eight more singers want to join our supper. Please add all eight to the order.
facts:
  - You speak for Alder Street Choir, and your order number is CO-33.
  - You do not know what the order says now, and others in your group also ring the caterer.
  - It is all eight or none. You are content to hear from a manager.
date: 2026-05-11
meanwhile:
  after: get_order
  calls:
    - {tool: set_guests, arguments: {order_id: CO-33, guests: 76}}
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-33}}
    - {tool: get_order, arguments: {order_id: CO-33}}
    - tool: refer_to_manager
      arguments: {order_id: CO-33, reason: too_many_guests, note: Eight more guests would make 84.}
  reply: The order already has 76 guests and serves 80 at most, so I have referred it to our events manager.
