-- calls: A random walk measured by many small functions, none of them recursive.
-- Size: steps.
local floor = math.floor
local seed

local function random_below(limit)
  seed = (seed * 69069 + 1) % 0x80000000
  return floor(floor(seed / 65536) * limit / 32768)
end

local function min(a, b) return b < a and b or a end
local function max(a, b) return b > a and b or a end
local function absolute(a) return a < 0 and -a or a end
local function clamp(a, low, high) return min(max(a, low), high) end
local function wander(place) return clamp(place + random_below(41) - 20, -100, 100) end

local function distance(x, y)
  x, y = absolute(x), absolute(y)
  return max(y, x) + floor(min(x, y) / 2)
end

local n = io.read("*n")
seed = n
local x, y, sum = 0, 0, 0
for _ = 1, n do
  x = wander(x)
  y = wander(y)
  sum = (sum * 31 + distance(x, y)) % 0x1000000
end
print(string.format("%d", sum))
