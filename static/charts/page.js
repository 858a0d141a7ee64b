// Draws each `[data-chart]` of a page. Plotly is fetched only once the page has loaded and has one.
import { figureOf, readGrid, token } from "./kinds.js";
import { plain } from "./names.js";

const PLOTLY = new URL("../plotly-4.1.1/", import.meta.url);
// The bundle adds a map's styles inline unless an element has this id, and our policy forbids that.
const MAP_STYLES = "9f215cf04c5486422605d13261cb87401f4e7763b6296af81e98efbc0130da53";
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false, showAxisDragHandles: false, typesetMath: false };

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const added = (tag, properties) =>
  new Promise((onload, onerror) => document.head.append(element(tag, { ...properties, onload, onerror })));

let loading;
function loadPlotly() {
  if (!loading) document.head.append(element("meta", { id: MAP_STYLES }));
  loading ??= Promise.all([
    // With this id and class, Plotly adds no styles of its own.
    added("link", { id: "plotly.js-style-global", className: "no-inline-styles", rel: "stylesheet", href: `${PLOTLY}plotly.css` }),
    added("script", { src: `${PLOTLY}plotly-cartesian.min.js` }),
  ]);
  return loading;
}

// One chart with its buttons. It outlives its place on the page, so a live update keeps the zoom.
class Drawing {
  view = { hidden: new Set() };
  plot = element("div", { className: "drawing", role: "img" });
  keys = element("p", { className: "keys", role: "group", ariaLabel: "Series shown" });
  picked = element("a");
  reset = this.button("Reset", () => this.change({ x: null, y: null, pans: false, hidden: new Set() }));
  tools = element("p", { className: "tools" });

  constructor() {
    this.tools.append(this.picked, this.button("Zoom in", () => this.zoomIn()), this.reset, this.button("Save picture", () => this.save()));
    this.plot.addEventListener("pointerdown", (event) => (this.touched = event.pointerType === "touch"), true);
  }

  button(textContent, onclick) {
    return element("button", { type: "button", textContent, onclick });
  }

  moveTo(place) {
    this.place = place;
    const figure = place.closest("figure");
    this.title = figure.ariaLabel ?? figure.querySelector("h2").textContent;
    this.plot.ariaLabel = `Chart: ${this.title}`;
    this.chart = JSON.parse(place.dataset.chart);
    if (this.chart.kind === "grid") this.chart = readGrid(figure.parentElement.querySelector(".grid"));
    this.source = JSON.stringify(this.chart);
    // Another filter gives other figures, which may lie outside the zoom.
    if (this.query !== location.search) Object.assign(this.view, { x: null, y: null, pans: false });
    this.query = location.search;
    const table = figure.querySelector("details");
    if (table && this.table) table.open = this.table.open;
    this.table = table;
    place.replaceChildren(this.keys, this.plot, this.tools);
    this.focused?.focus({ preventScroll: true });
  }

  change(view) {
    Object.assign(this.view, view);
    this.draw();
  }

  async draw() {
    const { view } = this;
    view.width = this.place.clientWidth;
    const wanted = JSON.stringify([this.source, view, [...view.hidden], token("paper")]);
    if (!view.width || wanted === this.shown) return;
    const { data, layout, keys, notes } = figureOf(this.chart, view);
    this.showKeys(keys, notes);
    // A finger scrolls the page, until its owner zooms in.
    layout.dragmode = view.pans ? "pan" : matchMedia("(pointer: coarse)").matches ? false : "zoom";
    const first = !this.shown;
    this.shown = wanted;
    this.reset.ariaDisabled = !(view.x || view.y || view.hidden.size);
    await Plotly.react(this.plot, data, layout, CONFIG);
    if (first) this.listen();
  }

  // Plotly's own legend takes no keys, and cuts off long names.
  showKeys(keys, notes) {
    const wanted = JSON.stringify([keys, notes]);
    if (wanted !== this.keysShown) {
      const buttons = keys.map(({ name, color, look }) => {
        const button = this.button(name, () => this.toggle(name));
        Object.assign(button, { className: look }).style.setProperty("--key", color);
        return button;
      });
      this.keys.replaceChildren(...buttons, ...notes.map((textContent) => element("span", { textContent })));
    }
    this.keysShown = wanted;
    for (const button of this.keys.querySelectorAll("button")) button.ariaPressed = !this.view.hidden.has(button.textContent);
  }

