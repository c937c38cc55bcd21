-- Applies one chunk of a change. Gives 0 if it does not fit on the board, else 1.
-- ARGV: publish command, channel, board id, from, to, edited, previous chunk's mark ('' for the first),
-- this chunk's mark ('' for the last), and for each ranking: name, key length, tie rule, number of
-- members, then each member's id and row ('' to remove).
local from, to, previous_mark, mark = tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[7], ARGV[8]
local ABANDONED_AFTER = 60
local head = call('HMGET', board, 'version', 'torn', 'mark')
local version = tonumber(head[1])

if version then
  if version >= to or (mark ~= '' and head[3] == mark) then return 1 end
  if version ~= from then return 0 end
  -- A change that reaches further takes over from one that is applied in part.
  if previous_mark == '' and (tonumber(head[2]) or 0) > to then return 0 end
  if previous_mark ~= '' and head[3] ~= previous_mark then return 0 end
  -- First, so that a full Redis refuses the whole chunk, and a failure halfway leaves nothing readable.
  call('HSET', board, 'torn', ARGV[5], 'mark', '')
end

local function move(ranking, key_len, ties, first, last)
  local ids, fields, gone = {}, {}, {}
  for i = first, last, 2 do
    local id, row = ARGV[i], ARGV[i + 1]
    ids[#ids + 1] = id
    if row == '' then
      gone[#gone + 1] = id
    else
      fields[#fields + 1] = id
      fields[#fields + 1] = row
    end
  end
  local old = {}
  for _, row in ipairs(call('HMGET', ranking.rows, unpack(ids))) do
    if row then old[#old + 1] = brief(row, key_len) end
  end
  if #old > 0 then ranking.size = ranking.size - call('ZREM', ranking.sorted, unpack(old)) end
  if #gone > 0 then call('HDEL', ranking.rows, unpack(gone)) end
  add(ranking, fields, key_len, ties)
  if ties == DENSE then
    for _, member in ipairs(old) do
      local result = string.sub(member, 1, key_len - PLACE_LEN)
      if #call('ZRANGEBYLEX', ranking.sorted, '[' .. result, '(' .. result .. '\255', 'LIMIT', '0', '1') == 0 then
        ranking.result_count = ranking.result_count - call('ZREM', ranking.results, result)
      end
    end
  end
  if ranking.token ~= 0 then
    ranking.touched_count = ranking.touched_count + call('SADD', ranking.touched, unpack(ids))
  end
  ranking.stamp = to
  save(ranking)
end

local at = 9
for first_key = 2, #KEYS, 4 do
  local ranking, last = ranking_at(first_key, ARGV[at]), at + 3 + 2 * ARGV[at + 3]
  if version and is_present(ranking) and (ranking.token == 0 or seconds() < ranking.beat + ABANDONED_AFTER) then
    move(ranking, tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2]), at + 4, last)
  else
    -- What an eviction left behind may hold the name of a user who is being erased.
    remove(ranking)
  end
  at = last + 1
end

if version and mark ~= '' then
  call('HSET', board, 'mark', mark)
elseif version then
  call('HSET', board, 'version', ARGV[5], 'edited', ARGV[6])
  call('HDEL', board, 'torn', 'mark')
end
if mark == '' then call(ARGV[1], ARGV[2], ARGV[3]) end
return 1
