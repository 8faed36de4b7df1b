-- As much of FCEUX's API as the script uses, so that it can run under a plain Lua of either version.
-- The "game" keeps the frame counter at address 0, and the last frame's A and right buttons at 1.
local frame, started, pressed, before = 0, false, { {}, {} }, nil
local ram = {}
local function nothing() end

emu = {
  framecount = function() return frame end,
  speedmode = nothing,
  exit = nothing,
  registerexit = nothing,
  registerbefore = function(callback) before = callback end,
  frameadvance = function()
    if started then
      frame = frame + 1
      before()
      ram[0], ram[1] = frame % 256, (pressed[1].A and 1 or 0) + (pressed[1].right and 128 or 0)
      pressed = { {}, { start = true } }
    end
    started = true
  end,
}
joypad = { get = function(pad) return pressed[pad] end, set = function(pad, held) pressed[pad] = held end }
memory = {
  writebyte = function(address, value) ram[address] = value end,
  readbyterange = function(start, count)
    local characters = {}
    for index = 1, count do
      characters[index] = string.char(ram[start + index - 1] or 0)
    end
    return table.concat(characters)
  end,
}
movie = { mode = nothing }
rom = { gethash = function() return ("0"):rep(32) end }
savestate = { object = nothing, save = nothing }

dofile("padmimic.lua")
