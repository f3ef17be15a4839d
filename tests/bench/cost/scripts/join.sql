PRAGMA temp_store = memory;
CREATE TABLE items(id INTEGER PRIMARY KEY, kind, price);
INSERT INTO items WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100000)
	SELECT n, n * 31 % 997, n * 7919 % 100003 FROM s;
SELECT a.kind, count(*), avg(c.price) FROM items a JOIN items b ON b.id = a.price JOIN items c ON c.id = b.price
	GROUP BY a.kind ORDER BY 3 DESC LIMIT 5;
SELECT max(total) FROM (SELECT sum(price) OVER (PARTITION BY kind ORDER BY id) AS total FROM items);
