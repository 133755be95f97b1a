// The report of a sweep.
"use strict";

const { sweep } = data;
const SERIES_LIMIT = 8;
const CHART_LIMIT = 4;
const ranked = [...sweep.points].sort((a, b) => (a.rank ?? Infinity) - (b.rank ?? Infinity));
const placeOf = new Map(sweep.points.map((point, index) => [point, index]));

const MEASURES = { count, share: percent, seconds: duration, rate };
const measureOf = (path) => MEASURES[sweep.measures[path]];
const brief = (path) => path.replace(/^(actors|parts)\./, "");
const describe = (point, paths) => paths.map((path) => `${brief(path)} = ${shorten(point.values[path], 40)}`).join(", ");

const outcome = (point) =>
  point.error ?? (point.end === "deadlock" ? "deadlock" : point.overloaded ? "overloaded" : "");

const figure = (point, path) =>
  figureNode(measureOf(path), ["points", placeOf.get(point), "mean", path], point.mean?.[path], point.half_width?.[path]);

// One series for each combination of the other values, those with the best points first.
function seriesAlong(along) {
  const others = sweep.vary.filter((path) => path !== along);
  const series = new Map();
  for (const point of ranked) {
    const key = JSON.stringify(others.map((path) => point.values[path]));
    if (!series.has(key)) series.set(key, { name: describe(point, others), points: new Map() });
    series.get(key).points.set(point.values[along], point);
  }
  return [...series.values()];
}

const drawIntervals = {
  afterDatasetsDraw(drawn) {
    const { ctx, scales } = drawn;
    drawn.data.datasets.forEach((dataset, series) => {
      Object.assign(ctx, { strokeStyle: dataset.borderColor, lineWidth: 1.2 });
      ctx.beginPath();
      dataset.data.forEach(({ y, halfWidth }, i) => {
        if (y == null || !halfWidth) return;
        const { x } = drawn.getDatasetMeta(series).data[i];
        const ends = [y - halfWidth, y + halfWidth].map((end) => scales.y.getPixelForValue(end));
        ctx.moveTo(x, ends[0]);
        ctx.lineTo(x, ends[1]);
        for (const end of ends) ctx.rect(x - 3, end, 6, 0);
      });
      ctx.stroke();
    });
  },
};

function configureCurve(path, along, series) {
  const values = [...new Set(sweep.points.map((point) => point.values[along]))];
  const numeric = values.every((value) => value.trim() !== "" && Number.isFinite(Number(value)));
  if (numeric) values.sort((a, b) => a - b);
  const measure = measureOf(path);
  const points = series.flatMap((each) => [...each.points.values()]).filter((point) => point.mean?.[path] != null);
  const ends = (sign) => points.map((point) => point.mean[path] + sign * (point.half_width?.[path] ?? 0));
  const [least, most] = points.length > 0 ? [Math.min(...ends(-1)), Math.max(...ends(1))] : [0, 1];
  const [factor, unit] = measure(Math.max(most, -least));
  const datasets = series.map(({ name, points: byValue }, i) => ({
    label: name,
    data: values.map((value) => {
      const point = byValue.get(value);
      const mean = point?.mean?.[path];
      const halfWidth = (point?.half_width?.[path] ?? 0) * factor;
      return { x: numeric ? Number(value) : value, y: mean == null ? null : mean * factor, halfWidth };
    }),
    borderColor: colour(`series-${i}`), backgroundColor: colour(`series-${i}`),
    borderWidth: 2, pointRadius: values.length > 60 ? 0 : 3,
  }));
  const label = ({ dataset, raw }) =>
    (dataset.label && `${dataset.label}: `) + showWithInterval(measure, raw.y / factor, raw.halfWidth / factor);
  const whole = numeric && values.every((value) => Number.isInteger(Number(value)));
  return {
    type: "line",
    data: { labels: numeric ? [] : values, datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { tooltip: { callbacks: { label } } },
      scales: {
        x: axis(brief(along), { type: numeric ? "linear" : "category", offset: true, bounds: "data", ticks: whole ? { precision: 0 } : {} }),
        y: axis(unit.trim().replace("/", "per "), { suggestedMin: least * factor, suggestedMax: most * factor, ticks: { maxTicksLimit: 6 } }),
      },
    },
    plugins: [drawIntervals],
  };
}

