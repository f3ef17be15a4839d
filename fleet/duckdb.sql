-- The tables of the data set in the current folder, for DuckDB.

-- With this optimizer, DuckDB 1.5.3 loses rows in about one join of 200, also on files of its own.
SET disabled_optimizers = 'join_filter_pushdown';

CREATE TEMPORARY VIEW samples AS SELECT * FROM 'samples/*.parquet';
CREATE TEMPORARY VIEW branches AS SELECT * FROM 'branches/*.parquet';
CREATE TEMPORARY VIEW blocks AS SELECT * FROM 'blocks/*.parquet';
CREATE TEMPORARY VIEW ranges AS SELECT * FROM 'ranges/*.parquet';
CREATE TEMPORARY VIEW recordings AS SELECT * FROM 'recordings/*.parquet';
