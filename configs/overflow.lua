-- Storage 1 is the dock, and the others are the bays. overflow.c does the same in C.

local DOCK = 1
local last_bay

function setup()
  takt.add_storage{}
  for _, capacity in ipairs(parameters.capacities) do
    last_bay = takt.add_storage{capacity = capacity}
  end
end

function entry(storage, part)
  if storage == DOCK then
    takt.forward{part = part, to_storage = DOCK + 1}
  else
    takt.forward{part = part, to_output = 1, delay = random.exponential(parameters.mean_stay)}
  end
end

function blocked(storage, part, destination)
  if destination.type == "output" then
    return -- the forward stays active, and the part keeps its bay until it can leave
  end
  takt.cancel_all{kind = "forward", part = part}
  if destination.index < last_bay then
    takt.forward{part = part, to_storage = destination.index + 1}
  else
    takt.destroy{part = part}
  end
end
