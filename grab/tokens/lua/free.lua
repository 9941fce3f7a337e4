-- Deletes a sale's keys, unless they are of a newer build than the caller knows.
--
-- ARGV: the generation.
-- Reply: 1, or -1 for a newer build.
if (tonumber(redis.call('HGET', state_key, 'generation')) or 0) > tonumber(ARGV[1]) then
  return -1
end
redis.call('UNLINK', unpack(KEYS))
return 1
