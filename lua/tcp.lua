-- A byte stream to this machine's loopback address. No call waits longer than it is told to.
-- Only LuaSocket's C half is used: that is all that the Windows emulators ship.
local socket = require("socket.core")

local READ_BYTES = 8192

local tcp = { now = socket.gettime }
local Stream = {}
Stream.__index = Stream

function tcp.open(port)
  local client = socket.tcp()
  if not client then
    return nil
  end
  client:settimeout(0)
  client:connect("127.0.0.1", port) -- a refusal shows at the first write
  return setmetatable({ client = client, queue = {}, sending = "", sent = 0, backlog = 0 }, Stream)
end

function Stream:write(text)
  self.queue[#self.queue + 1] = text
  self.backlog = self.backlog + #text
end

-- Send what was written, waiting up to `seconds` for room. Returns false once the other end has gone.
function Stream:flush(seconds)
  if not self.connected then
    local _, writable = socket.select(nil, { self.client }, seconds)
    if not writable[1] then
      return true
    end
    self.connected = true
    self.client:setoption("tcp-nodelay", true)
  end
  self.client:settimeout(seconds)
  while self.backlog > 0 do
    if self.sent == #self.sending then
      self.sending, self.sent, self.queue = table.concat(self.queue), 0, {}
    end
    local last, problem, partial = self.client:send(self.sending, self.sent + 1)
    last = math.floor(last or partial)
    self.backlog, self.sent = self.backlog - (last - self.sent), last
    if problem then
      return problem == "timeout"
    end
  end
  return true
end

-- What has arrived, waiting up to `seconds` for its first byte. Returns nil once the other end has gone.
function Stream:read(seconds)
  if not self.connected then
    return ""
  end
  self.client:settimeout(seconds)
  local first, problem = self.client:receive(1)
  if not first then
    return problem == "timeout" and "" or nil
  end
  self.client:settimeout(0)
  local whole, _, partial = self.client:receive(READ_BYTES)
  return first .. (whole or partial)
end

function Stream:close()
  self.client:close()
end

return tcp
