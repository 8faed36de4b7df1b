std = "min" -- what Lua 5.1 and 5.4 share
max_line_length = 120
files["lua/fceux.lua"] = { read_globals = { "emu", "gui", "joypad", "memory", "movie", "rom", "savestate" } }
files["tests"] = { allow_defined_top = true, ignore = { "131" } }
files["benchmarks/pictures.lua"] = { std = "lua51" } -- it runs only in FCEUX
