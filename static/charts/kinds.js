// Turns a chart of `leaderboard/charts/chart.py` into Plotly's traces and layout.
// `view` holds the width, the hidden series, and the ranges of `x` and `y` after a zoom.
import { linesFor, plain, shorten, widthOf } from "./names.js";

const LINE = 17;
const LINES_OF_NAMES = 20;
const TOP = 8;
const DASHES = ["solid", "dash", "dot"];

export const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const sizeOfNames = (view) => (view.width < 420 ? 10.5 : 12);
const fontOfNames = (view, weight = 400) => `${weight} ${sizeOfNames(view)}px ${token("sans")}`;
const widest = (names, font) => Math.ceil(Math.max(0, ...names.map((name) => widthOf(name, font))));
const column = (items, key) => items.map((item) => item[key]);
const decoration = { mode: "lines", hoverinfo: "skip", showlegend: false };

function rangeOf(axis, marks, key) {
  const values = marks.flatMap((mark) => [mark[key], mark[`${key}_from`] ?? mark[key]]);
  let [least, most] = [Math.min(...values), Math.max(...values)];
  if (axis.from_zero) least = 0;
  if (axis.unit === "share" && most - least < 0.1) {
    least = Math.min(Math.max((least + most) / 2 - 0.05, 0), 0.9);
    most = least + 0.1;
  }
  const margin = (most - least || 1) * 0.04;
  return [least - margin, most + margin];
}

function ticksOf(axis, [least, most], room) {
  const span = Math.abs(most - least);
  const count = Math.max(Math.floor(room / 80), 2);
  const step = Math.max(Math.ceil(span / count), 1);
  if (axis.unit === "share") return { tickformat: ".3~%", nticks: count + 1 };
  if (axis.unit === "dollars") return { tickformat: span > 0.1 && span < count ? "$,.2f" : "$,~r", nticks: count + 1 };
  if (axis.unit === "count") return span < count + 2 ? { dtick: 1 } : { nticks: count + 2 };
  const tickvals = [...axis.labels.keys()].filter((at) => (axis.labels.length - 1 - at) % step === 0);
  return { tickvals, ticktext: tickvals.map((at) => plain(axis.labels[at])) };
}

function axisOf(axis, range, room) {
  return {
    type: "linear",
    title: { text: plain(axis.title), standoff: 8 },
    range: [...range],
    gridcolor: token("wash"),
    zeroline: false,
    ticks: "",
    tickangle: 0,
    ticklabelstandoff: 3,
    ...ticksOf(axis, range, room),
  };
}

// Only an exact figure is a full dot. An estimate is a hollow diamond, and a range a bar.
function symbolOf(mark, exact) {
  if (mark.basis === "exact") return exact;
  if (mark.basis === "estimated") return "diamond-open";
  if (mark.x_from !== null) return "triangle-left-open";
  return mark.y_from === null ? "triangle-up-open" : "triangle-down-open";
}

function traceOf({ name, marks }, view, color, { symbol = "circle", size = 9, ...more } = {}) {
  const bars = (key) => ({
    visible: marks.some((mark) => mark[`${key}_from`] !== null),
    symmetric: false,
    array: marks.map(() => 0),
    arrayminus: marks.map((mark) => mark[key] - (mark[`${key}_from`] ?? mark[key])),
    color,
    thickness: 1,
    width: 0,
  });
  const lines = (mark) => {
    // Dots that coincide would hide each other's names.
    const here = marks.filter((each) => each.x === mark.x && each.y === mark.y);
    return [...column(here, "name"), ...mark.says];
  };
  return {
    name: plain(name),
    key: { name, color, look: more.line?.dash ?? symbol },
    visible: view.hidden.has(name) ? "legendonly" : true,
    mode: "markers",
    x: column(marks, "x"),
    y: column(marks, "y"),
    customdata: column(marks, "url"),
    hovertext: marks.map((mark) => hover(lines(mark), view)),
    hoverinfo: "text",
    marker: {
      color,
      size: marks.map((mark) => (mark.basis === "exact" ? size : 9)),
      symbol: marks.map((mark) => symbolOf(mark, symbol)),
      opacity: 1,
      line: { color, width: 1 },
    },
    error_x: bars("x"),
    error_y: bars("y"),
    ...more,
  };
}

