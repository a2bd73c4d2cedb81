-- lexer: A scanner whose state is a pointer to the function that takes the next character.
-- Size: passes over 16 KiB of text.
local LEN = 16384
-- Characters 0 and 1 are blanks, 2 to 11 digits, 12 to 30 letters, and 31 is the quote.
local DIGIT, LETTER, QUOTE = 2, 12, 31
local state, blank
local token, sum = 0, 0

local function finish_token()
  sum = (sum * 31 + token) % 0x1000000
  state = blank
end

local function number(c)
  if c >= DIGIT and c < LETTER then token = (token * 10 + c) % 0x10000 else finish_token() end
end

local function word(c)
  if c >= DIGIT then token = (token * 33 + c) % 0x10000 else finish_token() end
end

local function quoted(c)
  if c ~= QUOTE then token = token + 1 else finish_token() end
end

function blank(c)
  token = c
  if c == QUOTE then state = quoted
  elseif c >= LETTER then state = word
  elseif c >= DIGIT then state = number end
end

local n = io.read("*n")
local text, seed = {}, n
for i = 1, LEN do
  seed = (seed * 69069 + 1) % 0x80000000
  text[i] = math.floor(seed / 0x4000000)
end
state = blank
for _ = 1, n do
  for i = 1, LEN do state(text[i]) end
end
print(string.format("%d", sum))
