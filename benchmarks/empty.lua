-- The least that a script can do, with a clock around it.
local now = require("socket.core").gettime
local frames = tonumber(os.getenv("FRAMES"))
emu.speedmode("maximum")
emu.frameadvance()
local start = now()
for _ = 1, frames do
  emu.frameadvance()
end
io.stdout:write("frames per second: ", frames / (now() - start), "\n")
io.stdout:flush()
os.exit(0)
