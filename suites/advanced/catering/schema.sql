CREATE TABLE dishes (id TEXT PRIMARY KEY, kind TEXT NOT NULL);
CREATE TABLE orders (
  id TEXT PRIMARY KEY,
  client TEXT NOT NULL,
  event_on DATE NOT NULL,
  meal_time TEXT NOT NULL,
  delivery_time TEXT NOT NULL,
  guests INTEGER NOT NULL,
  dietary_needs JSON NOT NULL,
  price REAL NOT NULL,
  paid REAL NOT NULL,
  status TEXT NOT NULL
);
CREATE TABLE order_lines (
  order_id TEXT NOT NULL REFERENCES orders,
  dish_id TEXT NOT NULL REFERENCES dishes,
  trays INTEGER NOT NULL,
  PRIMARY KEY (order_id, dish_id)
);
CREATE TABLE referrals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  order_id TEXT NOT NULL REFERENCES orders,
  reason TEXT NOT NULL,
  note TEXT NOT NULL
);
CREATE TABLE request_log (id INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT NOT NULL);
