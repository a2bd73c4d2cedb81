-- digits64: The digits kernel. Lua has one width of number, so this is the same program.
-- Size: numbers.
dofile((arg[0]:gsub("64%.lua$", ".lua")))
