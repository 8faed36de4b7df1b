-- All that is particular to FCEUX.
local bytes = require("bytes")

local RESET_VECTOR = 0xFFFC
local LAMPS = { waiting = "#FFC030FF", recording = "#FF3030FF", driving = "#30E060FF" }
local SHADE = "#000000B0"

local host = {
  name = "fceux",
  buttons = { "A", "B", "select", "start", "up", "down", "left", "right" },
  pads = 2,
  frame = emu.framecount,
  read = memory.readbyterange,
  write = memory.writebyte,
  quit = emu.exit,
}

local PRESSES = {}
for mask = 0, 255 do
  PRESSES[mask] = {}
  for index, name in ipairs(host.buttons) do
    PRESSES[mask][name] = bytes.has_bit(mask, index - 1)
  end
end

local first_state = savestate.object()

function host.rom_md5()
  return rom.gethash("md5")
end

function host.plays_movie()
  return movie.mode() == "playback"
end

function host.press(pad, mask)
  joypad.set(pad, PRESSES[mask % 256])
end

function host.pressed()
  local masks = {}
  for pad = 1, host.pads do
    local held, mask = joypad.get(pad), 0
    for index = #host.buttons, 1, -1 do
      mask = mask * 2 + (held[host.buttons[index]] and 1 or 0)
    end
    masks[pad] = mask
  end
  return masks
end

function host.power_on()
  savestate.load(first_state)
end

local function draw(mode, text)
  local left = 236 - 6 * #text -- FCEUX's own messages take the bottom left corner
  gui.box(left, 217, 252, 229, SHADE, SHADE)
  gui.box(left + 4, 221, left + 8, 225, LAMPS[mode], LAMPS[mode])
  gui.text(left + 13, 220, text, "white", "clear")
end

-- Keep a problem on the screen, in place of running.
function host.complain(text)
  gui.register(function() draw("waiting", text) end)
  while true do
    emu.frameadvance()
  end
end

-- Reset has no event and leaves the frame counter running, but the processor jumps through its reset vector.
local function watch_for_reset(session)
  local watched
  local function on_reset()
    if emu.framecount() > 1 then
      session:interrupt()
    end
  end
  emu.registerafter(function()
    local address = memory.readword(RESET_VECTOR)
    if address ~= watched then -- another ROM, or another bank
      memory.registerexec(watched or address, nil)
      memory.registerexec(address, on_reset)
      watched = address
    end
  end)
end

local function attend_person(session)
  savestate.registerload(function() session:interrupt() end)
  watch_for_reset(session)
  gui.register(function()
    if emu.paused() then -- no other code of ours runs then
      session:poll()
    end
    draw(session:status())
  end)
end

function host.run(session)
  emu.frameadvance() -- the first call runs no frame, and returns only once a game is loaded
  savestate.save(first_state)
  if session.options.headless then
    emu.speedmode("maximum")
  else
    attend_person(session)
  end
  emu.registerbefore(function() session:on_input(emu.framecount() - 1) end)
  emu.registerexit(function() session:disconnect() end)
  while true do
    session:before_frame()
    emu.frameadvance()
  end
end

return host
