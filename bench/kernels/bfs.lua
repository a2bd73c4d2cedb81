-- bfs: Breadth-first searches of a random graph in adjacency arrays.
-- Size: searches.
local NODES = 16384
local floor = math.floor

local n = io.read("*n")
local first, target, distance, queue, seed, edges = {}, {}, {}, {}, n, 0
for node = 1, NODES do
  first[node] = edges + 1
  seed = (seed * 69069 + 1) % 0x80000000
  for _ = 0, floor(seed / 0x10000000) do
    seed = (seed * 69069 + 1) % 0x80000000
    edges = edges + 1
    target[edges] = floor(seed / 0x20000) + 1
  end
end
first[NODES + 1] = edges + 1
local sum = 0
for round = 0, n - 1 do
  for node = 1, NODES do distance[node] = -1 end
  queue[1] = round % NODES + 1
  distance[queue[1]] = 0
  local head, tail = 1, 1
  while head <= tail do
    local node = queue[head]
    local depth = distance[node]
    sum = (sum * 31 + depth) % 0x1000000
    for edge = first[node], first[node + 1] - 1 do
      local other = target[edge]
      if distance[other] < 0 then
        tail = tail + 1
        distance[other], queue[tail] = depth + 1, other
      end
    end
    head = head + 1
  end
end
print(string.format("%d", sum))
