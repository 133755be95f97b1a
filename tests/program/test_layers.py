"""Includes between folders point one way. CMake can enforce that only between its targets."""

import re

# Low to high. A file may include from its own part and from lower layers, but not from a part
# beside its own. It belongs to the part with the longest name that its path begins with.
LAYERS = [
    ["actors/include/"],
    ["actors/kernel/"],
    ["actors/cell/"],
    ["actors/flow/"],
    ["actors/flow/custom/"],
    ["actors/"],
    ["proto/"],
    ["launcher/"],
    ["launcher/model/"],
    ["launcher/cluster/net/", "launcher/cluster/placement/"],
    ["launcher/cluster/crew/", "launcher/cluster/clock/"],
    ["launcher/cluster/join/"],
    ["launcher/cluster/"],
    ["launcher/run/"],
    ["launcher/equipment/", "launcher/study/"],
    ["launcher/report/"],
    ["launcher/command/"],
    ["launcher/main.c", "launcher/library.c"],
]
HEIGHTS = {part: height for height, layer in enumerate(LAYERS) for part in layer}
INCLUDE_PATH = ["actors/include", "actors", "proto", "launcher"]


def part_of(path, root):
    name = str(path.resolve().relative_to(root))
    return max((part for part in HEIGHTS if name.startswith(part)), key=len)


def includes(root):
    """(file, header) for each include of one of takt's own headers."""
    for path in sorted(path for top in INCLUDE_PATH[1:] for path in (root / top).rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.MULTILINE):
            places = [path.parent / name, *(root / folder / name for folder in INCLUDE_PATH)]
            if header := next((place for place in places if place.exists()), None):
                yield path, header


def offences(root):
    for path, header in includes(root):
        own, other = part_of(path, root), part_of(header, root)
        if own != other and HEIGHTS[own] <= HEIGHTS[other]:
            yield f"{path.relative_to(root)} includes {header.relative_to(root)}"


def test_includes_point_down(root):
    assert list(offences(root)) == []


def test_an_include_upwards_or_sideways_is_found(write, tmp_path):
    write("launcher/run/run.h", '#include "study/study.h"\n#include <stdio.h>')
    write("launcher/study/study.h", '#include "run/run.h"\n#include "equipment/link.h"')
    write("launcher/equipment/link.h", "")
    assert list(offences(tmp_path)) == [
        "launcher/run/run.h includes launcher/study/study.h",
        "launcher/study/study.h includes launcher/equipment/link.h",
    ]
