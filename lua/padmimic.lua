-- Load this script in the emulator. It links the game to `padmimic record` and `padmimic drive`.
local DEFAULT_PORT = 26510

local host = require("fceux")
local options = {
  port = tonumber(os.getenv("PADMIMIC_PORT") or "") or DEFAULT_PORT,
  token = os.getenv("PADMIMIC_TOKEN") or "", -- set when padmimic started the emulator
  headless = os.getenv("PADMIMIC_HEADLESS") == "1",
}

local has_socket, tcp = pcall(require, "tcp")
if has_socket then
  host.run(require("session").new(host, tcp, options))
else
  io.stdout:write("padmimic: The emulator's Lua has no LuaSocket. Install it for Lua 5.1: ",
    "on Debian and Ubuntu, sudo apt-get install lua-socket\n")
  io.stdout:flush()
  if options.token ~= "" then
    os.exit(1)
  end
  host.complain("Install LuaSocket for Lua 5.1")
end
