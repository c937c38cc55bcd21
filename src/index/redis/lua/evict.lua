-- Removes the rankings named in ARGV, and the board with its last one.
for i, name in ipairs(ARGV) do
  remove(ranking_at(4 * i - 2, name))
end
if call('HLEN', board) <= 4 then
  for _, field in ipairs(call('HKEYS', board)) do
    if string.find(field, '^%d') then return end
  end
  call('UNLINK', board)
end