// Plotly does not wrap a label, and cuts off one that is wider than its chart.
function hover(lines, view) {
  const piece = new RegExp(`.{1,${Math.floor(view.width / 9)}}`, "gu");
  return lines.flatMap((line) => line.match(piece) ?? []).map(plain).join("<br>");
}

// Names stand in a column beside the plot, each as near as may be to the height of its dot.
function dots(chart, view) {
  const series = chart.series.filter((each) => each.marks.length);
  const marks = series.flatMap((each) => each.marks);
  const frontier = chart.series.length > 1 ? chart.series[0] : null;
  // A diagonal is one only if both axes cover the same range.
  const mirrored = chart.guide.length && !frontier ? marks.map(({ x, y }) => ({ x: y, y: x })) : [];
  const [x, y] = ["x", "y"].map((key) => view[key] ?? rangeOf(chart[key], [...marks, ...mirrored], key));
  const font = fontOfNames(view, frontier ? 650 : 400);
  const names = shorten(column(marks, "name"), Math.min(view.width * 0.42, view.width * 0.25 + 60), font);
  const margin = { l: 64, r: widest(names, font) + 14, t: TOP, b: 48 };
  const share = (value, [from, to]) => (value - from) / (to - from);
  const named = series
    .filter((each) => !view.hidden.has(each.name))
    .flatMap((each) => each.marks.map((mark) => ({ mark, strong: each === frontier })))
    .map((each) => ({ ...each, left: share(each.mark.x, x), top: 1 - share(each.mark.y, y) }))
    .filter(({ left, top }) => left >= 0 && left <= 1 && top >= 0 && top <= 1)
    .sort((a, b) => a.top - b.top || a.left - b.left);
  const heights = linesFor(column(named, "top"), LINES_OF_NAMES).map((line) => 1 - (line + 0.5) / LINES_OF_NAMES);
  const paper = { xref: "paper", yref: "paper" };
  const guide = {
    ...decoration,
    x: column(chart.guide, 0),
    y: column(chart.guide, 1),
    visible: !view.hidden.has(frontier?.name),
    line: { color: token(frontier ? "accent" : "accent-mid"), width: 1.5 },
  };
  return {
    data: [guide, ...series.map((each) => traceOf(each, view, token(each === chart.series[0] ? "accent" : "quiet")))],
    layout: {
      height: LINES_OF_NAMES * LINE + margin.t + margin.b,
      margin,
      // Clear of a label at the very foot of the other axis.
      xaxis: { ...axisOf(chart.x, x, view.width - margin.l - margin.r), ticklabelstandoff: 7 },
      yaxis: axisOf(chart.y, y, 560),
      shapes: named.map(({ left, top }, at) => ({
        ...paper,
        type: "line",
        layer: "between",
        x0: left,
        y0: 1 - top,
        x1: 1,
        y1: heights[at],
        opacity: 0.85,
        line: { color: token("quiet"), width: 1, dash: "1px,3px" },
      })),
      annotations: named.map(({ mark, strong }, at) => ({
        ...paper,
        name: mark.url,
        text: plain(names[marks.indexOf(mark)]),
        hovertext: hover([mark.name, ...mark.says], view),
        x: 1,
        y: heights[at],
        xanchor: "left",
        yanchor: "middle",
        xshift: 3,
        borderpad: 0,
        showarrow: false,
        font: { color: token("ink"), size: sizeOfNames(view), weight: strong ? 650 : 400 },
      })),
    },
  };
}

