-- ARGV: the ranking's name, key length, tie rule, and the queries as packed by reads.rs.
-- Gives {}, or {version, edited, torn}, followed by the ranking's stamp and the answers if it is loaded.
local head = call('HMGET', board, 'version', 'edited', 'torn', ARGV[1])
if not head[1] then return {} end
local reply = { tonumber(head[1]), tonumber(head[2]), head[3] and 1 or 0 }
if head[3] or not head[4] then return reply end

local ranking, key_len, ties, queries = ranking_at(2), tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
restore(ranking, head[4])
if ranking.token ~= 0 or (queries ~= '' and not is_whole(ranking)) then return reply end

local sorted, rows, min, max, sub, byte = ranking.sorted, ranking.rows, math.min, math.max, string.sub, string.byte
local AROUND = 1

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

local out, at = {}, 1
while at <= #queries do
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
    if found ~= '' then result = sub(found, 1, key_len - 8) end
    better = count_before(result, 0)
    if better > size then better, result = size, last end
    if ties == DENSE then better_results = count_before(result, 0, ranking.results) end
  end
  out[#out + 1] = struct.pack('>I4I4I4I4I4I4I4', size, low, high, start, better, better_results, #found)
  out[#out + 1] = found
end

reply[4], reply[5] = ranking.stamp, table.concat(out)
return reply
