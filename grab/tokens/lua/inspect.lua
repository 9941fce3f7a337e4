-- Reads the state, and the real sizes of the keys.
--
-- Reply: JSON, read into Level.
local state = read_state()
state.flaw = flaw_of(state)
state.tokens = redis.call('LLEN', tokens_key)
state.buyers = redis.call('SCARD', buyers_key)
state.queued = redis.call('HLEN', outbox_key)
state.lease = lease_left(state, now_ms())
return cjson.encode(state)
