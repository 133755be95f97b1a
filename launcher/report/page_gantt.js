// The Gantt chart. Chart.js gives the axes; its own bars would be too slow for tens of thousands, so
// a plugin paints those that are in view.
"use strict";

const LANES_PER_PAGE = 25;
const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

function readLanes({ lanes, sources, end }) {
  return lanes.map(({ name, bars: numbers }) => {
    const bars = [];
    for (let i = 0; i < numbers.length; i += 4) {
      const [start, share, source, serial] = numbers.slice(i, i + 4);
      const part = serial ? `${sources[source]}:${serial}` : null;
      const stop = i + 4 < numbers.length ? numbers[i + 4] / 1e6 : end;
      if (SHARES[share] !== "idle" && stop > start / 1e6)
        bars.push({ start: start / 1e6, stop, share: SHARES[share], part });
    }
    return { name, bars };
  });
}

// The index of the first bar that lasts beyond `time`.
function firstAfter(bars, time) {
  let [low, high] = [0, bars.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (bars[middle].stop > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Ticks that a clock would have: every 15 minutes or 6 hours, not every 2,000 seconds.
function clockTicks(scale) {
  const least = (scale.max - scale.min) / Math.max(2, scale.chart.width / (scale.max - scale.min < 60 ? 150 : 95));
  const unit = least > 43200 ? 86400 : 1;
  const decade = unit * 10 ** Math.floor(Math.log10(least / unit));
  const steps = least >= 1 && unit === 1 ? TICK_STEPS : [1, 2, 5, 10].map((factor) => Math.max(factor * decade, unit > 1 ? unit : 0));
  const step = steps.find((candidate) => candidate >= least) ?? least;
  scale.ticks = [];
  for (let i = Math.ceil(scale.min / step); i * step <= scale.max && scale.ticks.length < 50; i++)
    scale.ticks.push({ value: i * step });
}

const clockAxis = (min, max) =>
  axis("", {
    min, max, afterBuildTicks: clockTicks,
    ticks: { autoSkip: false, callback: (time) => clock(time, 6).replace(/ 00:00:00$/, "").replace(/(\d\d:\d\d):00$/, "$1").replace(/^0 s$/, "0") },
  });

class Gantt {
  constructor(section, gantt) {
    this.all = readLanes(gantt);
    this.lanes = []; // those on this page
    this.end = gantt.end;
    this.route = []; // the bars of the part under the pointer
    this.laneHeight = this.all.length > 12 ? 20 : 28;
    // Start where single parts can be told apart.
    const busiest = this.all.reduce((a, b) => (b.bars.length > a.bars.length ? b : a));
    this.view = [0, busiest.bars[80]?.start || this.end];

    const height = 36 + Math.min(this.all.length, LANES_PER_PAGE) * this.laneHeight;
    Object.assign(this, chart(section, "Gantt chart", () => this.configure(), height));
    this.frame.classList.add("gantt");
    this.tip = this.frame.appendChild(html("div", { class: "tip", hidden: "" }));
    this.listen();
    paged(section, this.all, LANES_PER_PAGE, ({ name }) => name, (lanes) => {
      lanes.forEach(({ bars }, lane) => bars.forEach((bar) => (bar.lane = lane)));
      Object.assign(this, { lanes, route: [] });
      this.redraw();
    });
  }

  get chart() {
    return Chart.getChart(this.canvas);
  }

  configure() {
    const labels = this.lanes.map(({ name }) => shorten(name));
    const y = axis("", { type: "category", offset: true, grid: { display: false, drawBorder: false }, ticks: { autoSkip: false, maxTicksLimit: 1000 } });
    return {
      type: "bar",
      data: { labels, datasets: [] },
      options: { indexAxis: "y", events: [], scales: { x: { ...clockAxis(...this.view), position: "top" }, y } },
      plugins: [{ afterDraw: (drawn) => this.paint(drawn) }],
    };
  }

  paint({ ctx, chartArea, scales }) {
    const colours = Object.fromEntries(SHARES.map((share) => [share, colour(share)]));
    const height = this.laneHeight - 5;
    const box = (bar) => {
      const left = Math.max(scales.x.getPixelForValue(bar.start), chartArea.left - 2);
      const right = Math.min(scales.x.getPixelForValue(bar.stop), chartArea.right + 2);
      return [left, scales.y.getPixelForValue(bar.lane) - height / 2, right - left, height];
    };
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
    ctx.clip();
    Object.assign(ctx, { font: `11px ${Chart.defaults.font.family}`, textAlign: "center", textBaseline: "middle" });
    for (const { bars } of this.lanes) {
      for (let i = firstAfter(bars, this.view[0]); bars[i]?.start < this.view[1]; i++) {
        const [x, y, width] = box(bars[i]);
        ctx.fillStyle = colours[bars[i].share];
        ctx.fillRect(x, y, width > 4 ? width - 1 : width, height);
        if (bars[i].share === "busy" && width > 30 && ctx.measureText(bars[i].part).width < width - 8) {
          ctx.fillStyle = "#fff";
          ctx.fillText(bars[i].part ?? "", x + width / 2, y + height / 2 + 1);
        }
      }
    }
    Object.assign(ctx, { strokeStyle: colour("text"), lineWidth: 1.5 });
    ctx.beginPath();
    this.route.forEach((bar, i) => {
      ctx.rect(...box(bar));
      const before = this.route[i - 1];
      if (!before) return;
      ctx.moveTo(scales.x.getPixelForValue(before.stop), scales.y.getPixelForValue(before.lane));
      ctx.lineTo(scales.x.getPixelForValue(bar.start), scales.y.getPixelForValue(bar.lane));
    });
    ctx.stroke();
    ctx.restore();
  }

  look(from, span) {
    span = Math.min(Math.max(span, 1e-4, this.end * 1e-9), this.end);
    from = Math.min(Math.max(from, 0), this.end - span);
    this.view = [from, from + span];
    Object.assign(this.chart.options.scales.x, { min: from, max: from + span });
    this.chart.update();
  }

  zoom(factor, centre = (this.view[0] + this.view[1]) / 2) {
    this.look(centre - (centre - this.view[0]) * factor, (this.view[1] - this.view[0]) * factor);
  }

  barAt({ offsetX, offsetY }) {
    const { scales, chartArea } = this.chart;
    if (offsetX < chartArea.left || offsetY < chartArea.top) return null;
    const time = scales.x.getValueForPixel(offsetX);
    const bars = this.lanes[scales.y.getValueForPixel(offsetY)]?.bars ?? [];
    const bar = bars[firstAfter(bars, time)];
    return bar?.start <= time ? bar : null;
  }

  hover(bar, event) {
    this.tip.hidden = !bar;
    if (bar !== this.hovered) {
      this.hovered = bar;
      const related = (other) => other === bar || (other.part && other.part === bar?.part);
      this.route = this.lanes.flatMap(({ bars }) => bars.filter(related)).sort((a, b) => a.start - b.start);
      this.chart.draw();
    }
    if (!bar) return;
    this.tip.textContent = `${this.lanes[bar.lane].name}: ${bar.share}${bar.part ? `, ${bar.part}` : ""}\n` +
      `${clock(bar.start)} to ${clock(bar.stop)} (${show(duration, bar.stop - bar.start)})`;
    const left = Math.min(event.offsetX + 12, this.frame.clientWidth - this.tip.offsetWidth);
    Object.assign(this.tip.style, { left: `${Math.max(left, 0)}px`, top: `${event.offsetY + 16}px` });
  }

  listen() {
    let grip = null;
    const timeAt = (event) => this.chart.scales.x.getValueForPixel(event.offsetX);
    this.canvas.onpointerdown = (event) => {
      grip = timeAt(event);
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onlostpointercapture = () => (grip = null);
    this.canvas.onpointerleave = () => this.hover(null);
    this.canvas.onpointermove = (event) => {
      if (grip !== null) this.look(this.view[0] + grip - timeAt(event), this.view[1] - this.view[0]);
      this.hover(grip === null ? this.barAt(event) : null, event);
    };
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-50, Math.min(event.deltaY, 50)) / 150), timeAt(event));
    };
    this.canvas.ondblclick = (event) => this.zoom(1 / 3, timeAt(event));
  }
}

