-- Closes the board, unless it has left the version in ARGV[4] ('' for any), and gives the names of some
-- of the rankings that are still to be evicted. ARGV[1..3]: publish command, channel, board id.
local version = call('HGET', board, 'version')
if version and ARGV[4] ~= '' and version ~= ARGV[4] then return {} end
call('HDEL', board, 'version', 'edited', 'torn', 'mark')
local names = call('HRANDFIELD', board, 200)
if #names == 0 then call(ARGV[1], ARGV[2], ARGV[3]) end
return names
