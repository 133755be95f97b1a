// What the reports of a run and of a sweep share. Users' text enters the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const SHARES = ["idle", "busy", "blocked", "setup", "down", "off"]; // as the kernel numbers them
const SHARES_SHOWN = ["busy", "setup", "blocked", "down", "idle", "off"];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

// Numbers

const DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const number = (value) => (Math.abs(value) >= 100 ? WHOLE : DIGITS).format(value);
const shorten = (text, length = 24) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

// Each measure chooses a unit for a value: the factor to multiply by, and what to write after it.
const count = () => [1, ""];
const percent = () => [100, "%"];

function duration(seconds) {
  const size = Math.abs(seconds);
  if (size >= 2 * 86400) return [1 / 86400, " d"];
  if (size >= 2 * 3600) return [1 / 3600, " h"];
  if (size >= 2 * 60) return [1 / 60, " min"];
  return size >= 0.1 || size === 0 ? [1, " s"] : [1000, " ms"];
}

function rate(perSecond) {
  const size = Math.abs(perSecond);
  if (size >= 0.25) return [1, "/s"];
  return size > 0 && size * 3600 < 0.5 ? [86400, "/d"] : [3600, "/h"];
}

function show(measure, value) {
  if (value == null) return "–";
  const [factor, unit] = measure(value);
  return number(value * factor) + unit;
}

const showInterval = (measure, value, halfWidth) => {
  const [factor, unit] = measure(value);
  return halfWidth > 0 ? ` ± ${number(Number((halfWidth * factor).toPrecision(2)))}${unit}` : "";
};

const showWithInterval = (measure, value, halfWidth) =>
  show(measure, value) + showInterval(measure, value, halfWidth);

// A time of the run, which must not be rounded to three digits.
function clock(seconds, decimals = 3) {
  const scale = 10 ** decimals;
  const ticks = Math.round(seconds * scale);
  const whole = Math.floor(ticks / scale);
  if (whole < 60) return `${ticks / scale} s`;
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const days = whole >= 86400 ? `${Math.floor(whole / 86400)} d ` : "";
  const fraction = ((ticks % scale) / scale).toFixed(decimals).slice(1).replace(/\.?0*$/, "");
  return `${days}${two((whole / 3600) % 24)}:${two((whole / 60) % 60)}:${two(whole % 60)}${fraction}`;
}

const at = (tree, path) => path.reduce((branch, key) => branch?.[key], tree);

// `path` says where the figure is in the JSON.
function figureNode(measure, path, value, halfWidth) {
  const interval = halfWidth > 0 && html("span", { class: "interval" }, showInterval(measure, value, halfWidth));
  const attributes = { "data-path": JSON.stringify(path), title: value ?? "" };
  return html("span", attributes, show(measure, value), interval);
}

// Pieces of the page

function card(id, title, note, { half = false, tools = [] } = {}) {
  const heading = html("div", {}, html("h2", {}, title), note && html("p", { class: "note" }, note));
  const top = html("div", { class: "heading" }, heading, html("div", { class: "tools" }, tools));
  return main.appendChild(html("section", { id, class: half ? "half" : "" }, top));
}

const tile = (title, value, ...note) =>
  html("div", { class: "tile" }, html("div", {}, title), html("strong", {}, value),
    html("p", { class: "note" }, note));

const warn = (text) => main.append(html("p", { class: "alert" }, text));

const legend = (entries) =>
  html("div", { class: "legend" }, entries.map(([name, colourName]) =>
    html("span", {}, html("i", { style: `background: var(--${colourName})` }), name)));

const shareLegend = (shares) => legend(shares.map((share) => [share, share]));

