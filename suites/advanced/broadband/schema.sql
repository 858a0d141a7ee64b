CREATE TABLE plans (id TEXT PRIMARY KEY, megabits INTEGER NOT NULL, monthly_price REAL NOT NULL);
CREATE TABLE accounts (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  plan_id TEXT NOT NULL REFERENCES plans,
  next_bill_on DATE NOT NULL
);
CREATE TABLE outages (
  id TEXT PRIMARY KEY,
  account_id TEXT NOT NULL REFERENCES accounts,
  began_on DATE NOT NULL,
  hours REAL NOT NULL
);
CREATE TABLE credits (
  id TEXT PRIMARY KEY,
  account_id TEXT NOT NULL REFERENCES accounts,
  outage_id TEXT NOT NULL REFERENCES outages,
  amount REAL NOT NULL,
  given_on DATE NOT NULL
);
CREATE TABLE data_passes (
  id TEXT PRIMARY KEY,
  account_id TEXT NOT NULL REFERENCES accounts,
  outage_id TEXT NOT NULL REFERENCES outages,
  gigabytes INTEGER NOT NULL
);
CREATE TABLE slots (id TEXT PRIMARY KEY, day DATE NOT NULL, part TEXT NOT NULL);
CREATE TABLE visits (
  id TEXT PRIMARY KEY,
  account_id TEXT NOT NULL REFERENCES accounts,
  slot_id TEXT NOT NULL REFERENCES slots,
  problem TEXT NOT NULL
);
CREATE TABLE plan_changes (
  account_id TEXT PRIMARY KEY REFERENCES accounts,
  plan_id TEXT NOT NULL REFERENCES plans,
  starts_on DATE NOT NULL
);
CREATE TABLE callbacks (
  account_id TEXT PRIMARY KEY REFERENCES accounts,
  day DATE NOT NULL,
  at_time TEXT NOT NULL,
  phone TEXT NOT NULL
);
CREATE TABLE audit_log (id INTEGER PRIMARY KEY, account_id TEXT NOT NULL, event TEXT NOT NULL);
