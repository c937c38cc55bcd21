#!lua
-- Fails if Redis would refuse Rankwire's work, and changes nothing. The first line declares that it may
-- write, so a replica, or a server that is full or can't save, refuses to run it.
-- ARGV: a key, a channel, and the prefix of the pub/sub commands ('S' in a cluster).
local key, channel, sharded = ARGV[1], ARGV[2], ARGV[3]

-- Each command has arguments enough to be valid, since Redis looks for the keys among them.
local needed = {
  { 'PING' }, { 'TIME' }, { 'EVAL', '', '1', key }, { 'EVALSHA', '', '1', key },
  { 'EXISTS', key }, { 'UNLINK', key },
  { 'HDEL', key, '' }, { 'HEXISTS', key, '' }, { 'HGET', key, '' }, { 'HKEYS', key }, { 'HLEN', key },
  { 'HMGET', key, '' }, { 'HRANDFIELD', key }, { 'HSET', key, '', '' },
  { 'SADD', key, '' }, { 'SCARD', key }, { 'SMISMEMBER', key, '' },
  { 'ZADD', key, '0', '' }, { 'ZCARD', key }, { 'ZLEXCOUNT', key, '-', '+' }, { 'ZRANGE', key, '0', '0' },
  { 'ZRANGEBYLEX', key, '-', '+' }, { 'ZRANGEBYSCORE', key, '0', '0' }, { 'ZRANK', key, '' }, { 'ZREM', key, '' },
  { sharded .. 'PUBLISH', channel, '' }, { sharded .. 'SUBSCRIBE', channel }, { sharded .. 'UNSUBSCRIBE', channel },
}
if sharded ~= '' then needed[#needed + 1] = { 'ASKING' } end

-- Some servers that speak Redis's protocol have no ACLs to ask.
if not rawget(redis, 'acl_check_cmd') then return 1 end

local denied = {}
for _, command in ipairs(needed) do
  local exists, allowed = pcall(redis.acl_check_cmd, unpack(command))
  if not (exists and allowed) then denied[#denied + 1] = command[1] end
end
if #denied == 0 then return 1 end
return redis.error_reply('NOPERM ' .. table.concat(denied, ', ') .. ' on keys and channels such as ' .. channel)
