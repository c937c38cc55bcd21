-- Writes users u1…u:size onto the empty board `default`, as one increment each would.
BEGIN;
CREATE TEMP VIEW players AS
  SELECT n, 'u' || n AS id, seq + n AS seq, (extract(epoch FROM now()) * 1000000)::bigint AS at, incarnation AS board
  FROM generate_series(1, :size) n, rankwire_head, rankwire_boards
  WHERE rankwire_boards.id = 'default';

INSERT INTO rankwire_users (id, name, folded, hidden, created)
  SELECT id, 'Player ' || n, 'player ' || n, false, seq FROM players;
INSERT INTO rankwire_name_parts (hidden, part, user_id) SELECT false, n, id FROM players;

WITH entries AS (
  INSERT INTO rankwire_entries (user_id, board, window_no, period, score, reached, since, increments, achieved_at)
  SELECT id, board, 0, 0, 1000 * (1000000 * random() ^ 4)::bigint, seq, seq, 1, at FROM players
  RETURNING *
)
INSERT INTO rankwire_events (board, id, user_id, kind, amount, score, happened_at, recorded_at, voided)
  SELECT board, reached, user_id, 0, score, score, achieved_at, achieved_at, false FROM entries;

UPDATE rankwire_head SET seq = seq + :size;
UPDATE rankwire_boards SET version = (SELECT seq FROM rankwire_head) WHERE id = 'default';
COMMIT;
