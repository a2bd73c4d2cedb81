-- hashtable: Counts keys in an open-addressing table whose empty slots are never written.
-- Size: tables filled.
local SLOTS, UPDATES = 65536, 100000
local floor = math.floor

local n = io.read("*n")
local seed, sum = n, 0
-- Filled once, so that Lua keeps them as arrays.
local used, keys, counts = {}, {}, {}
for i = 1, SLOTS do keys[i], counts[i] = 0, 0 end
for _ = 1, n do
  for i = 1, SLOTS do used[i] = false end
  for _ = 1, UPDATES do
    seed = (seed * 69069 + 1) % 0x80000000
    local key = floor(seed / 65536)
    key = floor(key * key / 1024)
    local slot = floor(key * 2027 / 32) % SLOTS + 1
    while true do
      if not used[slot] then
        used[slot], keys[slot], counts[slot] = true, key, 0
        break
      end
      if keys[slot] == key then break end
      slot = slot % SLOTS + 1
    end
    local count = counts[slot] + 1
    counts[slot] = count
    sum = (sum * 31 + count + slot - 1) % 0x1000000
  end
end
print(string.format("%d", sum))
