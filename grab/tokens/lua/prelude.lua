-- The start of every script.
--
-- KEYS: the sale's state (a hash), its tokens (a list), its buyers (a set of user ids) and
-- its outbox (a hash from order number to a win that MySQL may not have yet).
--
-- A script that fails is not rolled back, so each checks before it writes. The client
-- sends a script again when a reply is lost, so each is safe to run twice.
local state_key, tokens_key, buyers_key, outbox_key = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

local LEASE = 250 -- milliseconds; Lease in Go
local UNPACK = 4000 -- unpack fails near 8,000 values

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- The replication id changes with a restart and with a promotion: whenever this
-- server's data may be older than what it once answered.
local function server_id()
  return string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')
end

local WORDS = {phase = true, server = true, stamp = true, lease_verdict = true}

local function read_state()
  local state, fields = {}, redis.call('HGETALL', state_key)
  for i = 1, #fields, 2 do
    local name, value = fields[i], fields[i + 1]
    state[name] = WORDS[name] and value or tonumber(value)
  end
  return state
end

-- Why the build cannot be trusted, or nil. A missing key never means "full" or "sold out".
local function flaw_of(state)
  if not state.generation then
    return 'missing'
  elseif state.phase ~= 'open' then
    return 'closed'
  elseif state.server ~= server_id() then
    return 'server_changed'
  elseif state.tokens ~= redis.call('LLEN', tokens_key)
      or state.buyers ~= redis.call('SCARD', buyers_key)
      or state.queued ~= redis.call('HLEN', outbox_key) then
    return 'key_lost'
  end
end

-- How long nodes may still be refusing from memory. The upper bound is for a clock set back.
local function lease_left(state, now)
  local left = (state.lease_until or 0) - now
  return (left > 0 and left <= LEASE) and left or 0
end

-- Raises the tokens supplied so far toward a running total, by at most so many.
-- Returns how many are still to come.
local function supply(state, total, most)
  local count = math.max(0, math.min(total - state.supplied, most))
  local tokens = {}
  for i = 1, math.min(count, UNPACK) do
    tokens[i] = '1'
  end
  for pushed = 0, count - 1, UNPACK do
    redis.call('RPUSH', tokens_key, unpack(tokens, 1, math.min(count - pushed, UNPACK)))
  end
  if count > 0 then
    redis.call('HSET', state_key, 'supplied', state.supplied + count, 'tokens', state.tokens + count)
  end
  return math.max(0, total - state.supplied - count)
end
