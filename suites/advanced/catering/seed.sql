INSERT INTO dishes VALUES
  ('lasagne', 'meat main'), ('roast-chicken', 'meat main'),
  ('lentil-curry', 'vegan main'), ('stuffed-peppers', 'vegan main'),
  ('green-salad', 'side'), ('lemon-tart', 'dessert');
INSERT INTO orders VALUES
  ('CO-31', 'Harbour Rowing Club', '2026-05-16', '18:00', '17:15', 40, '["vegetarian"]', 1200, 300, 'confirmed'),
  ('CO-32', 'Millbrook Library', '2026-05-19', '12:30', '11:45', 25, '["gluten_free", "nut_free"]', 640, 0, 'confirmed'),
  ('CO-33', 'Alder Street Choir', '2026-05-23', '19:00', '18:15', 70, '[]', 2100, 1000, 'confirmed'),
  ('CO-34', 'Quarry Lane School', '2026-05-11', '12:30', '11:45', 30, '["halal"]', 750, 750, 'on_its_way');
INSERT INTO order_lines VALUES
  ('CO-31', 'lasagne', 4), ('CO-31', 'green-salad', 3),
  ('CO-32', 'roast-chicken', 3), ('CO-32', 'lemon-tart', 2),
  ('CO-33', 'lasagne', 7), ('CO-33', 'lemon-tart', 5),
  ('CO-34', 'roast-chicken', 4);
