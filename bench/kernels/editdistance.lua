-- editdistance: Levenshtein distance of random strings, over the whole 2-D table.
-- Size: pairs of strings.
local LEN = 400
local ROW = LEN + 1
local floor, min = math.floor, math.min

local n = io.read("*n")
local a, b, cells, seed, sum = {}, {}, {}, n, 0
for _ = 1, n do
  for i = 1, LEN do
    seed = (seed * 69069 + 1) % 0x80000000
    a[i], b[i] = floor(seed / 0x20000000), floor(seed / 0x100000) % 4
  end
  for j = 0, LEN do cells[j] = j end
  for i = 1, LEN do
    cells[i * ROW] = i
    local letter = a[i]
    for j = 1, LEN do
      local at = i * ROW + j
      local best = cells[at - ROW - 1]
      if b[j] ~= letter then best = best + 1 end
      cells[at] = min(best, cells[at - ROW] + 1, cells[at - 1] + 1)
    end
  end
  sum = (sum * 31 + cells[ROW * ROW - 1]) % 0x1000000
end
print(string.format("%d", sum))
