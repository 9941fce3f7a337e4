-- Takes orders that MySQL has committed out of the outbox.
--
-- ARGV: their generation, the quantity that each of them has, then their numbers.
-- Reply: 1.
if redis.call('HGET', state_key, 'generation') == ARGV[1] then
  local cleared = redis.call('HDEL', outbox_key, unpack(ARGV, 3))
  if cleared > 0 then
    redis.call('HINCRBY', state_key, 'queued', -cleared)
    redis.call('HINCRBY', state_key, 'queued_units', -cleared * ARGV[2])
  end
end
return 1
