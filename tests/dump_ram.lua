-- The reference for exact rows: plain playback, with nothing of padmimic's loaded.
local dump = assert(io.open(os.getenv("DUMP"), "wb"))
emu.speedmode("nothrottle")
for frame = 0, tonumber(os.getenv("FRAMES")) do
  emu.frameadvance()
  assert(emu.framecount() == frame)
  dump:write(memory.readbyterange(0, 2048))
end
dump:close()
os.exit(0)
