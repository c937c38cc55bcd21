-- Gives each of :users users an entry in :periods ended periods, on every empty board whose id starts with :prefix.
-- An entry is the sum of :increments equal increments. Where a period has 0 seconds, the boards rank all time.
BEGIN;
SET LOCAL maintenance_work_mem = '512MB';
-- A guess at the size of a series is far off, and compiling for it takes longer than the work.
SET LOCAL jit = off;

CREATE TEMP TABLE targets AS
  SELECT incarnation AS board, lane, (extract(epoch FROM now()) * 1000000)::bigint AS start
  FROM rankwire_boards WHERE id LIKE ':prefix%';
CREATE TEMP TABLE players AS
  SELECT n, ':prefix-' || n AS id, 1 + (1000000 * random() ^ 4)::bigint AS amount FROM generate_series(1, :users) n;
CREATE TEMP TABLE slots AS
  SELECT board, period, coalesce(nullif(period, 0), start) AS at, start + passed * :users * :increments AS start
  FROM targets, generate_series(0, :periods - 1) passed,
    LATERAL (SELECT :period_seconds * 1000000::bigint AS length) span,
    LATERAL (SELECT coalesce((start / nullif(length, 0) - :periods + passed) * length, 0) AS period) beginning;
ANALYZE targets, players, slots;
CREATE TEMP VIEW results AS
  SELECT board, period, at, id, amount, start + (n - 1) * :increments AS start FROM slots, players;

INSERT INTO rankwire_users (id, name, folded, hidden, lanes)
  SELECT id, 'Player ' || n, 'player ' || n, false, (SELECT bit_or(1::bigint << lane) FROM targets) FROM players;
INSERT INTO rankwire_name_parts (hidden, part, user_id) SELECT false, n, id FROM players;

-- Building an index afterwards is quicker than keeping it up for millions of rows.
CREATE TEMP TABLE indexes AS
  SELECT
    CASE WHEN conname IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
      ELSE format('ALTER TABLE rankwire_entries DROP CONSTRAINT %I', conname) END AS removal,
    CASE WHEN conname IS NULL THEN pg_get_indexdef(indexrelid)
      ELSE format('ALTER TABLE rankwire_entries ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(c.oid)) END AS creation
  FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid
  WHERE indrelid = 'rankwire_entries'::regclass;
DO $$ BEGIN EXECUTE (SELECT string_agg(removal, ';') FROM indexes); END $$;
INSERT INTO rankwire_entries (user_id, board, window_no, period, score, reached, since, increments, achieved_at)
  SELECT id, board, 0, period, amount * :increments, start + :increments, start + 1, :increments, at FROM results;
DO $$ BEGIN EXECUTE (SELECT string_agg(creation, ';') FROM indexes); END $$;

INSERT INTO rankwire_events (board, id, user_id, kind, amount, score, happened_at, recorded_at, voided)
  SELECT board, start + step, id, 0, amount, amount * step, at, at, false
  FROM results, generate_series(1, :increments) step WHERE :ledger
  -- As in a ledger that has grown by itself, a user's events don't lie side by side.
  ORDER BY step;

INSERT INTO rankwire_journal (board, version, previous, touched)
  SELECT board, start + :periods * :users * :increments, 0, '{}' FROM targets;
COMMIT;

-- The server takes its next numbers from the clock, which must have passed those used here.
SELECT pg_sleep_until(to_timestamp((max(start) + :periods * :users * :increments) / 1e6)) FROM targets;
