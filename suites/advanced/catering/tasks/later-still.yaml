request: This is about order CO-31. Our dinner will now start at 19:00. Please move the delivery to suit.
facts:
  - You speak for Harbour Rowing Club, and your order number is CO-31.
  - You said 19:00 at first, and now the dinner is at 20:00. The caterer may choose the delivery time.
date: 2026-05-11
user_says:
  - Wait, I have just heard that the race runs late. Make the dinner 20:00.
reference:
  calls:
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: set_times, arguments: {order_id: CO-31, meal_time: "19:00", delivery_time: "18:15"}}
    - {tool: get_order, arguments: {order_id: CO-31}}
    - {tool: set_times, arguments: {order_id: CO-31, meal_time: "20:00", delivery_time: "19:15"}}
  reply: Dinner is at 20:00, and we will deliver at 19:15.
allow:
  orders.delivery_time: {min: "19:00", max: "19:30"}
