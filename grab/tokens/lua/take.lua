-- Serves a batch of grabs.
--
-- ARGV: the newest generation that the node has seen, and the units it saw taken in it; an
-- id of this call; the bound of the outbox; then a user id, an order number and a quantity
-- for each grab. A quantity of 0 only asks whether the shopper has an order.
--
-- Reply: JSON, read into takeReply. Its verdicts are one letter for each grab; see Verdict.
local seen_generation, seen_taken, call, max_queued = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4])
local FIRST = 5

local state = read_state()
local flaw = flaw_of(state)
if not flaw and state.generation < seen_generation then
  flaw = 'generation'
elseif not flaw and state.generation == seen_generation and state.supplied - state.tokens < seen_taken then
  flaw = 'rolled_back'
  redis.call('HSET', state_key, 'phase', 'closed')
end
if flaw then
  return cjson.encode({flaw = flaw})
end

local now = now_ms()
local lease = lease_left(state, now)

-- What everyone without an order hears, or nil while somebody can win.
local function shut(tokens)
  if now >= state.closes then
    return 'e'
  elseif now < state.opens then
    return 'n'
  elseif state.paused == 1 then
    return 'p'
  elseif tokens == 0 then
    return 'o'
  end
end

-- Nobody wins during a lease, even if units have come back since it was granted.
local refusal = shut(state.tokens) or (lease > 0 and state.lease_verdict) or nil

local users = {}
for i = FIRST, #ARGV, 3 do
  users[#users + 1] = ARGV[i]
end
-- The buyers' set is read before the list, so a winner who retries after the last token
-- has gone still gets their order, and no token is ever pushed back.
local is_buyer = redis.call('SMISMEMBER', buyers_key, unpack(users))

local second = math.floor(now / 1000)
local paced = state.pace_second == second and state.pace_wins or 0
local left, wins = state.tokens, 0
local verdicts, winners, entries, repeats, has_won, headers = {}, {}, {}, {}, {}, {}
for n, user in ipairs(users) do
  local at = FIRST + 3 * (n - 1)
  local number, quantity = ARGV[at + 1], tonumber(ARGV[at + 2])
  local verdict
  if is_buyer[n] == 1 or has_won[user] then
    verdict = 'r'
    repeats[#repeats + 1] = number
  elseif quantity == 0 then
    verdict = '-'
  elseif quantity > state.max_quantity then
    verdict = 'm'
  elseif refusal then
    verdict = refusal
  elseif left < quantity then
    verdict = left == 0 and 'o' or 'f'
  elseif state.pace > 0 and paced + wins >= state.pace then
    verdict = 'c'
  elseif state.queued + wins >= max_queued then
    verdict = 'b'
  else
    verdict, left, wins, has_won[user] = 'w', left - quantity, wins + 1, true
    headers[quantity] = headers[quantity] or
      string.format('{"generation":%d,"call":"%s","at":%d,"quantity":%d,"stamp":%s}\n', state.generation, call, now, quantity, state.stamp)
    winners[wins], entries[2 * wins - 1], entries[2 * wins] = user, number, headers[quantity] .. user
  end
  verdicts[n] = verdict
end

if wins > 0 then
  local units = state.tokens - left
  redis.call('LPOP', tokens_key, units)
  redis.call('SADD', buyers_key, unpack(winners))
  redis.call('HSET', outbox_key, unpack(entries))
  redis.call('HSET', state_key, 'tokens', left, 'buyers', state.buyers + wins, 'queued', state.queued + wins,
    'queued_units', state.queued_units + units, 'pace_second', second, 'pace_wins', paced + wins)
end

local reply = {
  generation = state.generation, at = now, stamp = state.stamp, verdicts = table.concat(verdicts),
  tokens = left, taken = state.supplied - left, buyers = state.buyers + wins, max_quantity = state.max_quantity,
}
if #repeats > 0 then
  reply.repeats = redis.call('HMGET', outbox_key, unpack(repeats))
  for i, entry in ipairs(reply.repeats) do
    reply.repeats[i] = entry or ''
  end
end

-- A lease stops short of the moment at which its verdict would change.
local verdict = shut(left)
local most = math.min(LEASE, verdict == 'n' and state.opens - now or LEASE, now < state.closes and state.closes - now or LEASE)
if verdict and (lease < most / 2 or verdict ~= state.lease_verdict) then
  lease = math.max(lease, most)
  redis.call('HSET', state_key, 'lease_until', now + lease, 'lease_verdict', verdict)
end
reply.lease_verdict = verdict or refusal
reply.lease = reply.lease_verdict and math.min(lease, most) or 0
return cjson.encode(reply)