// The figure that ranks, then those that differ between points, with the mere counts last.
function figuresOfInterest() {
  const varies = (path) => sweep.points.some((point) => point.mean[path] !== ranked[0].mean[path]);
  const minor = (path) => /^parts\.(created|finished|in_system|flow_time\.p(50|90|99))$/.test(path);
  const others = sweep.figures.filter((path) => path !== sweep.rank.figure && varies(path));
  return [sweep.rank.figure, ...others.sort((a, b) => minor(a) - minor(b))];
}

function addCurves() {
  const sizeOf = (path) => new Set(sweep.points.map((point) => point.values[path])).size;
  let along = sweep.vary.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
  const shown = figuresOfInterest().slice(0, CHART_LIMIT);
  const choice = (label, paths, chosen, choose) => {
    const onchange = (event) => {
      choose(paths[event.target.selectedIndex]);
      redraws.forEach((redraw) => redraw());
    };
    const options = paths.map((path) => html("option", path === chosen ? { selected: "" } : {}, brief(path)));
    return html("label", {}, `${label} `, html("select", { onchange }, options));
  };
  if (sweep.vary.length > 1)
    main.querySelector("header .tools").prepend(choice("Curves along", sweep.vary, along, (path) => (along = path)));
  shown.forEach((first, place) => {
    const tools = [choice("figure", sweep.figures, first, (path) => (shown[place] = path))];
    const half = place > 0 || shown.length % 2 === 0;
    const section = card(`curve-${place}`, brief(first), "", { half, tools });
    const key = html("div");
    chart(section, first, () => {
      const all = seriesAlong(along);
      const series = all.slice(0, SERIES_LIMIT);
      const rest = all.length > series.length ? `The best ${series.length} of ${number(all.length)} curves.` : "";
      section.querySelector("h2").textContent = brief(shown[place]);
      key.replaceChildren(all.length > 1 ? legend(series.map(({ name }, i) => [name, `series-${i}`])) : "",
        html("p", { class: "note" }, rest));
      return configureCurve(shown[place], along, series);
    });
    section.append(key);
  });
}

function addPoints() {
  const by = sweep.rank.figure;
  const gap = (point) => point.difference ?? {};
  const notes = ["The difference from the best is paired: all points use the same random numbers."];
  if (sweep.points.length < data.point_count)
    notes.push(`This page has the best ${number(sweep.points.length)} of ${number(data.point_count)} points.`);
  table(card("points", "All points", notes.join(" ")), ranked, [
    { title: "Rank", value: (point) => point.rank, cell: (point) => String(point.rank ?? "–") },
    ...sweep.vary.map((path) => ({ title: brief(path), words: true, value: (point) => point.values[path] })),
    {
      title: "From the best", value: (point) => gap(point).mean,
      cell: (point) => figureNode(measureOf(by), ["points", placeOf.get(point), "difference", "mean"], gap(point).mean, gap(point).half_width),
    },
    ...sweep.figures.map((path) => ({ title: brief(path), value: (point) => point.mean?.[path], cell: (point) => figure(point, path) })),
    ...(ranked.some(outcome) ? [{ title: "Trouble", words: true, value: outcome, cell: (point) => html("span", { title: outcome(point) }, outcome(point)) }] : []),
  ]);
}

const replications = Math.max(1, ...ranked.map((point) => point.replications ?? 1));
beginPage([
  `a sweep of ${number(data.point_count)} points`,
  replications > 1 && `means of up to ${number(replications)} replications, ± their 95% intervals`,
  `seed ${data.seed}`,
]);
const troubled = ranked.filter(outcome).length;
if (troubled > 0) warn(`${number(troubled)} of the points failed, ended in a deadlock, or had a queue that grew without end; the table says which.`);
if (ranked[0]?.rank) {
  const by = sweep.rank.figure;
  main.append(html("div", { class: "tiles" },
    tile(`${sweep.rank.best === "max" ? "Highest" : "Lowest"} ${brief(by)}`, figure(ranked[0], by), "at the best point"),
    sweep.vary.map((path) => tile(brief(path), shorten(ranked[0].values[path], 40), "at the best point"))));
  addCurves();
}
addPoints();
endPage(sweep.run);
