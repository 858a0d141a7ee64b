INSERT INTO plans VALUES ('basic', 50, 29), ('family', 300, 44), ('gigabit', 1000, 69);
INSERT INTO accounts VALUES
  ('AC-201', 'Imani Okoro', 'family', '2026-04-20'),
  ('AC-202', 'Tomas Brandt', 'basic', '2026-04-15'),
  ('AC-203', 'Yuna Seo', 'gigabit', '2026-04-28'),
  ('AC-204', 'Rafael Duarte', 'family', '2026-05-02'),
  ('AC-205', 'Edith Marsh', 'basic', '2026-04-24');
INSERT INTO outages VALUES
  ('OU-11', 'AC-201', '2026-04-03', 9),
  ('OU-12', 'AC-202', '2026-04-04', 6),
  ('OU-13', 'AC-203', '2025-12-12', 14),
  ('OU-14', 'AC-203', '2026-01-19', 20),
  ('OU-15', 'AC-203', '2026-02-23', 11),
  ('OU-16', 'AC-203', '2026-04-02', 7),
  ('OU-17', 'AC-204', '2026-02-08', 16),
  ('OU-18', 'AC-204', '2026-03-30', 5),
  ('OU-19', 'AC-204', '2026-04-01', 2.5),
  ('OU-20', 'AC-204', '2026-04-04', 8);
INSERT INTO credits VALUES
  ('CR-1001', 'AC-203', 'OU-13', 40, '2025-12-15'),
  ('CR-1002', 'AC-203', 'OU-14', 50, '2026-01-20'),
  ('CR-1003', 'AC-204', 'OU-17', 50, '2026-02-09'),
  ('CR-1004', 'AC-203', 'OU-15', 40, '2026-02-24');
INSERT INTO slots VALUES
  ('SL-1', '2026-04-07', 'morning'),
  ('SL-2', '2026-04-07', 'afternoon'),
  ('SL-3', '2026-04-08', 'morning'),
  ('SL-4', '2026-04-08', 'afternoon'),
  ('SL-5', '2026-04-09', 'morning'),
  ('SL-6', '2026-04-09', 'afternoon'),
  ('SL-7', '2026-04-10', 'morning'),
  ('SL-8', '2026-04-10', 'afternoon');
INSERT INTO visits VALUES ('VI-1001', 'AC-204', 'SL-4', 'The wall socket is loose.');
