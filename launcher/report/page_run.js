// The report of one run, or of the mean of several.
"use strict";

const { results, counts } = data;
const machines = data.actors.filter((name) => results.actors[name].share);
const scope = results.replications > 1 ? "From the first replication." : "";

const figure = (measure, ...path) => figureNode(measure, path, at(results, path), at(results.intervals, path));

const figureColumn = (title, measure, section, ...path) => ({
  title,
  value: (name) => at(results, [section, name, ...path]),
  cell: (name) => figure(measure, section, name, ...path),
});

const names = (list, total) => list.slice(0, 12).join(", ") + (total > 12 ? ` and ${number(total - 12)} more` : "");

function addWarnings() {
  const { deadlock, growing } = results;
  if (deadlock) {
    const where = deadlock.replication ? ` in replication ${deadlock.replication}` : "";
    warn(`Deadlock at ${clock(deadlock.time)}${where}: ${names(deadlock.actors, counts.deadlock)} wait for each other.`);
  }
  if (results.partial) warn(`The run was interrupted. The figures cover ${show(duration, results.time)}.`);
  if (growing.length > 0)
    warn(`Parts pile up without end at ${names(growing, counts.growing)}, so mean waits depend on the length of the run.`);
  if (results.warmup_unsettled) warn("No steady state was found, so the warm-up may be too short.");
}

function addHeadlines() {
  const part = (measure, ...path) => figure(measure, "parts", ...path);
  const { bottleneck } = results;
  main.append(html("div", { class: "tiles" },
    tile("Throughput", part(rate, "throughput"), part(count, "finished"), " finished"),
    tile("Mean flow time", part(duration, "flow_time", "mean"), "95% within ", part(duration, "flow_time", "p95")),
    tile("In the system at the end", part(count, "in_system"), "of ", part(count, "created"), " created"),
    results.parts.dropped > 0 && tile("Dropped", part(count, "dropped"), `${show(percent, results.parts.dropped / results.parts.created)} of all`),
    results.parts.due && tile("On time", part(percent, "due", "on_time"), part(count, "due", "late"), " late"),
    bottleneck && tile("Bottleneck", shorten(bottleneck.actor, 40), figure(percent, "bottleneck", "utilisation"), " utilised")));
}

function addShares(half) {
  const shareOf = (tree, name, share) => at(tree, ["actors", name, "share", share]);
  const used = SHARES_SHOWN.filter((share) => machines.some((name) => shareOf(results, name, share) > 0));
  const load = (name) => ["busy", "setup", "down"].reduce((sum, share) => sum + shareOf(results, name, share), 0);
  const perPage = 16;
  const many = machines.length > perPage;
  const section = card("shares", "How machines spent their time", many && "The most utilised come first.", { half });
  let shown = [];
  const label = ({ dataset, dataIndex }) => `${dataset.label}: ${showWithInterval(percent,
    ...[results, results.intervals].map((tree) => shareOf(tree, shown[dataIndex], dataset.label)))}`;
  const { redraw } = chart(section, "Shares of each machine", () => ({
    type: "bar",
    data: {
      labels: shown.map((name) => shorten(name)),
      datasets: used.map((share) => ({
        label: share, data: shown.map((name) => shareOf(results, name, share)),
        backgroundColor: colour(share), maxBarThickness: 26,
      })),
    },
    options: {
      indexAxis: "y",
      interaction: { mode: "index", axis: "y", intersect: false },
      plugins: { tooltip: { callbacks: { label } } },
      scales: {
        x: axis("", { stacked: true, min: 0, max: 1, ticks: { stepSize: 0.25, callback: (share) => show(percent, share) } }),
        y: axis("", { type: "category", stacked: true, grid: { display: false, drawBorder: false }, ticks: { autoSkip: false, maxTicksLimit: perPage } }),
      },
    },
  }), Math.max(228, 40 + 20 * Math.min(machines.length, perPage)));
  const ordered = many ? [...machines].sort((a, b) => load(b) - load(a)) : machines;
  paged(section, ordered, perPage, (name) => name, (page) => redraw((shown = page)));
  section.append(shareLegend(used));
}

function addHistogram({ width, counts: bins, beyond }, half) {
  const time = (key) => figure(duration, "parts", "flow_time", key);
  const note = [scope && "The bars are from the first replication. ", "Median ", time("p50"), ", 90% within ", time("p90"), ", longest ", time("max"), ".",
    beyond > 0 && ` The longest ${number(beyond)} are off the chart.`];
  const [factor, unit] = duration(width * bins.length);
  const title = ([{ dataIndex: bin }]) => `${show(duration, bin * width)} to ${show(duration, (bin + 1) * width)}`;
  chart(card("histogram", "Flow times", note, { half }), "Histogram of flow times", () => ({
    type: "bar",
    data: {
      datasets: [{
        label: "parts", data: bins.map((y, bin) => ({ x: (bin + 0.5) * width * factor, y })),
        backgroundColor: colour("busy"), barPercentage: 0.88, categoryPercentage: 1,
      }],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { tooltip: { callbacks: { title } } },
      scales: {
        x: axis(`flow time,${unit}`, { offset: false, min: 0, max: bins.length * width * factor, grid: { display: false, drawBorder: false }, ticks: { includeBounds: false } }),
        y: axis("parts", { ticks: { precision: 0, maxTicksLimit: 6 } }),
      },
    },
  }));
}

