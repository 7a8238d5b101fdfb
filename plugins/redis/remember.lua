-- Returns 1 if it stored the value, and otherwise the key's live value, or '' if it has none.
local records, expiries = KEYS[1], KEYS[2]
local key, value, expiresAt, expect, now, retiredAtOnce = unpack(ARGV)
local absent, any = '0', '-1'

-- A server that is short of memory may evict the index alone, and nothing would retire the rest.
if redis.call('EXISTS', expiries) == 0 then
  redis.call('DEL', records)
end

if expect == absent then
  local expired = redis.call('ZRANGEBYSCORE', expiries, '-inf', now, 'LIMIT', 0, retiredAtOnce)
  if #expired > 0 then
    redis.call('HDEL', records, unpack(expired))
    redis.call('ZREM', expiries, unpack(expired))
  end
end

if expect ~= any then
  local current = redis.call('HGET', records, key) or ''
  -- Versions stay text: Lua's numbers have only 53 bits.
  local version, expiry = string.match(current, '^(%d+) (%S+) ')
  if not version or tonumber(expiry) <= tonumber(now) then
    version, current = absent, ''
  end
  if version ~= expect then
    return current
  end
end

redis.call('ZADD', expiries, expiresAt, key)
redis.call('HSET', records, key, value)
return 1