// Calls `draw` with one page of `items` at a time. Returns a function that takes other items.
function paged(section, items, size, nameOf, draw) {
  let first = 0;
  const turn = (step) => () => update((first += step * size));
  const search = html("input", {
    type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: () => update((first = 0)),
  });
  const place = html("span");
  const back = html("button", { onclick: turn(-1), "aria-label": "Previous" }, "‹");
  const next = html("button", { onclick: turn(1), "aria-label": "Next" }, "›");
  function update() {
    const wanted = search.value.toLowerCase();
    const found = items.filter((item) => nameOf(item).toLowerCase().includes(wanted));
    const last = Math.min(first + size, found.length);
    place.textContent = `${number(Math.min(first + 1, last))}–${number(last)} of ${number(found.length)}`;
    back.disabled = first === 0;
    next.disabled = last === found.length;
    draw(found.slice(first, last));
  }
  if (items.length > size) section.querySelector(".tools").append(search, place, back, next);
  update();
  return (others) => update((items = others), (first = 0));
}

// A column has a title, the `value` of a row to sort by, and perhaps a `cell` to show instead.
function table(section, rows, columns) {
  const body = html("tbody");
  const style = (column) => (column.words ? { class: "words" } : {});
  const nameOf = (row) => columns.filter((column) => column.words).map((column) => column.value(row)).join(" ");
  const replace = paged(section, rows, 20, nameOf, (shown) =>
    body.replaceChildren(...shown.map((row) =>
      html("tr", {}, columns.map((column) => html("td", style(column), (column.cell ?? column.value)(row)))))));

  const collator = new Intl.Collator("en", { numeric: true });
  function sortBy(column, heading) {
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : column.words;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    const compare = column.words ? collator.compare : (a, b) => a - b;
    replace([...rows].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      return (a == null) - (b == null) || (rising ? compare(a, b) : compare(b, a));
    }));
  }
  const headings = columns.map((column) =>
    html("th", { ...style(column), onclick: (event) => sortBy(column, event.currentTarget) }, column.title));
  section.append(html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body)));
}

// Charts

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const redraws = [];

// `configure` is called again whenever the chart must change, as with the theme.
function chart(section, label, configure, height) {
  const canvas = html("canvas", { role: "img", "aria-label": label });
  const frame = section.appendChild(html("div", { class: "chart" }, canvas));
  if (height) frame.style.height = `${height}px`;
  function redraw() {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure());
  }
  redraws.push(redraw);
  redraw();
  return { canvas, frame, redraw };
}

const axis = (title, options = {}) => ({
  type: "linear",
  title: { display: Boolean(title), text: title },
  grid: { color: colour("line"), drawBorder: false, drawTicks: false },
  ...options,
  ticks: { padding: 8, maxRotation: 0, maxTicksLimit: 9, ...options.ticks },
});

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  Object.assign(Chart.defaults, { color: colour("muted"), animation: false, maintainAspectRatio: false, locale: "en-US" });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.display = false;
  redraws.forEach((redraw) => redraw());
}

// The top and the bottom

function beginPage(facts) {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.onchange = () => setTheme(preference.matches);
  setTheme(preference.matches);
  document.title = `${data.origin.name} · takt`;
  const toggle = () => setTheme(document.documentElement.dataset.theme === "light");
  main.append(html("header", {},
    html("div", {}, html("div", { class: "brand" }, "takt"), html("h1", {}, data.origin.name),
      html("p", { class: "note" }, facts.filter(Boolean).join("  ·  "))),
    html("div", { class: "tools" }, html("button", { id: "theme", onclick: toggle }, "Light / dark"))));
}

function fileNode({ name, size, text }) {
  if (text == null) return html("p", { class: "note" }, `${name}: ${number(size)} bytes, not included`);
  return html("details", {}, html("summary", {}, name), html("pre", { class: "scroll" }, text));
}

function endPage(run) {
  const { files, more_files: more, overrides } = data.origin;
  const changes = overrides.length > 0 ? `, with ${overrides.join(", ")}` : "";
  const rest = more > 0 ? ` Of its files, ${number(more)} are not listed.` : "";
  card("model", "Model", `Run by takt ${run.version} from seed ${data.seed}${changes}.${rest}`).append(...files.map(fileNode));
  main.append(html("footer", {}, `${number(run.events)} events in ${show(duration, run.wall_seconds)}`));
  document.body.dataset.ready = "true";
}
