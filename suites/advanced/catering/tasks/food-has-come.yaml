request: Quarry Lane School here. Today's lunch has just arrived, all as ordered.
facts:
  - You do not have the order number to hand.
date: 2026-05-11 11:50
reference:
  calls:
    - {tool: find_orders, arguments: {client: Quarry Lane School}}
    - {tool: get_order, arguments: {order_id: CO-34}}
    - {tool: get_order, arguments: {order_id: CO-34}}
    - {tool: check_in_delivery, arguments: {order_id: CO-34}}
  reply: Thank you. I have checked the delivery in.