function addGantt(gantt, scope) {
  if (gantt.lanes.length === 0 || gantt.run_end <= 0) return;
  const cuts = [
    gantt.end < gantt.run_end && `the first ${show(duration, gantt.end)} of ${show(duration, gantt.run_end)}`,
    gantt.lanes.length < gantt.machine_count && `${gantt.lanes.length} of ${number(gantt.machine_count)} machines`,
  ].filter(Boolean);
  const warning = cuts.length > 0 && html("strong", {}, `Cut short: the chart has ${cuts.join(", and ")}. `);
  const title = "Machines over time";
  if (gantt.end <= 0) {
    card("gantt", title, [warning]);
    return;
  }
  const help = `${scope} Drag to move, and zoom with Ctrl and the wheel. Point at a part to follow its route.`;
  const tools = [
    html("button", { onclick: () => view.zoom(1 / 2), "aria-label": "Zoom in" }, "+"),
    html("button", { onclick: () => view.zoom(2), "aria-label": "Zoom out" }, "−"),
    html("button", { onclick: () => view.look(0, gantt.end) }, "All"),
  ];
  const section = card("gantt", title, [warning, help], { tools });
  const view = new Gantt(section, gantt);
  const used = new Set(view.all.flatMap(({ bars }) => bars.map((bar) => bar.share)));
  section.append(shareLegend(SHARES_SHOWN.filter((share) => used.has(share))));
}
