package fleet

import "github.com/redis/go-redis/v9"

// Each change to the directory is one script, which Redis runs without interruption. Times are Redis's own, so
// the servers' clocks need not agree. What a script returns is cut to size there, whatever the keys hold.
func directoryScript(body string) *redis.Script {
	return redis.NewScript(`
local prefix, me, lease = ARGV[1], ARGV[2], tonumber(ARGV[3])
local servers, loads = prefix .. 'servers', prefix .. 'loads'

local function alive(id)
	return #id <= 64 and redis.call('EXISTS', prefix .. 'server:' .. id) == 1
end

-- A name whose server is gone is free.
local function owner(name)
	local id = redis.pcall('GET', prefix .. 'owner:' .. name)
	return type(id) == 'string' and alive(id) and id
end

-- A Redis that has forgotten this server may have forgotten a name's owner too, which needs time to write itself back.
local function unsettled()
	return not alive(me) or redis.call('EXISTS', prefix .. 'settling:' .. me) == 1
end

local function grant(name, id)
	redis.call('SET', prefix .. 'owner:' .. name, id, 'PX', lease)
end

local function release(name, id)
	if owner(name) == id then redis.call('DEL', prefix .. 'owner:' .. name) end
end

local function now()
	local time = redis.call('TIME')
	return time[1] * 1000 + math.floor(time[2] / 1000)
end
` + body)
}

// beatScript takes the entry, the load or -1 if closed, whether this is the first beat, the number of names held,
// those, and then the names to release. It returns the held names that others own.
var beatScript = directoryScript(`
local entry, load, first, held, answer = ARGV[4], tonumber(ARGV[5]), ARGV[6] == '1', tonumber(ARGV[7]), {}
if not first and not alive(me) then redis.call('SET', prefix .. 'settling:' .. me, 1, 'PX', math.floor(lease / 2)) end
redis.call('SET', prefix .. 'server:' .. me, entry, 'PX', lease)
redis.call('ZADD', servers, now() + lease, me)
if load < 0 then redis.call('ZREM', loads, me) else redis.call('ZADD', loads, load, me) end
for _, id in ipairs(redis.call('ZRANGEBYSCORE', servers, '-inf', now(), 'LIMIT', 0, 16)) do
	redis.call('ZREM', servers, id)
	redis.call('ZREM', loads, id)
end
redis.call('PEXPIRE', servers, lease)
redis.call('PEXPIRE', loads, lease)
for i = 8, #ARGV do
	local name = ARGV[i]
	if i >= 8 + held then
		release(name, me)
	elseif (owner(name) or me) == me then
		grant(name, me)
	else
		answer[#answer + 1] = name
	end
end
return answer
`)

// locateScript takes a name, and whether to place it on the least loaded server if it has no owner. It returns
// the state of the name and a server.
var locateScript = directoryScript(`
local name, place = ARGV[4], ARGV[5] == '1'
local id = owner(name)
if id then return {'owned', id} end
if unsettled() then return {'unsettled', ''} end
for _ = 1, place and 16 or 0 do
	local least = redis.call('ZRANGE', loads, 0, 0, 'WITHSCORES')
	if #least == 0 then break end
	id = redis.call('ZSCORE', loads, me) == least[2] and me or least[1]
	if alive(id) then
		-- Until its next heartbeat says more, or else a burst of sessions would all go to one server.
		redis.call('ZINCRBY', loads, 1, id)
		grant(name, id)
		redis.call('SET', prefix .. 'offer:' .. name, id, 'PX', lease)
		return {'placed', id}
	end
	redis.call('ZREM', loads, id)
end
return {'unowned', ''}
`)

// takeScript takes a name for this server, and returns its state.
var takeScript = directoryScript(`
local name, id = ARGV[4], owner(ARGV[4])
if id and id ~= me then return 'owned' end
if not id and unsettled() then return 'unsettled' end
grant(name, me)
redis.call('DEL', prefix .. 'offer:' .. name)
return 'placed'
`)

// withdrawScript takes a name and the server that it was placed on in vain, which gets no more until its next heartbeat.
// The name stays if that server has taken it after all: a listener at a replica hears a question, but is not counted.
var withdrawScript = directoryScript(`
if redis.call('DEL', prefix .. 'offer:' .. ARGV[4]) == 1 then release(ARGV[4], ARGV[5]) end
return redis.call('ZREM', loads, ARGV[5])
`)

// listScript takes the most servers, bytes for each and bytes in all, and returns the other servers' entries.
var listScript = directoryScript(`
local entries, room = {}, tonumber(ARGV[6])
for _, id in ipairs(redis.call('ZRANGEBYSCORE', servers, now(), '+inf', 'LIMIT', 0, ARGV[4])) do
	local entry = id ~= me and redis.pcall('GETRANGE', prefix .. 'server:' .. id, 0, ARGV[5] - 1)
	if type(entry) == 'string' and entry ~= '' and #entry <= room then
		entries[#entries + 1], room = entry, room - #entry
	end
end
return entries
`)

// The states of a name, as the scripts return them.
const (
	owned     = "owned"
	placed    = "placed"
	unowned   = "unowned"
	unsettled = "unsettled"
)

// addScript has the keys of the scores, the names and the result's receipt. It takes the receipt's life, the most
// accounts and the highest score, and then an account, a name and a score for each row.
var addScript = redis.NewScript(`
if redis.call('EXISTS', KEYS[3]) == 1 then return 0 end
-- A key of the wrong type must fail here, since Redis does not undo half a script.
redis.call('ZCARD', KEYS[1])
redis.call('HLEN', KEYS[2])
redis.call('SET', KEYS[3], 1, 'PX', ARGV[1])
for i = 4, #ARGV, 3 do
	local total = tonumber(redis.call('ZINCRBY', KEYS[1], ARGV[i + 2], ARGV[i]))
	if math.abs(total) > tonumber(ARGV[3]) then redis.call('ZADD', KEYS[1], (total < 0 and '-' or '') .. ARGV[3], ARGV[i]) end
	if ARGV[i + 1] ~= '' then redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
end
for _ = 1, math.min(redis.call('ZCARD', KEYS[1]) - ARGV[2], #ARGV) do
	redis.call('HDEL', KEYS[2], redis.call('ZPOPMIN', KEYS[1])[1])
end
return 1
`)

// topScript has the keys of the scores and the names, takes a count, and returns rows as addScript takes them.
var topScript = redis.NewScript(`
local rows, top = {}, redis.call('ZREVRANGE', KEYS[1], 0, ARGV[1] - 1, 'WITHSCORES')
for i = 1, #top, 2 do
	rows[#rows + 1] = top[i]:sub(1, 128)
	rows[#rows + 1] = (redis.call('HGET', KEYS[2], top[i]) or ''):sub(1, 64)
	rows[#rows + 1] = top[i + 1]
end
return rows
`)
