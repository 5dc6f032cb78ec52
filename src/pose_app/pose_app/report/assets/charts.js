// Plotly draws the curves and the plan. The cursor is a plain element above them, so moving it is free.

const ROW = { contacts: 62, angle: 98, label: 26 }; // heights in pixels
const MARGIN = { l: 38, r: 2, t: 0, b: 24 };
const LEAST_SPAN = 20; // degrees, so that noise does not fill a chart
const CONFIG = { staticPlot: true };
const STYLE = { showlegend: false, font: { family: "system-ui, sans-serif", size: 11, color: colour("faint") } };
const AXIS = { gridcolor: colour("rule"), zerolinecolor: colour("rule") };
const SYMBOLS = ["circle", "square"];

// Plotly reads some HTML tags in any text.
const plainText = (text) => text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);

function drawCurves(part, [start, end]) {
  const frames = framesFrom(frameAt(start), frameAt(end));
  const x = frames.map(timeOf);
  const rows = [ROW.contacts, ...Array(part.angleCount).fill(ROW.angle)];
  const height = rows.reduce((sum, row) => sum + row);
  const traces = SIDES.flatMap((_, side) => contactTraces(part, side, frames, x));
  const layout = { ...STYLE, margin: MARGIN, height: height + MARGIN.b, shapes: [] };
  layout.xaxis = { ...AXIS, ...timeTicks(start, end), range: [start, end], anchor: `y${rows.length}` };
  let top = 0;
  rows.forEach((rowHeight, row) => {
    const yaxis = row ? `y${row + 1}` : "y";
    const own = row ? SIDES.flatMap((_, side) => angleTraces(part, row - 1, side, frames, x)) : [];
    const scale = row ? angleScale(own) : { range: [1.6, -0.6], tickvals: [0, 1], ticktext: ["L ", "R "] };
    const domain = [1 - (top + rowHeight) / height, 1 - (top + ROW.label) / height];
    layout[yaxis.replace("y", "yaxis")] = { ...AXIS, ...scale, domain };
    layout.shapes.push(shading(part.stretches, domain));
    traces.push(...own.map((trace) => ({ ...trace, yaxis })));
    document.querySelectorAll(".label")[row].style.top = `${top + 5}px`;
    top += rowHeight;
  });
  Plotly.react("plot", traces, { ...layout, width: element("charts").clientWidth }, CONFIG);
}

function contactTraces(part, side, frames, x) {
  const color = colour(SIDES[side]);
  const y = frames.map((frame) => (part.isPlanted(frame, side) ? side : NaN));
  const strikes = part.strikes.filter((strike) => strike[1] === side).map(([time]) => time);
  const marker = { color, symbol: SYMBOLS[side], size: 7 };
  return [
    { x, y, mode: "lines", line: { color, width: 9 }, opacity: 0.45 },
    { x: strikes, y: strikes.map(() => side), mode: "markers", marker },
  ];
}

function angleTraces(part, index, side, frames, x) {
  const color = colour(SIDES[side]);
  const isSeen = (frame) => part.flag(clamp(frame, 0, lastFrame), 2 * index + side);
  const where = (isDrawn) => frames.map((frame) => (isDrawn(frame) ? part.angle(frame, index, side) : NaN));
  const guessed = where((frame) => ![frame - 1, frame, frame + 1].every(isSeen));
  return [
    { x, y: where(isSeen), mode: "lines", line: { color, width: 1.8 } },
    { x, y: guessed, mode: "lines", line: { color, width: 1.2, dash: "2px,3px" } },
  ];
}

function angleScale(traces) {
  const values = traces.flatMap((trace) => trace.y).filter((value) => !isNaN(value));
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0] ?? 0));
  const half = 0.55 * Math.max(most - least, LEAST_SPAN);
  return { range: [(least + most) / 2 - half, (least + most) / 2 + half], nticks: 4, ticksuffix: "° " };
}

function timeTicks(start, end) {
  const least = ((end - start) * 70) / element("charts").clientWidth;
  const step = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600].find((each) => each >= least) ?? 3600;
  const tickvals = framesFrom(Math.ceil(start / step), Math.floor(end / step)).map((count) => count * step);
  return { tickvals, ticktext: tickvals.map((time) => clock(time, step < 1 ? 1 : 0)) };
}

// One path for all stretches, since Plotly is slow with many shapes.
function shading(stretches, [low, high]) {
  const path = stretches.map(({ start, end }) => `M${start},${low}H${end}V${high}H${start}Z`).join("");
  return { type: "path", path, yref: "paper", fillcolor: colour("doubt"), opacity: 0.09, line: { width: 0 } };
}

function drawPlan(chosen) {
  const frames = framesFrom(0, lastFrame).filter((frame) => frame % Math.ceil(lastFrame / 2000 || 1) === 0);
  const seenFromAbove = (points) => ({ x: points.map(([x]) => x), y: points.map(([, y]) => y) });
  const paths = parts.map((part) => {
    const centres = frames.map((frame) => part.centre(frame));
    const line = { color: colour(part === chosen ? "ink" : "rule"), width: 1.5 };
    return { ...seenFromAbove(centres), mode: "lines", line };
  });
  const wedges = take.cameras.map(({ place: [x, y], axis }) => {
    const bearing = Math.atan2(axis[1], axis[0]);
    const corner = (turn) => [x + 0.6 * Math.cos(bearing + turn), y + 0.6 * Math.sin(bearing + turn)];
    return { ...seenFromAbove([[x, y], corner(-0.5), corner(0.5)]), mode: "none", fill: "toself", fillcolor: "#626c7f40" };
  });
  const names = {
    ...seenFromAbove(take.cameras.map((camera) => camera.place)),
    text: take.cameras.map(({ name, place }) => `${plainText(name)}, ${place[2].toFixed(1)} m up`),
    textposition: take.cameras.map(({ axis }) => `${axis[1] > 0 ? "bottom" : "top"} ${axis[0] > 0 ? "right" : "left"}`),
    mode: "markers+text",
    marker: { color: colour("ink"), size: 8 },
    cliponaxis: false,
  };
  const places = [...paths, names].flatMap((trace) => trace.x.map((x, i) => [x, trace.y[i]]));
  const [xaxis, yaxis] = [0, 1].map((axis) => {
    const values = places.map((place) => place[axis]).filter((value) => !isNaN(value));
    return { ...AXIS, range: [Math.min(...values) - 0.8, Math.max(...values) + 0.8] };
  });
  const layout = { ...STYLE, margin: { ...MARGIN, l: 28, t: 8 }, xaxis, yaxis: { ...yaxis, scaleanchor: "x" } };
  Plotly.react("plan", [...paths, ...wedges, names], { ...layout, width: element("plan").clientWidth }, CONFIG);
}