function lines(chart, view) {
  const marks = chart.series.flatMap((each) => each.marks);
  const [x, y] = ["x", "y"].map((key) => view[key] ?? rangeOf(chart[key], marks, key));
  const margin = { l: chart.y.unit === "dollars" ? 76 : 64, r: 28, t: TOP, b: 44 };
  return {
    data: chart.series.map((each, at) => {
      const color = token(`series-${(at % 6) + 1}`);
      const line = { color, width: 2, dash: DASHES[at % DASHES.length] };
      return traceOf(each, view, color, { mode: "lines+markers", size: 5, line });
    }),
    layout: {
      height: (chart.x.unit === "count" ? LINES_OF_NAMES : 13) * LINE + margin.t + margin.b,
      margin,
      xaxis: { ...axisOf(chart.x, x, view.width - margin.l - margin.r), showgrid: false },
      yaxis: axisOf(chart.y, y, 480),
      shapes: chart.breaks.map((at) => ({
        type: "line",
        yref: "paper",
        x0: at,
        x1: at,
        y0: 0,
        y1: 1,
        line: { color: token("wait"), width: 1, dash: "dot" },
      })),
    },
  };
}

// A row for each agent, from always to once. An unknown end runs on to a question mark.
function spread(chart, view) {
  const font = fontOfNames(view);
  const names = shorten(chart.y.labels, Math.min(view.width * 0.42, 320), font);
  const margin = { l: widest(names, font) + 12, r: 16, t: TOP, b: 28 };
  const [always, usually, once] = chart.series;
  const at = (series, row) => series.marks.find((mark) => mark.y === row)?.x;
  const ends = [[always, 0], [once, 1]]
    .filter(([series]) => !view.hidden.has(series.name))
    .flatMap(([series, limit]) =>
      names.map((_, row) => ({ row, from: at(usually, row), to: at(series, row) ?? limit, known: at(series, row) >= 0 })),
    );
  const strokes = (some, line) => ({
    ...decoration,
    x: some.flatMap(({ from, to }) => [from, to, null]),
    y: some.flatMap(({ row }) => [row, row, null]),
    line,
  });
  const unknown = ends.filter((end) => !end.known);
  return {
    data: [
      strokes(ends.filter((end) => end.known), { color: token("accent-mid"), width: 3 }),
      strokes(unknown, { color: token("quiet"), width: 1, dash: "3px,4px" }),
      {
        ...decoration,
        mode: "text",
        x: column(unknown, "to"),
        y: column(unknown, "row"),
        text: unknown.map(() => "?"),
        textfont: { color: token("ink"), weight: 700 },
      },
      traceOf(always, view, token("accent"), { size: 10 }),
      traceOf(usually, view, token("ink"), { symbol: "line-ns-open", size: 12 }),
      traceOf(once, view, token("ink"), { symbol: "circle-open", size: 10 }),
    ],
    layout: {
      height: Math.max(names.length, 2) * 26 + margin.t + margin.b,
      margin,
      xaxis: axisOf(chart.x, view.x ?? [-0.03, 1.03], view.width - margin.l - margin.r),
      yaxis: {
        range: [names.length - 0.5, -0.5],
        fixedrange: true,
        tickvals: [...names.keys()],
        ticktext: names.map(plain),
        tickfont: { color: token("ink"), size: sizeOfNames(view) },
        ticklabelstandoff: 6,
        gridcolor: token("wash"),
        zeroline: false,
      },
    },
  };
}

// By the class of a trial's link: its outcome and its colour.
const OUTCOMES = {
  P: ["pass", "accent-mid"],
  F: ["fail", "bad"],
  E: ["error", "ink"],
  W: ["pending", "pending"],
  O: ["our error", "quiet"],
};