  toggle(name) {
    if (!this.view.hidden.delete(name)) this.view.hidden.add(name);
    this.draw();
  }

  listen() {
    const { plot } = this;
    plot.on("plotly_relayout", () => this.change({ x: [...plot.layout.xaxis.range], y: [...plot.layout.yaxis.range] }));
    plot.on("plotly_hover", () => plot.classList.add("pointing"));
    plot.on("plotly_unhover", () => plot.classList.remove("pointing"));
    plot.on("plotly_click", ({ points: [point], event }) => this.open(point.customdata, point.hovertext ?? point.text, event));
    plot.on("plotly_clickannotation", ({ annotation, event }) => this.open(annotation.name, annotation.hovertext, event));
  }

  // A finger cannot hover, so a tap shows what a pointer would see, as a link.
  open(href, label, event) {
    if (!href || event.button) return;
    if (this.touched) {
      const text = new DOMParser().parseFromString(label.replaceAll("<br>", " · "), "text/html").body.textContent;
      Object.assign(this.picked, { href, textContent: text });
    } else if (event.ctrlKey || event.metaKey) {
      window.open(href);
    } else {
      location.assign(href);
    }
  }

  zoomIn() {
    const half = ({ range: [from, to], fixedrange }) => (fixedrange ? null : [from + (to - from) / 4, to - (to - from) / 4]);
    const { xaxis, yaxis } = this.plot.layout;
    this.change({ x: half(xaxis), y: this.chart.kind === "dots" ? half(yaxis) : this.view.y, pans: true });
  }

  // A picture is passed on alone, so it says what it shows and where it is from.
  save() {
    const width = Math.max(this.view.width, 900);
    const { data, layout, keys, notes } = figureOf(this.chart, { ...this.view, width });
    const heading = 92 + (this.chart.kind === "lines" ? 20 * keys.length : 20);
    const about = this.place.closest("[data-about]")?.dataset.about ?? document.title;
    const source = `${location.host}${location.pathname}${location.search}`;
    layout.margin.t += heading;
    layout.showlegend = keys.length > 0;
    layout.legend = { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" };
    layout.title = {
      text: plain(this.title),
      subtitle: { text: [about, source, notes.join(" · ")].map(plain).join("<br>") },
      font: { color: token("ink"), size: 18 },
      x: 0.01,
      y: 1,
      yanchor: "top",
      pad: { t: 24 },
    };
    const filename = this.place.closest("figure").id;
    Plotly.downloadImage({ data, layout, config: CONFIG }, { format: "png", filename, width, height: layout.height + heading, scale: 2 });
  }
}

// By the id of their figure.
const drawings = new Map();

function explainFailure(place) {
  const textContent = "The chart could not be loaded. Its figures are below.";
  place.replaceChildren(element("p", { className: "notice", textContent }));
  place.closest("figure").querySelector("details")?.setAttribute("open", "");
}

async function drawAll() {
  const places = () => document.querySelectorAll("[data-chart]");
  if (places().length && !window.Plotly) {
    try {
      await loadPlotly();
    } catch {
      return places().forEach(explainFailure);
    }
  }
  for (const place of places()) {
    const { id } = place.closest("figure");
    if (!drawings.has(id)) drawings.set(id, new Drawing());
    if (drawings.get(id).place !== place) drawings.get(id).moveTo(place);
  }
  for (const [id, drawing] of drawings) {
    if (drawing.place.isConnected) {
      await drawing.draw();
      // The page answers its reader between two charts.
      await new Promise((resume) => setTimeout(resume));
    } else if (!document.getElementById(id)) {
      Plotly.purge(drawing.plot);
      drawings.delete(id);
    }
  }
}

addEventListener("load", () => {
  document.addEventListener("htmx:beforeSwap", () => {
    for (const each of drawings.values()) each.focused = each.place.querySelector(":focus");
  });
  document.addEventListener("htmx:afterSwap", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  // It also reports once at the start.
  new ResizeObserver(() => setTimeout(drawAll)).observe(document.body);
});
