-- pass_on.c in Lua.

function setup()
  takt.add_storage{}
end

function entry(storage, part)
  takt.forward{part = part, to_output = 1}
end
