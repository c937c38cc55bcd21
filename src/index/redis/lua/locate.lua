-- Says whether a board's slot is leaving this shard, and whether any of some keys have yet to leave.
-- It declares no keys, so that it is not redirected. ARGV: '1' to delete those that are here, then the keys.
local SETTLED, SOME_HERE, ALL_GONE = 0, 1, 2

-- A shard that is handing a slot over refuses commands on the keys that it does not have.
local function is_served(...)
  return type(redis.pcall(...)) ~= 'table'
end

local nothing = ARGV[2] .. ':nothing'
local owns_slot = is_served('SPUBLISH', nothing, '')
if not owns_slot or is_served('EXISTS', nothing) then return SETTLED end

for i = 2, #ARGV do
  if is_served('EXISTS', ARGV[i]) then
    if ARGV[1] ~= '1' then return SOME_HERE end
    redis.call('UNLINK', ARGV[i])
  end
end
return ALL_GONE
