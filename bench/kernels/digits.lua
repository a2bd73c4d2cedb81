-- digits: Decimal and base-7 digits and times of day, by division by constants.
-- Size: numbers.
local floor = math.floor

local n = io.read("*n")
local seed, sum = n, 0
for _ = 1, n do
  seed = (seed * 69069 + 1) % 0x80000000
  local reversed, total, rest = 0, 0, seed % 1000000000
  while rest ~= 0 do
    reversed = reversed * 10 + rest % 10
    rest = floor(rest / 10)
  end
  rest = reversed
  while rest ~= 0 do
    total = total + rest % 7
    rest = floor(rest / 7)
  end
  local second = seed % 86400
  local clock = floor(second / 3600) * 10000 + floor(second / 60) % 60 * 100 + second % 60
  sum = (sum * 31 + reversed % 9973 + total + clock) % 16777213
end
print(string.format("%d", sum))
