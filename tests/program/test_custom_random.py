"""Custom actors that act at random, in random networks full of ties."""

import random

import pytest
from seeds import seeds

# Whatever else it does, each part has a forward to an output that is never cancelled.
SCRIPT = """
    local CAPACITY, made = 2, 0
    local function delay() return math.random(0, 2) * math.random(0, 1) end
    local function meddle(storage, part)
      local dice = math.random(8)
      local when = {part = part, delay = delay(), priority = math.random(-1, 1)}
      if dice == 1 then when.to_storage = 3 - storage takt.forward(when)
      elseif dice == 2 then when.to_output = math.random(takt.outputs) takt.forward(when)
      elseif dice == 3 then takt.timer(when)
      elseif dice == 4 then takt.iterate{storage = storage, delay = delay()}
      elseif dice == 5 then takt.cancel_all{part = part, tag = ""}
      elseif dice == 6 then part.priority = math.random(3)
      elseif dice == 7 and math.random(3) == 1 then takt.destroy(when)
      elseif made < 5 then made = made + 1 takt.generate{storage = 1, delay = delay()} end
    end
    function setup()
      takt.add_storage{capacity = CAPACITY, order = "priority"}
      takt.add_storage{capacity = CAPACITY, order = "lifo"}
    end
    function entry(storage, part)
      assert(takt.count(storage) <= CAPACITY)
      meddle(storage, part)
      takt.forward{part = part, to_output = math.random(takt.outputs), delay = delay(), tag = "go"}
      meddle(storage, part)
    end
    generate, timer, blocked = entry, meddle, meddle
    function iterate(storage, part) if math.random(3) == 1 then meddle(storage, part) end end
    function exit(storage, part) assert(part.id) end
    if parameters.choosy == 1 then
      function test_entry(storage, part) return takt.count(storage) == 0 or part.priority == 1 end
    end
    """


def network(dice):
    """Parts only go on to later actors, so none may be left at the end."""
    names = [f"a{index}" for index in range(6)]
    actors = {"end": {"type": "machine", "process_time": dice.choice([0, 1])}}
    for index, name in enumerate(names):
        later = [*names[index + 1 :], "end"]
        custom = {"type": "custom", "script": "s.lua", "parameters": {"choosy": dice.randrange(2)}}
        kinds = [
            *[custom] * 4,
            {"type": "machine", "process_time": dice.choice([0, 1, 2])},
            {"type": "queue", "capacity": 1, "rule": "lifo"},
            {"type": "output_switch", "select": dice.choice(["first_free", "round_robin"])},
            {"type": "gate", "open": True},
        ]
        actors[name] = {
            **dice.choice(kinds),
            "to": dice.sample(later, min(len(later), dice.randint(1, 2))),
        }
    for name in ("s1", "s2"):
        times = sorted(dice.choices(range(12), k=25))
        actors[name] = {"type": "source", "at": times, "to": dice.choice(names[:3])}
    return {"actors": actors}


# In 61, two senders have several parts turned away. In 108, a part has two ways to one machine.
@pytest.mark.parametrize("seed", [61, 108, *seeds(25)])
def test_no_part_is_lost_or_forgotten_in_any_placement(everywhere, write, seed):
    write("s.lua", SCRIPT)
    model = network(random.Random(seed))
    done = everywhere(model, "--seed", seed, timeout=20)
    parts = done.json["parts"]
    assert parts["in_system"] == 0
    ended = [part for _, part in done.events("finish") + done.events("drop")]
    assert sorted(ended) == sorted(part for _, part in done.events("create"))
    for name, actor in model["actors"].items():
        figures = done.json["actors"][name]
        if actor["type"] == "custom":
            assert figures["max_content"] <= 4
            assert figures["entered"] == figures["left"] + figures["dropped"]
