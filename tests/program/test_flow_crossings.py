"""Networks in which several ways lead to one place, where hand-over is hardest to get right."""

import pytest
import yaml
from plant import follow_trace

ENDS = """
end: {type: machine, process_time: 1}
bin: {type: delay, time: 3, capacity: 1}
"""

NETWORKS = {
    "a part does not outrank itself": """
blanks: {type: source, interval: 1, limit: 5, to: [a]}
extras: {type: source, at: [0, 0, 1, 2], to: [a]}
a: {type: queue, to: [end, switch]}
switch: {type: output_switch, to: [end, bin]}
""",
    "a switch keeps no place from the part that it passes on": """
blanks: {type: source, interval: 1, to: [switch]}
switch: {type: output_switch, to: [bin, valve]}
valve: {type: gate, to: [bin, end], mode: release}
calls: {type: source, at: [1, 3], to: [valve.control]}
""",
    "a switch keeps one place for its one waiter": """
a: {type: source, interval: 2, to: [bin, switch]}
b: {type: source, interval: 0, limit: 9, to: [switch]}
switch: {type: output_switch, to: [end, bin]}
""",
    "a place is not kept by the rank of a part that has gone": """
blanks: {type: source, at: [8, 10, 11], to: [a]}
a: {type: output_switch, to: [c, b]}
b: {type: machine, process_time: 1, shifts: {period: 6, working: [[0, 4]]}}
c: {type: machine, process_time: 2, to: [b, end]}
""",
    "two switches do not keep a place from each other for ever": """
a: {type: input_switch, to: [b], inputs: [s, t]}
b: {type: output_switch, to: [q, c], select: {attribute: way}}
c: {type: input_switch, to: [q], inputs: [s, b]}
q: {type: queue, to: [bin], capacity: 1}
s: {type: source, at: [9], attributes: {way: {sequence: [2]}}, to: [a, c]}
t: {type: source, at: [6, 6, 7, 9], attributes: {way: {sequence: [1]}}, to: [a]}
""",
}


@pytest.mark.parametrize("title", NETWORKS)
def test_no_free_place_is_passed_over(everywhere, title):
    model = {"run": {"until": 16}, "actors": yaml.safe_load(ENDS + NETWORKS[title])}
    follow_trace(model, everywhere(model))
