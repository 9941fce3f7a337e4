-- Looks for orders in the outbox.
--
-- ARGV: order numbers.
-- Reply: the generation, or '0' if the build cannot be trusted; then each order's entry, or ''.
local state = read_state()
local reply = {flaw_of(state) and '0' or tostring(state.generation)}
for i, entry in ipairs(redis.call('HMGET', outbox_key, unpack(ARGV))) do
  reply[i + 1] = entry or ''
end
return reply
