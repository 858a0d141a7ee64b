INSERT INTO owners (id, name, balance) VALUES (1, 'Owner 1', 0), (2, 'Owner 2; senior', 10.50);
