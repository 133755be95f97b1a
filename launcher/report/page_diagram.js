// The model as boxes and arrows, laid out by dagre.
"use strict";

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function nodeLines(node) {
  const kind = node.count > 1 ? `${node.type} × ${number(node.count)}` : node.type;
  let fact = `${number(node.entered)} parts`;
  if (node.share) fact = `${show(percent, node.utilisation)} utilised`;
  else if (node.mean_content > 0 && node.type !== "source") fact = `holds ${number(node.mean_content)}`;
  return [shorten(node.name), kind, fact];
}

function shareStrip(node, width, y) {
  let x = -width / 2;
  return svg("g", {}, SHARES_SHOWN.map((share) => {
    const length = (node.share[share] ?? 0) * width;
    x += length;
    return svg("rect", { x: x - length, y, width: length, height: 5, style: `fill: var(--${share})` });
  }));
}

function drawNode(node, { x, y, width, height }) {
  const top = -height / 2;
  const [name, kind, fact] = nodeLines(node);
  return svg("g", { class: node.bottleneck ? "node bottleneck" : "node", transform: `translate(${x} ${y})` },
    svg("title", {}, node.name),
    svg("rect", { x: -width / 2, y: top, width, height, rx: 8 }),
    node.bottleneck && svg("text", { class: "flag", y: top - 6 }, "BOTTLENECK"),
    svg("text", { class: "name", y: top + 20 }, name),
    svg("text", { y: top + 36 }, kind),
    svg("text", { y: top + 51 }, fact),
    node.share && shareStrip(node, width - 24, top + 58));
}

// Rounds each corner of dagre's polyline.
function edgePath(points) {
  const steps = points.slice(1, -1).map((point, i) => {
    const next = points[i + 2];
    return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
  });
  const last = points[points.length - 1];
  return `M${points[0].x} ${points[0].y}${steps.join("")}L${last.x} ${last.y}`;
}

function layOut({ nodes, edges }) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", ranksep: 40, nodesep: 28, marginx: 4, marginy: 18 });
  // dagre breaks loops as it meets them, so it should start where parts do.
  for (const node of [...nodes].sort((a, b) => (b.type === "source") - (a.type === "source"))) {
    const width = Math.max(92, 24 + Math.max(...nodeLines(node).map((line, i) => line.length * (i ? 6.2 : 8.4))));
    graph.setNode(`n${node.id}`, { width, height: node.share ? 72 : 62 });
  }
  for (const { from, to, kind } of edges) graph.setEdge(`n${from}`, `n${to}`, { kind }, kind);
  dagre.layout(graph);
  return graph;
}

function addDiagram(diagram) {
  const { nodes, edges } = diagram;
  const notes = ["Boxes give the mean number of parts held, or the share of time on shift that was spent busy, in setup or down."];
  if (edges.some(({ kind }) => kind !== "parts" && kind !== "both"))
    notes.push("Dashed arrows are resources, controls and signals.");
  if (nodes.length < diagram.node_count || edges.length < diagram.edge_count)
    notes.push(`Shown are ${nodes.length} of ${number(diagram.node_count)} entries, around the bottleneck, and ` +
      `${edges.length} of ${number(diagram.edge_count)} arrows; takt graph gives all.`);

  const graph = layOut(diagram);
  // dagre's own size leaves out the arrows that go round.
  const bends = graph.edges().flatMap((edge) => graph.edge(edge).points.map(({ y }) => y));
  const { width } = graph.graph();
  const top = Math.min(4, ...bends) - 4;
  const height = Math.max(graph.graph().height, ...bends) + 4 - top;
  const arrow = svg("marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto-start-reverse" },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  const picture = svg("svg",
    { viewBox: `0 ${top} ${width} ${height}`, style: `width: clamp(${0.7 * width}px, 100%, ${1.1 * width}px)` },
    arrow,
    graph.edges().map((edge) => graph.edge(edge))
      .map(({ kind, points }) => svg("path", { class: `edge ${kind}`, d: edgePath(points) })),
    nodes.map((node) => drawNode(node, graph.node(`n${node.id}`))));
  const frame = card("diagram", "Flow", notes.join(" ")).appendChild(html("div", { class: "scroll" }, picture));

  const marked = picture.querySelector(".bottleneck")?.getBoundingClientRect();
  const view = frame.getBoundingClientRect();
  if (marked) frame.scrollBy(marked.x - view.x - view.width / 2, marked.y - view.y - view.height / 2);
}
