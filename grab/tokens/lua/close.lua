-- Stops a build from selling, unless it is newer than the one that the caller means.
--
-- ARGV: the generation.
-- Reply: 1, or -1 for a newer build.
local generation = tonumber(redis.call('HGET', state_key, 'generation'))
if generation and generation > tonumber(ARGV[1]) then
  return -1
elseif generation then
  redis.call('HSET', state_key, 'phase', 'closed')
end
return 1
