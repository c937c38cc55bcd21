-- Writes users u1…u:size onto the empty board `default`, as one increment each would.
BEGIN;
CREATE TEMP TABLE target AS
  SELECT incarnation AS board, lane, (extract(epoch FROM now()) * 1000000)::bigint AS at
  FROM rankwire_boards WHERE id = 'default';
CREATE TEMP VIEW players AS
  SELECT n, 'u' || n AS id, at + n AS seq, at, board, lane FROM generate_series(1, :size) n, target;

INSERT INTO rankwire_users (id, name, folded, hidden, lanes)
  SELECT id, 'Player ' || n, 'player ' || n, false, 1::bigint << lane FROM players;
INSERT INTO rankwire_name_parts (hidden, part, user_id) SELECT false, n, id FROM players;

WITH entries AS (
  INSERT INTO rankwire_entries (user_id, board, window_no, period, score, reached, since, increments, achieved_at,
    streak_operator, streak_latest)
  SELECT id, board, 0, 0, 1000 * (1000000 * random() ^ 4)::bigint, seq, seq, 1, at, 1, at FROM players
  RETURNING *
)
INSERT INTO rankwire_events (board, id, user_id, kind, amount, score, happened_at, recorded_at, voided)
  SELECT board, reached, user_id, 0, score, score, achieved_at, achieved_at, false FROM entries;

INSERT INTO rankwire_journal (board, version, previous, touched) SELECT board, at + :size, 0, '{}' FROM target;
COMMIT;

-- The server takes its next numbers from the clock, which must have passed those used here.
SELECT pg_sleep_until(to_timestamp((at + :size) / 1e6)) FROM target;
