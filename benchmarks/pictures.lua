-- Writes the colour index of every pixel, after each EVERY-th frame of the movie that is playing.
local out = assert(io.open(os.getenv("DUMP"), "wb"))
local every, frames = tonumber(os.getenv("EVERY")), tonumber(os.getenv("FRAMES"))
emu.speedmode("nothrottle")
local last = 0
while emu.framecount() < frames do
  emu.frameadvance()
  if emu.framecount() % every == 0 and emu.framecount() > last then
    last = emu.framecount()
    for y = 0, 239 do
      local line = {}
      for x = 0, 255 do
        line[x + 1] = select(4, emu.getscreenpixel(x, y, true)) % 64
      end
      out:write(string.char(unpack(line)))
    end
  end
end
out:close()
os.exit(0)
