// One cursor for the skeleton, the curves and the time line.

const [slider, charts, span] = ["time", "charts", "span"].map(element);
const skeleton = new SkeletonView(element("skeleton"), () => skeleton.draw(part, frame));
let part = parts[0];
let frame = Math.max(Math.floor(part.centres.findIndex((value) => !isNaN(value)) / 3), 0);
let shown = []; // the first and last second of the curves
let playing = null; // the request for the next picture

function show(wanted) {
  frame = wanted;
  const time = timeOf(frame);
  if (!(shown[0] <= time && time <= shown[1])) {
    const [first, last] = [timeOf(0), timeOf(lastFrame || 1)];
    const seconds = Math.min(Number(span.value), last - first);
    const start = clamp(time - seconds / 5, first, last - seconds);
    shown = [start - 1e-6, start + seconds + 1e-6];
    drawCurves(part, shown);
  }
  const share = (time - shown[0]) / (shown[1] - shown[0]);
  element("cursor").style.left = `${MARGIN.l + share * plotWidth()}px`;
  document.querySelectorAll(".label output").forEach((output, i) => (output.value = reading(i >> 1, i % 2)));
  const doubt = part.stretches.findLast(({ start, end }) => frameAt(start) <= frame && frame <= frameAt(end));
  Object.assign(element("doubt"), { hidden: !doubt, textContent: doubt ? `Doubtful: ${doubt.cause}` : "" });
  element("clock").value = clock(time, 2);
  slider.value = frame;
  skeleton.draw(part, frame);
}

function reading(row, side) {
  if (!part.hasBody(frame)) return "";
  if (!row) return part.isPlanted(frame, side) ? "rests" : "moves";
  return `${Math.round(part.angle(frame, row - 1, side))}°`.replace("-", "−");
}

const plotWidth = () => charts.clientWidth - MARGIN.l - MARGIN.r;

function drawMarks() {
  const canvas = Object.assign(element("marks"), { width: 2000, height: 1 });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: colour("doubt") });
  for (const stretch of part.stretches) {
    const [start, end] = [stretch.start, stretch.end].map((time) => (canvas.width * frameAt(time)) / lastFrame);
    context.fillRect(start, 0, Math.max(end - start, 2), 1);
  }
}

function drawAll() {
  shown = [];
  show(frame);
  drawMarks();
  drawPlan(part);
}

function setPlaying(isPlaying) {
  cancelAnimationFrame(playing);
  playing = null;
  element("play").textContent = isPlaying ? "Pause" : "Play";
  const began = performance.now() / 1000 - timeOf(frame < lastFrame ? frame : 0);
  const advance = () => {
    show(frameAt(performance.now() / 1000 - began));
    if (frame < lastFrame) playing = requestAnimationFrame(advance);
    else setPlaying(false);
  };
  if (isPlaying) advance();
}

function seek(wanted) {
  setPlaying(false);
  show(wanted);
}

function scrub(event) {
  const share = clamp((event.clientX - charts.getBoundingClientRect().left - MARGIN.l) / plotWidth(), 0, 1);
  seek(frameAt(shown[0] + share * (shown[1] - shown[0])));
}

charts.onclick = scrub;
charts.onpointermove = (event) => event.buttons && scrub(event);
slider.max = lastFrame;
slider.oninput = () => seek(Number(slider.value));
element("play").onclick = () => setPlaying(!playing);
span.onchange = drawAll;
element("person")?.addEventListener("change", ({ target }) => {
  part = parts[target.selectedIndex];
  document.querySelectorAll("[data-part]").forEach((each, index) => (each.hidden = parts[index] !== part));
  drawAll();
});
document.onclick = ({ target: { dataset } }) => {
  if (dataset.time) seek(frameAt(Number(dataset.time)));
  if (dataset.view) {
    skeleton.look(dataset.view, part, frame);
    skeleton.draw(part, frame);
  }
};

// A phone also resizes its window in height, whenever it scrolls.
let drawnWidth = charts.clientWidth;
window.onresize = () => {
  if (drawnWidth !== (drawnWidth = charts.clientWidth)) drawAll();
};

if (lastFrame * take.period > 60) span.value = "30";
drawAll();
