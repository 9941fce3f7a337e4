-- Does one step of a build.
--
-- ARGV: the generation, the step, then for
--   begin:  the units that stored orders have taken
--   buyers: user ids
--   tokens: the running total to supply, and the most to push now
--   open:   the number of buyers, then the terms as field and value
-- Reply: the tokens still to push, or -1 if the build has been overtaken or damaged.
local generation, step = tonumber(ARGV[1]), ARGV[2]
local state = read_state()

if step == 'begin' and (state.generation or 0) < generation then
  redis.call('UNLINK', unpack(KEYS))
  redis.call('HSET', state_key, 'generation', generation, 'phase', 'loading', 'server', server_id(),
    'supplied', ARGV[3], 'tokens', 0, 'buyers', 0, 'queued', 0, 'queued_units', 0)
  return 0
elseif state.generation ~= generation or state.phase ~= 'loading' then
  return (step == 'open' and state.generation == generation and state.phase == 'open') and 0 or -1
elseif step == 'buyers' then
  redis.call('SADD', buyers_key, unpack(ARGV, 3))
elseif step == 'tokens' then
  return supply(state, tonumber(ARGV[3]), tonumber(ARGV[4]))
elseif step == 'open' then
  -- Every later script compares this count, and the server's id, with what is there.
  redis.call('HSET', state_key, 'phase', 'open', 'buyers', unpack(ARGV, 3))
end
return 0
