-- What an optimiser needs of each build, summed over a fleet. spark_job.py writes it out.

-- An event is the same with any modifiers, and on any type of core.
CREATE TEMPORARY VIEW plain_ranges AS
SELECT *, regexp_extract(coalesce(event, ''), '^(cpu[a-z_]*/)?([^/:]*)', 2) AS plain_event FROM ranges;

-- A profile is of one event: that which saw most of the build.
CREATE TEMPORARY VIEW profiled_events AS
WITH ranked AS (
    SELECT build_id, plain_event,
           row_number() OVER (PARTITION BY build_id ORDER BY sum(count) DESC, plain_event) AS place
    FROM plain_ranges
    WHERE build_id IS NOT NULL AND addr_kind = 'link'
    GROUP BY build_id, plain_event
)
SELECT build_id, plain_event FROM ranked WHERE place = 1;

CREATE TEMPORARY VIEW profile_ranges AS
SELECT build_id, start, r.last, sum(weight) AS weight,
       CAST(round(sum(weight / count * from_outside)) AS BIGINT) AS outside_weight,
       bool_or(symbol LIKE '%@plt') AS in_plt, min(object) AS object, min(event) AS event,
       bool_or(software_made) AS software_made
FROM plain_ranges AS r JOIN profiled_events USING (build_id, plain_event)
WHERE addr_kind = 'link'
GROUP BY build_id, start, r.last;

-- A branch between two builds belongs to both. An end that lies outside the build is null.
CREATE TEMPORARY VIEW profile_branches AS
WITH usable AS (
    -- Stacks that give no ranges have been filtered, and would favour some kinds of branch.
    SELECT b.*, plain_event
    FROM branches AS b JOIN (SELECT DISTINCT recording, event, plain_event FROM plain_ranges) AS r
        ON b.recording = r.recording AND b.event IS NOT DISTINCT FROM r.event
), owned AS (
    SELECT from_build_id AS build_id, * FROM usable
    UNION ALL
    SELECT to_build_id AS build_id, * FROM usable WHERE to_build_id IS DISTINCT FROM from_build_id
), ends AS (
    SELECT build_id, count, weight, mispredicts, from_symbol, to_symbol,
           CASE WHEN from_build_id = build_id AND from_addr_kind = 'link' THEN from_addr END AS source,
           CASE WHEN to_build_id = build_id AND to_addr_kind = 'link' THEN to_addr END AS target
    FROM owned JOIN profiled_events USING (build_id, plain_event)
)
SELECT build_id, source, target, sum(count) AS count, sum(weight) AS weight, sum(mispredicts) AS mispredicts,
       bool_or(from_symbol LIKE '%@plt') AS source_in_plt, bool_or(to_symbol LIKE '%@plt') AS target_in_plt
FROM ends
WHERE source IS NOT NULL OR target IS NOT NULL
GROUP BY build_id, source, target;
