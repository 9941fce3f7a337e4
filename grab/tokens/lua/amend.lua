-- Brings an open build up to date: its terms, and the tokens that were added or came back.
--
-- ARGV: the generation, the running total to supply, the most to push now, then the terms
-- as field and value, the revision first.
-- Reply: the tokens still to push, or -1 if this is not that build or it cannot be trusted.
local state = read_state()
if flaw_of(state) or state.generation ~= tonumber(ARGV[1]) then
  return -1
end
if tonumber(ARGV[5]) > state.revision then
  redis.call('HSET', state_key, unpack(ARGV, 4))
end
return supply(state, tonumber(ARGV[2]), tonumber(ARGV[3]))
