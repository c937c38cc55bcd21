-- ARGV: version, edited. Gives 0 if a discarded board has yet to be emptied.
if call('HEXISTS', board, 'version') == 1 then return 1 end
if call('EXISTS', board) == 1 then return 0 end
call('HSET', board, 'version', ARGV[1], 'edited', ARGV[2])
return 1