const shadeWarmUp = {
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    if (!results.warmup) return;
    const width = Math.min(scales.x.getPixelForValue(results.warmup), chartArea.right) - chartArea.left;
    ctx.fillStyle = `${colour("off")}33`;
    ctx.fillRect(chartArea.left, chartArea.top, width, chartArea.height);
  },
};

function addCurves(id, title, notes, series, half) {
  const { times } = data.curves;
  const note = [scope, ...notes, results.warmup > 0 && "The warm-up is shaded."].filter(Boolean).join(" ");
  const section = card(id, title, note, { half });
  chart(section, title, () => ({
    type: "line",
    data: {
      datasets: series.map(({ name, means }, i) => ({
        label: shorten(name), data: means.map((y, point) => ({ x: times[point], y })),
        borderColor: colour(`series-${i}`), backgroundColor: `${colour(`series-${i}`)}22`,
        fill: series.length === 1, borderWidth: 1.5, pointRadius: 0,
      })),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { tooltip: { callbacks: { title: ([{ parsed }]) => clock(parsed.x, parsed.x < 600 ? 3 : 0) } } },
      scales: {
        x: clockAxis(0, times[times.length - 1]),
        y: axis("parts", { beginAtZero: true, ticks: { maxTicksLimit: 6 } }),
      },
    },
    plugins: [shadeWarmUp],
  }));
  section.append(legend(series.map(({ name }, i) => [shorten(name), `series-${i}`])));
}

function addContents({ times, in_system: inSystem, queues, queue_count: queueCount }) {
  if (times.length === 0) return;
  addCurves("wip", "Work in progress", ["Parts in the system."], [{ name: "all parts", means: inSystem }], queues.length > 0);
  const which = queues.length < queueCount && `The ${queues.length} longest of ${number(queueCount)}.`;
  if (queues.length > 0) addCurves("queues", "Queue lengths", ["The mean since the point before.", which], queues, true);
}

function addLateOrders({ rows, finished, open }) {
  const notes = [scope, `${number(finished)} finished late, and ${number(open)} are overdue and not finished.`];
  if (rows.length < finished + open) notes.push(`These are the ${rows.length} latest.`);
  const section = card("late", "Late orders", notes.join(" "));
  const moment = (title, key) => ({ title, value: (row) => row[key], cell: (row) => (row[key] == null ? "not yet" : clock(row[key], 1)) });
  if (rows.length > 0)
    table(section, rows, [
      { title: "Order", words: true, value: (row) => row.order },
      moment("Released", "release"), moment("Due", "due"), moment("Finished", "finish"),
      { title: "Late by", value: (row) => row.tardiness, cell: (row) => show(duration, row.tardiness) },
    ]);
}

const someOf = (shown, total) => shown < total && `These are ${number(shown)} of ${number(total)}; --json gives all.`;

function addGroups(labels) {
  const column = (title, measure, ...path) => figureColumn(title, measure, "groups", ...path);
  table(card("groups", "Groups of parts", someOf(labels.length, counts.groups)), labels, [
    { title: "Group", words: true, value: (label) => label },
    column("Finished", count, "finished"), column("Dropped", count, "dropped"),
    column("Throughput", rate, "throughput"), column("Mean flow time", duration, "flow_time", "mean"),
    column("95% within", duration, "flow_time", "p95"),
    ...(results.parts.due ? [column("On time", percent, "due", "on_time")] : []),
  ]);
}

function addActors() {
  const column = (title, measure, ...path) => figureColumn(title, measure, "actors", ...path);
  table(card("actors", "Actors", someOf(data.actors.length, counts.actors)), data.actors, [
    { title: "Actor", words: true, value: (name) => name },
    { title: "Type", words: true, value: (name) => results.actors[name].type },
    column("Entered", count, "entered"), column("Left", count, "left"), column("Dropped", count, "dropped"),
    column("Mean content", count, "mean_content"), column("Most", count, "max_content"),
    column("Mean stay", duration, "mean_stay"),
    ...(machines.length > 0 ? [column("Busy", percent, "share", "busy")] : []),
  ]);
}

beginPage([
  `${show(duration, results.time)} simulated`,
  results.warmup > 0 && `warm-up ${show(duration, results.warmup)}`,
  results.replications > 1 && `means of ${number(results.replications)} replications, ± their 95% intervals`,
  `seed ${data.seed}`,
]);
addWarnings();
addHeadlines();
addDiagram(data.diagram);
if (data.gantt) addGantt(data.gantt, scope);
if (machines.length > 0) addShares(Boolean(data.histogram));
if (data.histogram) addHistogram(data.histogram, machines.length > 0);
if (data.curves) addContents(data.curves);
if (data.late) addLateOrders(data.late);
if (results.groups) addGroups(Object.keys(results.groups));
addActors();
endPage(results.run);
