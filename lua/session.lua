-- Does what padmimic asks over the link, on any emulator. docs/wire-protocol.md describes the messages.
local bytes = require("bytes")
local zmtp = require("zmtp")

local PROTOCOL = 1
local RETRY_SECONDS = 0.5
local CONNECT_SECONDS = 3
local START_SECONDS = 30 -- how long an emulator that padmimic started holds its first frame back
local ANSWER_SECONDS = 1.5 -- then the person gets the pad back
local POLL_SECONDS = 0.1
local MAX_BACKLOG_BYTES = 64 * 1048576 -- nine minutes of NES play that padmimic has not yet taken
local BATCH_BYTES = 65536
local FRAMES_PER_SECOND = 60

local Session = {}
Session.__index = Session

-- `host` is an emulator's adapter, `transport` opens byte streams, and `options` has port, token and headless.
function Session.new(host, transport, options)
  local self = setmetatable({ host = host, transport = transport, options = options, mode = "waiting" }, Session)
  self.retry_at, self.holding = 0, options.token ~= ""
  return self
end

function Session:connect()
  local host = self.host
  self.stream = self.transport.open(self.options.port)
  self.retry_at, self.rom_md5 = self.transport.now() + CONNECT_SECONDS, host.rom_md5()
  local hello = ('H{"protocol":%d,"emulator":"%s","rom_md5":"%s","buttons":["%s"],"pads":%d,"movie":%s,"token":"%s"}')
    :format(PROTOCOL, host.name, self.rom_md5, table.concat(host.buttons, '","'), host.pads,
      tostring(host.plays_movie()), self.options.token)
  self.dealer = self.stream and zmtp.dealer(self.stream, hello)
end

function Session:disconnect(refusal)
  if self.options.headless then
    os.exit(0) -- nobody else could end it
  end
  if self.stream then
    self.stream:close()
  end
  self.stream, self.dealer, self.mode, self.holding = nil, nil, "waiting", false
  self.retry_at, self.refusal = self.transport.now() + RETRY_SECONDS, refusal
end

function Session:begin(mode, message)
  self.mode, self.fresh, self.rows, self.plan, self.cursor = mode, true, 0, "", 1
  self.patient, self.driven_pads, self.ranges = message:byte(2) == 1, message:byte(3), {}
  for position = 4, #message, 8 do
    self.ranges[#self.ranges + 1] = { bytes.unpack(message, position, 4), bytes.unpack(message, position + 4, 4) }
  end
end

local ORDERS = {
  r = function(self, message) self:begin("recording", message) end,
  d = function(self, message) self:begin("driving", message) end,
  p = function(self, message)
    assert((#message - 1) % (2 * self.host.pads) == 0)
    self.plan, self.cursor, self.asked = message, 2, false
  end,
  w = function(self, message)
    for position = 2, #message, 5 do
      self.host.write(bytes.unpack(message, position, 4), bytes.unpack(message, position + 4, 1))
    end
  end,
  o = function(self) self.host.power_on() end,
  k = function() end,
  q = function(self)
    self.host.quit()
    self:disconnect()
  end,
  x = function(self, message) self:disconnect((message:sub(2, 38):gsub("[^%w .,:-]", "?"))) end,
}

-- Obey one message if it comes within `seconds`, and say whether one did. Junk ends the connection.
function Session:obey(seconds)
  local message = self.dealer:receive(seconds)
  if message == false or message and not pcall(ORDERS[message:sub(1, 1)], self, message) then
    self:disconnect()
  end
  return message and self.dealer ~= nil
end

-- Keep the link going without waiting for it.
function Session:poll()
  if not (self.stream and self.stream.connected) and self.transport.now() >= self.retry_at then
    if self.stream then
      self:disconnect()
    else
      self:connect()
    end
  end
  while self.dealer and self.mode ~= "driving" and self:obey(0) do
  end
end

-- Wait, with the game held still, until `done()` or for `seconds`.
function Session:wait(seconds, done)
  local deadline = self.transport.now() + seconds
  while self.dealer and not done() do
    if self.transport.now() > deadline then
      return self:disconnect()
    end
    self:obey(POLL_SECONDS)
  end
end

function Session:report(kind, frame, pads)
  local parts = { kind, self.fresh and "\1" or "\0", bytes.pack(frame, 4) }
  for pad = 1, self.host.pads do
    parts[#parts + 1] = bytes.pack(pads[pad] or 0, 2)
  end
  for _, range in ipairs(self.ranges) do
    parts[#parts + 1] = self.host.read(range[1], range[2])
  end
  self.dealer:send(table.concat(parts))
  self.fresh = false
end

function Session:drive()
  if self.fresh then
    self.plan = ""
  end
  while self.mode == "driving" and self.cursor > #self.plan do
    self:report("S", self.host.frame(), {})
    self.asked = true
    self:wait(self.patient and math.huge or ANSWER_SECONDS, function() return not self.asked end)
  end
  if self.mode == "driving" then
    for pad = 1, self.host.pads do
      if bytes.has_bit(self.driven_pads, pad - 1) then
        self.host.press(pad, bytes.unpack(self.plan, self.cursor, 2))
      end
      self.cursor = self.cursor + 2
    end
  end
end

-- The adapter calls the rest.

-- The next frame will not follow from the last: a state was loaded, or the console was reset.
function Session:interrupt()
  self.fresh = true
end

-- Before each frame, while buttons can still be set.
function Session:before_frame()
  if self.host.frame() ~= self.next_frame then
    self:interrupt()
    if self.dealer and self.host.rom_md5() ~= self.rom_md5 then
      self:disconnect()
    end
  end
  if self.holding then
    self:connect()
    self:wait(START_SECONDS, function() return self.mode ~= "waiting" end)
    self.holding = false
  elseif self.mode ~= "recording" or not self.options.headless or self.stream.backlog >= BATCH_BYTES then
    self:poll()
  end
  if self.mode == "driving" then
    self:drive()
  end
  while self.mode == "recording" and self.patient and self.stream.backlog >= BATCH_BYTES do
    if not self.stream:flush(POLL_SECONDS) then
      self:disconnect()
    end
  end
  self.next_frame = self.host.frame() + 1
end

-- Once the frame's buttons are known, while RAM is still as it was before the frame.
function Session:on_input(frame)
  if self.mode == "recording" and self.stream.backlog < MAX_BACKLOG_BYTES then
    self:report("R", frame, self.host.pressed())
    self.rows = self.rows + 1
  end
end

-- The mode, and a few words for the screen.
function Session:status()
  if self.mode == "recording" then
    local seconds = math.floor(self.rows / FRAMES_PER_SECOND)
    return self.mode, ("recording %d:%02d"):format(math.floor(seconds / 60), seconds % 60)
  end
  return self.mode, self.mode == "driving" and "driving" or self.refusal or "waiting for padmimic"
end

return Session
