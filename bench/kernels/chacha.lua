-- chacha: ChaCha's rounds on sixteen live words; each block starts from the one before.
-- Size: blocks of 20 rounds.
-- Lua has no macros, so the rounds are spelt out here: with LuaJIT's bit library, or Lua 5.4's operators.
local STEP = bit and "A = tobit(A + B) D = rol(bxor(D, A), K) "
  or "A = (A + B) & 0xffffffff D = D ~ A D = (D << K | D >> (32 - K)) & 0xffffffff "
local function step(a, b, d, k) return (STEP:gsub("%u", {A = a, B = b, D = d, K = k})) end
local function quarter(a, b, c, d)
  return step(a, b, d, 16) .. step(c, d, b, 12) .. step(a, b, d, 8) .. step(c, d, b, 7)
end

local source = [[
  local n, sum = ..., 0
  local tobit, rol, bxor = bit and bit.tobit, bit and bit.rol, bit and bit.bxor
  local x0, x1, x2, x3, x4, x5, x6, x7 = 0, 1, 2, 3, 4, 5, 6, 7
  local x8, x9, x10, x11, x12, x13, x14, x15 = 8, 9, 10, 11, 12, 13, 14, 15
  for block = 0, n - 1 do
    x12 = x12 + block
    x12 = bit and tobit(x12) or x12 % 0x100000000
    for _ = 1, 10 do
      QUARTER(x0, x4, x8, x12)
      QUARTER(x1, x5, x9, x13)
      QUARTER(x2, x6, x10, x14)
      QUARTER(x3, x7, x11, x15)
      QUARTER(x0, x5, x10, x15)
      QUARTER(x1, x6, x11, x12)
      QUARTER(x2, x7, x8, x13)
      QUARTER(x3, x4, x9, x14)
    end
    sum = (sum * 31 + x0) % 0x1000000
  end
  return sum]]

local n = io.read("*n")
local sum = load((source:gsub("QUARTER%((%w+), (%w+), (%w+), (%w+)%)", quarter)))(n)
print(string.format("%d", sum))
