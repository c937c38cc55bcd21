-- Goes before a script that runs on a shard which is still importing its slot. That shard refuses any
-- command that names several keys unless all exist. So only the board's hash is declared, the whole list
-- of keys comes as a last argument, and UNLINK takes one key at a time.
local KEYS = cjson.decode(table.remove(ARGV))
local call_redis = redis.call
local redis = {
  call = function(command, ...)
    if command ~= 'UNLINK' then return call_redis(command, ...) end
    for _, key in ipairs({ ... }) do call_redis(command, key) end
  end,
}
