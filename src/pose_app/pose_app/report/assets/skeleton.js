// The skeletons in perspective, on a plain canvas: that needs no WebGL, and is quick enough to play.

const VIEWS = { front: [0, 0.1], side: [-Math.PI / 2, 0.1], top: [Math.PI, Math.PI / 2] };
const GRID = 0.5; // metres
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const middle = (a, b) => a.map((value, axis) => (value + b[axis]) / 2);

class SkeletonView {
  constructor(canvas, redraw) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.colours = [...SIDES.map((side) => colour(side, canvas)), "#e8ecf4"];
    this.angles = [0.6, 0.25]; // azimuth and elevation
    this.target = [0, 0, 0.9];
    this.reach = 1.25; // metres from the target to the picture's edge; less where only hands are tracked
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      const [azimuth, elevation] = this.angles;
      this.angles = [azimuth - event.movementX / 120, clamp(elevation + event.movementY / 120, 0, Math.PI / 2)];
      redraw();
    };
  }

  // Seen from the person's own front or side, or from above.
  look(view, part, frame) {
    const [left, right] = take.hips.map((marker) => part.point(frame, marker));
    const heading = Math.atan2(right[0] - left[0], left[1] - right[1]) || 0;
    this.angles = [heading + VIEWS[view][0], VIEWS[view][1]];
  }

  draw(chosen, frame) {
    const { canvas, context } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.lineCap = "round";
    this.follow(chosen, frame);
    this.drawFloor();
    const bones = parts.flatMap((part) => this.bonesOf(part, frame, part === chosen ? 1 : 0.4));
    for (const { ends, width } of bones) this.line(ends.map(([x, y]) => [x, y, 0]), "#000", width, 0.25);
    bones.sort((a, b) => b.depth - a.depth);
    for (const { ends, tint, width, alpha, isGuessed } of bones) this.line(ends, tint, width, alpha, isGuessed);
  }

  // The view keeps to the mean place of the nearest second, so that it does not shake.
  follow(part, frame) {
    const half = Math.min(Math.round(0.5 / take.period), frame, lastFrame - frame);
    const centres = framesFrom(frame - half, frame + half).map((near) => part.centre(near));
    const there = centres.filter(([x]) => !isNaN(x));
    if (!there.length) return;
    this.target = [0, 1, 2].map((axis) => there.reduce((sum, centre) => sum + centre[axis], 0) / there.length);
    this.reach = part.hasBody(frame) || isNaN(part.centre(frame)[0]) ? 1.25 : 0.3;
  }

  bonesOf(part, frame, alpha) {
    const points = (markers) => markers.map((marker) => part.point(frame, marker));
    const bones = take.lines.map(([start, end, side, bit]) => {
      const ends = points([start, end]);
      const length = Math.hypot(...ends[0].map((value, axis) => value - ends[1][axis]));
      const isGuessed = bit >= 0 && part.hasBody(frame) && !part.flag(frame, bit);
      return { ends, tint: this.colours.at(side), width: clamp(length / 8, 0.006, 0.03), isGuessed };
    });
    const [head, neck] = [take.ears, take.shoulders].map((pair) => middle(...points(pair)));
    bones.push({ ends: [middle(neck, head), neck], tint: this.colours.at(-1), width: 0.03 });
    bones.push({ ends: [head, [head[0], head[1], head[2] + 0.03]], tint: "#66738c", width: 0.19 });
    return bones
      .map((bone) => ({ ...bone, alpha, depth: this.project(middle(...bone.ends)).depth }))
      .filter(({ depth }) => !isNaN(depth));
  }

  drawFloor() {
    const [x0, y0] = this.target.map((value) => Math.round(value / GRID) * GRID);
    for (let x = x0 - 2; x <= x0 + 2; x += GRID) {
      for (let y = y0 - 2; y <= y0 + 2; y += GRID) {
        for (const [dx, dy] of [[GRID, 0], [0, GRID]]) {
          const away = Math.hypot(x + dx / 2 - this.target[0], y + dy / 2 - this.target[1]);
          this.line([[x, y, 0], [x + dx, y + dy, 0]], "#8fa0c0", this.reach / 200, Math.max(0.45 - away / 4.5, 0));
        }
      }
    }
  }

  project(point) {
    const [[sinA, cosA], [sinE, cosE]] = this.angles.map((angle) => [Math.sin(angle), Math.cos(angle)]);
    const offset = point.map((value, axis) => value - this.target[axis]);
    const { width, height } = this.canvas;
    const depth = 4 * this.reach - dot(offset, [cosA * cosE, sinA * cosE, sinE]);
    const scale = (2 * Math.min(width, height)) / depth;
    const x = width / 2 + scale * dot(offset, [-sinA, cosA, 0]);
    const y = height / 2 - scale * dot(offset, [-cosA * sinE, -sinA * sinE, cosE]);
    return { x, y, depth, scale };
  }

  line(ends, tint, metres, alpha, isDashed = false) {
    const [from, to] = ends.map((point) => this.project(point));
    if (Math.min(from.depth, to.depth) < this.reach) return;
    const width = (metres * to.scale) / (isDashed ? 2 : 1);
    Object.assign(this.context, { strokeStyle: tint, lineWidth: width, globalAlpha: alpha });
    this.context.setLineDash(isDashed ? [width, 2 * width] : []);
    this.context.beginPath();
    this.context.moveTo(from.x, from.y);
    this.context.lineTo(to.x, to.y);
    this.context.stroke();
  }
}
