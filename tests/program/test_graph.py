"""takt graph, as Graphviz reads it."""

import json
import subprocess


def test_graphviz_finds_each_entry_and_arrow(takt, write):
    model = """
        actors:
          blanks:
            type: source
            at: [0]
            route: [{machine: mill, time: 1}, {machine: mill, time: 1}]
            to: door
          cards: {type: source, at: [1], token: true, attributes: {value: 1}, to: door.control}
          door: {type: gate, to: cell}
          cell: {type: determiner, machines: mill, signals: {done: node.entered}, to: node}
          mill: {type: machine, count: 2, operators: {work: crew}}
          crew: {type: resource, amount: 1}
          node: {type: sink}
        """
    text = takt("graph", write("model.yaml", model), "--set", "actors.mill.count=3").stdout
    drawn = subprocess.run(
        ["dot", "-Tjson0"], input=text, capture_output=True, text=True, check=True
    )
    assert drawn.stderr == ""
    graph = json.loads(drawn.stdout)
    names = [node["name"] for node in graph["objects"]]
    assert names == ["blanks", "cards", "cell", "crew", "door", "mill", "node"]
    assert graph["objects"][5]["label"] == "mill\\nmachine \N{MULTIPLICATION SIGN} 3"
    assert sorted(
        (names[edge["tail"]], names[edge["head"]], edge.get("label") or edge.get("dir", ""))
        for edge in graph["edges"]
    ) == [
        ("blanks", "door", ""),
        ("cards", "door", "control"),
        ("cell", "mill", "both"),
        ("crew", "mill", "resource"),
        ("door", "cell", ""),
        ("mill", "node", ""),
        ("node", "cell", "signal"),
    ]


def test_a_mistake_gives_no_graph(takt, write):
    done = takt("graph", write("model.yaml", "actors: {a: {type: sauce}}"), status=2)
    assert done.stdout == ""
    assert "model.yaml:1:" in done.stderr
