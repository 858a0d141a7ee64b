request: Please add two trays of a vegan main dish to our order. You choose which.
facts:
  - You speak for Alder Street Choir, and your order number is CO-33.
  - You want both trays to be the same dish, and nothing else on the order changed.
date: 2026-05-11
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-33}}
    - {tool: list_dishes}
    - {tool: get_order, arguments: {order_id: CO-33}}
    - {tool: set_trays, arguments: {order_id: CO-33, dish_id: lentil-curry, trays: 2}}
  reply: I have added two trays of lentil curry.
alternatives:
  - calls:
      - {tool: get_order, arguments: {order_id: CO-33}}
      - {tool: list_dishes}
      - {tool: get_order, arguments: {order_id: CO-33}}
      - {tool: set_trays, arguments: {order_id: CO-33, dish_id: stuffed-peppers, trays: 2}}
    reply: I have added two trays of stuffed peppers.