// Read from the page's own grid of links, so that 10,000 trials are not sent twice.
export function readGrid(list) {
  const tasks = [...list.children].map((item) => {
    const cells = [...item.querySelector(".cells").children];
    return {
      name: item.querySelector(".task").textContent,
      marks: column(cells, "className"),
      urls: cells.map((cell) => cell.getAttribute("href")),
      passes: item.querySelectorAll(".P").length,
    };
  });
  return { kind: "grid", tasks: tasks.sort((a, b) => b.passes - a.passes) };
}

// A column for each task and a row for each trial. Each outcome is a layer that can be hidden.
function grid({ tasks }, view) {
  const trials = [...Array(Math.max(...tasks.map((task) => task.marks.length))).keys()];
  const cells = (read) => trials.map((trial) => tasks.map((task) => read(task, trial)));
  const x = view.x ?? [0.5, tasks.length + 0.5];
  const y = view.y ?? [trials.length + 0.5, 0.5];
  const margin = { l: 28, r: Math.max(view.width - 28 - Math.max(tasks.length * 48, 260), 12), t: TOP, b: 44 };
  const room = view.width - margin.l - margin.r;
  const height = Math.min(Math.max(trials.length * 10, 60), 240);
  const frame = { type: "heatmap", x: tasks.map((_, at) => at + 1), y: trials.map((at) => at + 1), showscale: false };
  const present = new Set(tasks.flatMap((task) => task.marks));
  const layers = Object.entries(OUTCOMES)
    .filter(([mark]) => present.has(mark))
    .map(([mark, [name, color]]) => ({
      ...frame,
      name,
      key: { name, color: token(color), look: "square" },
      showlegend: true,
      visible: view.hidden.has(name) ? "legendonly" : true,
      z: cells((task, trial) => (task.marks[trial] === mark ? 1 : null)),
      colorscale: [[0, token(color)], [1, token(color)]],
      xgap: room / (x[1] - x[0]) > 6 ? 1 : 0,
      ygap: height / (y[0] - y[1]) > 6 ? 1 : 0,
      hoverinfo: "text",
      hoverongaps: false,
      customdata: cells((task, trial) => task.urls[trial]),
      hovertext: cells((task, trial) => {
        if (task.marks[trial] !== mark) return "";
        task.label ??= hover([task.name, `${task.passes} of ${task.marks.length} passed`], view);
        return `${task.label}<br>Trial ${task.urls[trial].split("/").at(-2)}: ${name}`;
      }),
    }));
  const axis = (title, range, pixels) => ({ ...axisOf({ title, unit: "count" }, range, pixels), showgrid: false });
  return {
    data: layers,
    layout: {
      height: height + margin.t + margin.b,
      margin,
      plot_bgcolor: token("wash"),
      xaxis: axis("Tasks, most often passed first", x, room),
      // Its labels would be places in a row, and a file may number its trials from 0.
      yaxis: { ...axis("Trials", y, height), showticklabels: false },
    },
  };
}

const KINDS = { dots, lines, spread, grid };

const NOTES = { estimated: "◇ an estimate", range: "△ one end of a range: not yet decided, or partly unknown" };

// `keys` are the series that can be hidden, and `notes` explain the marks that are not exact.
export function figureOf(chart, view) {
  const { data, layout } = KINDS[chart.kind](chart, view);
  const keys = column(data, "key").filter(Boolean);
  const bases = new Set(chart.series?.flatMap((each) => column(each.marks, "basis")));
  return {
    // Dots are named one by one, so a lone series of them needs no key.
    keys: chart.kind === "dots" && keys.length === 1 ? [] : keys,
    notes: Object.keys(NOTES).filter((basis) => bases.has(basis)).map((basis) => NOTES[basis]),
    data,
    layout: {
      width: view.width,
      paper_bgcolor: token("paper"),
      plot_bgcolor: token("paper"),
      font: { family: token("sans"), color: token("quiet"), size: sizeOfNames(view) },
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: token("ink"), bordercolor: token("ink"), font: { color: token("paper"), size: 12 }, align: "left" },
      ...layout,
    },
  };
}
