PRAGMA temp_store = memory;
CREATE TABLE t AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 300000)
	SELECT n, printf('%x', n * 7919 % 100003) AS name FROM s;
CREATE INDEX i ON t(name);
SELECT count(DISTINCT name), sum(n) FROM t WHERE name LIKE '%a%';
