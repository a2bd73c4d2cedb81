-- nbody: Bodies that attract on a torus: fixed-point state in arrays, forces in f64.
-- Size: time steps.
local BODIES, SIDE = 64, 0x100000
local floor, ceil = math.floor, math.ceil

local function truncate(x) return x < 0 and ceil(x) or floor(x) end

local n = io.read("*n")
local px, py, vx, vy, seed, sum = {}, {}, {}, {}, n, 0
for i = 1, BODIES do
  seed = (seed * 69069 + 1) % 0x80000000
  px[i] = floor(seed / 2048)
  seed = (seed * 69069 + 1) % 0x80000000
  py[i], vx[i], vy[i] = floor(seed / 2048), 0, 0
end
for _ = 1, n do
  for i = 1, BODIES do
    local x, y, ax, ay = px[i], py[i], 0.0, 0.0
    for j = 1, BODIES do
      local dx, dy = px[j] - x, py[j] - y
      local pull = 50000000 / (dx * dx + dy * dy + 1000000)
      ax, ay = ax + dx * pull, ay + dy * pull
    end
    vx[i] = vx[i] + truncate(ax) - truncate(vx[i] / 100)
    vy[i] = vy[i] + truncate(ay) - truncate(vy[i] / 100)
  end
  for i = 1, BODIES do
    px[i], py[i] = (px[i] + vx[i]) % SIDE, (py[i] + vy[i]) % SIDE
    sum = (sum * 31 + py[i]) % 0x1000000
  end
end
print(string.format("%d", sum))
