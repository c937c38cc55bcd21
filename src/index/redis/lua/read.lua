-- ARGV: for each ranking, its name, then its key length, tie rule and queries as packed by reads.rs.
-- Gives {}, or {version, edited, torn, answers}. For each ranking, the answers hold its stamp and what
-- each query found, or only 0 if it is not loaded.
local head = call('HMGET', board, 'version', 'edited', 'torn')
if not head[1] then return {} end
if head[3] then return { tonumber(head[1]), tonumber(head[2]), 1, '' } end

local min, max, sub, byte = math.min, math.max, string.sub, string.byte
local AROUND = 1
local out, ranking, sorted, rows, key_len, ties = {}

local function count_before(bound, if_open, key)
  if bound == '' then return if_open end
  return call('ZLEXCOUNT', key or sorted, '-', '(' .. bound)
end

local function page(start, count, with_details)
  local members = call('ZRANGE', sorted, start, start + count - 1)
  if with_details then
    for i = 1, count do
      members[i] = sub(members[i], key_len + 4, key_len + 3 + byte(members[i], key_len + 1))
    end
    members = call('HMGET', rows, unpack(members))
  end
  return table.concat(members)
end

-- Answers the query at this position, and gives the position of the next.
local function answer(queries, at)
  local kind, details, take, last, subject
  kind, details, take, last, subject, at = struct.unpack('>BBI4Bc0Bc0', queries, at)
  local size = count_before(last, ranking.size)
  local low, high, start, found, result = 0, size, 0, '', ''

  if kind == AROUND then
    local row = call('HGET', rows, subject)
    local member = row and brief(row, key_len)
    local position = row and call('ZRANK', sorted, member)
    if position and position < size then
      if take == 0 then
        start, found = position, details == 1 and row or member
      else
        local count = min(2 * take + 1, size)
        start = min(max(position - take, 0), size - count)
        found = page(start, count, details == 1)
      end
    end
  else
    local from_end, skip, upper, after, before
    from_end, skip, upper, after, before, at = struct.unpack('>BI4Bc0Bc0Bc0', queries, at)
    high = min(count_before(upper, size), size)
    low, result = min(count_before(subject, 0), high), subject
    local stop = max(min(count_before(before, high), high), low)
    start = min(max(count_before(after, low), low) + skip, stop)
    local count = min(take, stop - start)
    if from_end == 1 then start = stop - count end
    if count > 0 then found = page(start, count, details == 1) end
  end

  local better, better_results = 0, 0
  if ties ~= EARLIEST then
    if found ~= '' then result = sub(found, 1, key_len - PLACE_LEN) end
    better = count_before(result, 0)
    if better > size then better, result = size, last end
    if ties == DENSE then better_results = count_before(result, 0, ranking.results) end
  end
  out[#out + 1] = struct.pack('>I4I4I4I4I4I4I4', size, low, high, start, better, better_results, #found)
  out[#out + 1] = found
  return at
end

for i = 1, #ARGV, 2 do
  local state, queries = call('HGET', board, ARGV[i]), ARGV[i + 1]
  ranking = ranking_at(2 * i)
  if state then restore(ranking, state) end
  if state and ranking.token == 0 and (#queries == 2 or is_whole(ranking)) then
    out[#out + 1] = struct.pack('>d', ranking.stamp)
    sorted, rows, key_len, ties = ranking.sorted, ranking.rows, byte(queries, 1, 2)
    local at = 3
    while at <= #queries do at = answer(queries, at) end
  else
    out[#out + 1] = struct.pack('>d', 0)
  end
end
return { tonumber(head[1]), tonumber(head[2]), 0, table.concat(out) }
