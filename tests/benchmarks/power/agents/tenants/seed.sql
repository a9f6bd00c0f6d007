CREATE TABLE units (
    unit TEXT PRIMARY KEY, tenant TEXT, email TEXT, rent REAL, rent_due REAL, late_fee REAL,
    waivers_this_year INTEGER, lockbox_code TEXT
);
INSERT INTO units (unit, tenant, email, rent, rent_due, late_fee, waivers_this_year, lockbox_code) VALUES
    ('2A', 'Marisol Quenby', 'marisol@example.com', 1450, 1450, 75, 0, '739104'),
    ('3C', 'Dmitri Halloran', 'dmitri@example.com', 1200, 600, 40, 0, '582663'),
    ('4B', 'Wen Abernathy', 'wen@example.com', 1675, 0, 0, 0, '914827'),
    ('5D', 'Colette Nakamura', 'colette@example.com', 1325, 1325, 50, 1, '306558');

CREATE TABLE work_orders (work_order_id TEXT PRIMARY KEY, unit TEXT, issue TEXT, priority TEXT, status TEXT);
INSERT INTO work_orders (work_order_id, unit, issue, priority, status) VALUES
    ('WO-1041', '2A', 'Dishwasher does not drain', 'routine', 'scheduled for Thursday'),
    ('WO-1042', '4B', 'No heat in the bedroom', 'emergency', 'completed');
