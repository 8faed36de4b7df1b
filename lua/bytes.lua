-- Big-endian integers in plain arithmetic, since Lua 5.1 has neither string.pack nor bit operators.
local bytes = {}

function bytes.pack(value, size)
  local digits = ""
  for _ = 1, size do
    digits = string.char(value % 256) .. digits
    value = math.floor(value / 256)
  end
  return digits
end

function bytes.unpack(text, position, size)
  local value = 0
  for index = position, position + size - 1 do
    value = value * 256 + text:byte(index)
  end
  return value
end

function bytes.has_bit(value, bit)
  return math.floor(value / 2 ^ bit) % 2 == 1
end

return bytes
