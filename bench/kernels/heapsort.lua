-- heapsort: Heap sort of random int32 in an array that starts at 1.
-- Size: elements.
local floor = math.floor

local function sift(a, root, last)
  local value = a[root]
  while root * 2 <= last do
    local child = root * 2
    if child < last and a[child + 1] > a[child] then child = child + 1 end
    if value >= a[child] then break end
    a[root] = a[child]
    root = child
  end
  a[root] = value
end

local n = io.read("*n")
local a, seed = {}, n
for i = 1, n do
  seed = (seed * 69069 + 1) % 0x80000000
  a[i] = floor(seed / 16)
end
for i = floor(n / 2), 1, -1 do sift(a, i, n) end
for i = n, 2, -1 do
  a[1], a[i] = a[i], a[1]
  sift(a, 1, i - 1)
end
local sum = 0
for i = 1, n do sum = (sum * 31 + a[i]) % 0x1000000 end
print(string.format("%d", sum))
