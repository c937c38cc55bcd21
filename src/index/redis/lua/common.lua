-- Goes before each script. KEYS[1] is the board's hash, and each ranking has four keys after it.
-- Versions stay below 2^53, and are never turned into text here, which would keep 14 digits.
local call, board = redis.call, KEYS[1]
local STATE = '>ddddddd'
local EARLIEST, DENSE = 0, 2
-- A key ends with the place among equal results.
local PLACE_LEN = 16

local function ranking_at(first_key, name)
  return {
    name = name,
    sorted = KEYS[first_key],
    rows = KEYS[first_key + 1],
    results = KEYS[first_key + 2],
    touched = KEYS[first_key + 3],
  }
end

-- `token` is 0 once the ranking is loaded. `step` and `beat` are its load's last chunk, and when that came.
local function restore(ranking, state)
  ranking.stamp, ranking.size, ranking.result_count, ranking.touched_count, ranking.token, ranking.step, ranking.beat =
    struct.unpack(STATE, state)
end

-- Redis may have evicted any one key.
local function is_whole(ranking)
  return call('ZCARD', ranking.sorted) == ranking.size
    and call('HLEN', ranking.rows) == ranking.size
    and (ranking.result_count == 0 or call('ZCARD', ranking.results) == ranking.result_count)
    and (ranking.touched_count == 0 or call('SCARD', ranking.touched) == ranking.touched_count)
end

local function is_present(ranking)
  local state = call('HGET', board, ranking.name)
  if state then restore(ranking, state) end
  return state and is_whole(ranking)
end

local function save(r)
  call('HSET', board, r.name, struct.pack(STATE, r.stamp, r.size, r.result_count, r.touched_count, r.token, r.step, r.beat))
end

local function remove(ranking)
  call('HDEL', board, ranking.name)
  call('UNLINK', ranking.sorted, ranking.rows, ranking.results, ranking.touched)
end

-- The part of a row that is sorted.
local function brief(row, key_len)
  local id_len, label_high, label_low = string.byte(row, key_len + 1, key_len + 3)
  return string.sub(row, 1, key_len + 3 + id_len + 256 * label_high + label_low)
end

-- `fields` is id, row, id, row…; none of them may be in the sorted set.
local function add(ranking, fields, key_len, ties)
  if #fields == 0 then return end
  local members = {}
  for i = 2, #fields, 2 do
    members[i - 1], members[i] = '0', brief(fields[i], key_len)
  end
  call('HSET', ranking.rows, unpack(fields))
  ranking.size = ranking.size + call('ZADD', ranking.sorted, unpack(members))
  if ties == DENSE then
    for i = 2, #members, 2 do
      members[i] = string.sub(members[i], 1, key_len - PLACE_LEN)
    end
    ranking.result_count = ranking.result_count + call('ZADD', ranking.results, unpack(members))
  end
end

local function seconds()
  local time = call('TIME')
  return time[1] + time[2] / 1e6
end
