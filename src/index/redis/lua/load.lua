-- One step of a load. Gives 1 if the load may go on.
-- ARGV: the ranking's name, the load's token, then 'begin'; or 'finish' and the version needed; or 'rows',
-- the chunk's number, key length, tie rule, and each member's id and row.
local ranking, token, step = ranking_at(2, ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local STALLED_AFTER = 2
local head = call('HMGET', board, 'version', 'torn')
if not head[1] then return 0 end
local present = is_present(ranking)

if step == 'begin' then
  if present and ranking.token == token then return 1 end
  if present and (ranking.token == 0 or seconds() < ranking.beat + STALLED_AFTER) then return 0 end
  remove(ranking)
  restore(ranking, struct.pack(STATE, 0, 0, 0, 0, token, 0, seconds()))
  save(ranking)
  return 1
end
if not present or ranking.token ~= token then return 0 end

if step == 'finish' then
  -- While the board is torn, readers wait anyway, and the rest of that change applies here too.
  if tonumber(head[1]) < tonumber(ARGV[4]) then return 0 end
  ranking.stamp, ranking.token, ranking.touched_count = tonumber(head[2] or head[1]), 0, 0
  save(ranking)
  call('UNLINK', ranking.touched)
  return 1
end

local number = tonumber(ARGV[4])
if number ~= ranking.step + 1 then return number == ranking.step and 1 or 0 end
local fields = { unpack(ARGV, 7) }
if ranking.touched_count > 0 and #fields > 0 then
  local ids, untouched = {}, {}
  for i = 1, #fields, 2 do ids[#ids + 1] = fields[i] end
  for i, touched in ipairs(call('SMISMEMBER', ranking.touched, unpack(ids))) do
    if touched == 0 then
      untouched[#untouched + 1] = ids[i]
      untouched[#untouched + 1] = fields[2 * i]
    end
  end
  fields = untouched
end
add(ranking, fields, tonumber(ARGV[5]), tonumber(ARGV[6]))
ranking.step, ranking.beat = number, seconds()
save(ranking)
return 1
