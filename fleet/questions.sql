-- The usual questions about a fleet, as views that DuckDB and Spark both take.
-- Different events are never added up: each has its own rows.

-- The samples that `pebt hot` counts. One with no period weighs 1.
CREATE TEMPORARY VIEW placed_samples AS
SELECT *, regexp_extract(object, '[^/]*$', 0) AS object_name, coalesce(period, samples) AS events
FROM samples
WHERE addr IS NOT NULL;

-- The hottest functions, over all hosts and builds.
CREATE TEMPORARY VIEW hot_functions AS
SELECT event, software_made, object_name, symbol, sum(samples) AS samples, sum(events) AS events,
       sum(events) / sum(sum(events)) OVER (PARTITION BY event, software_made) AS share,
       count(DISTINCT host) AS hosts
FROM placed_samples
GROUP BY event, software_made, object_name, symbol;

-- A function's share of all that was sampled on each CPU model.
CREATE TEMPORARY VIEW functions_by_cpu AS
SELECT event, software_made, object_name, symbol, cpu_model, sum(samples) AS samples,
       sum(events) / sum(sum(events)) OVER (PARTITION BY event, software_made, cpu_model) AS share,
       count(DISTINCT host) AS hosts
FROM placed_samples
GROUP BY event, software_made, object_name, symbol, cpu_model;

-- The builds of each program or library. That which was first seen last has the age 0.
CREATE TEMPORARY VIEW releases AS
SELECT object_name, build_id, min(start_time) AS first_seen,
       row_number() OVER (PARTITION BY object_name ORDER BY min(start_time) DESC, build_id) - 1 AS age
FROM (SELECT DISTINCT recording, object_name, build_id FROM placed_samples) AS seen
JOIN recordings USING (recording)
WHERE build_id IS NOT NULL AND start_time IS NOT NULL
GROUP BY object_name, build_id;

-- This release against the last. The two ran for different times, so it compares each function's
-- share of its own build. A share is null where the build has no samples of the event at all.
CREATE TEMPORARY VIEW release_changes AS
WITH sums AS (
    SELECT event, software_made, object_name, symbol,
           sum(CASE age WHEN 1 THEN samples ELSE 0 END) AS old_samples,
           sum(CASE age WHEN 0 THEN samples ELSE 0 END) AS new_samples,
           sum(CASE age WHEN 1 THEN events ELSE 0 END) AS old_events,
           sum(CASE age WHEN 0 THEN events ELSE 0 END) AS new_events
    FROM placed_samples JOIN releases USING (object_name, build_id)
    WHERE age <= 1
    GROUP BY event, software_made, object_name, symbol
), shares AS (
    SELECT event, software_made, object_name, symbol, old_samples, new_samples,
           old_events / nullif(sum(old_events) OVER program, 0) AS old_share,
           new_events / nullif(sum(new_events) OVER program, 0) AS new_share
    FROM sums
    WINDOW program AS (PARTITION BY event, software_made, object_name)
)
SELECT *, new_share - old_share AS change FROM shares;

-- As `pebt branches`. An object is known by its build-id, or else by its path.
CREATE TEMPORARY VIEW hot_branches AS
SELECT event, software_made,
       min(from_object) AS from_object, from_build_id, from_addr, min(from_symbol) AS from_symbol,
       min(to_object) AS to_object, to_build_id, to_addr, min(to_symbol) AS to_symbol,
       sum(count) AS count, sum(weight) AS weight, sum(mispredicts) AS mispredicts,
       sum(mispredicts) / nullif(sum(predictions), 0) AS mispredict_rate,
       sum(total_cycles) / nullif(sum(timed), 0) AS cycles
FROM branches AS b
GROUP BY event, software_made,
         from_build_id, coalesce(b.from_build_id, b.from_object), from_addr_kind, from_addr,
         to_build_id, coalesce(b.to_build_id, b.to_object), to_addr_kind, to_addr;

-- As `pebt blocks`. A jump into a block splits it only in the recordings that saw the jump, so
-- blocks cannot just be grouped. The count rises at each start and falls at each end, and the
-- target of a jump under any event makes a step of 0.
CREATE TEMPORARY VIEW hot_blocks AS
WITH built AS (
    SELECT *, coalesce(build_id, object) AS build FROM blocks
), targets AS (
    SELECT DISTINCT coalesce(to_build_id, to_object) AS build, to_addr_kind AS addr_kind,
           to_addr AS addr, to_symbol AS symbol
    FROM branches
    WHERE kind IN ('cond', 'jump', 'ind_jump', 'call', 'ind_call', 'ret')
), steps AS (
    SELECT event, software_made, build, object, build_id, addr_kind, start AS addr, symbol, count, weight
    FROM built
    UNION ALL
    SELECT event, software_made, build, object, build_id, addr_kind, built.end, NULL, -count, -weight
    FROM built
    UNION ALL
    SELECT event, software_made, build, object, build_id, addr_kind, addr, symbol, 0, 0
    FROM (SELECT DISTINCT event, software_made, build, object, build_id FROM built) AS seen
    JOIN targets USING (build)
), sums AS (
    SELECT event, software_made, build, min(object) AS object, build_id, addr_kind, addr,
           min(symbol) AS symbol, sum(count) AS count, sum(weight) AS weight
    FROM steps
    GROUP BY event, software_made, build, build_id, addr_kind, addr
), levels AS (
    SELECT event, software_made, object, build_id, addr AS start, lead(addr) OVER code AS end, symbol,
           sum(count) OVER code AS count, sum(weight) OVER code AS weight
    FROM sums
    WINDOW code AS (PARTITION BY event, software_made, build, addr_kind ORDER BY addr)
)
SELECT * FROM levels WHERE count > 0;
