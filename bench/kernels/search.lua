-- search: Horspool's string search for pieces of a random text of eight letters.
-- Size: patterns.
local LEN, LETTERS = 131072, 8
local floor = math.floor

local n = io.read("*n")
local text, skip, seed, sum = {}, {}, n, 0
for i = 1, LEN do
  seed = (seed * 69069 + 1) % 0x80000000
  text[i] = floor(seed / 0x10000000) + 1
end
for round = 0, n - 1 do
  seed = (seed * 69069 + 1) % 0x80000000
  local pattern, length = floor(seed / 0x8000), round % 8 + 3
  for i = 1, LETTERS do skip[i] = length end
  for i = 1, length - 1 do skip[text[pattern + i]] = length - i end
  local at = 0
  while at + length <= LEN do
    local i = length
    while i >= 1 and text[at + i] == text[pattern + i] do i = i - 1 end
    if i < 1 then sum = (sum * 31 + at) % 0x1000000 end
    at = at + skip[text[at + length]]
  end
end
print(string.format("%d", sum))
