-- binarytrees: Trees of two-pointer nodes are built, counted and freed, while a large one stays alive.
-- Size: the greatest depth.
local function build(depth)
  if depth == 0 then return { false, false } end
  return { build(depth - 1), build(depth - 1) }
end

local function count(node)
  if node[1] then return 1 + count(node[1]) + count(node[2]) end
  return 1
end

local n = io.read("*n")
local sum = count(build(n + 1))
local lasting = build(n)
for depth = 4, n, 4 do
  local total = 0
  for _ = 1, 2 ^ (n - depth + 2) do total = total + count(build(depth)) end
  sum = (sum * 31 + total) % 0x1000000
end
sum = (sum * 31 + count(lasting)) % 0x1000000
print(string.format("%d", sum))
