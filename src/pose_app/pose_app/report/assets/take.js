// Unpacks what data.py has packed.

const element = (id) => document.getElementById(id);
const colour = (name, within = document.body) => getComputedStyle(within).getPropertyValue(`--${name}`);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const take = JSON.parse(element("data").textContent);
const SIDES = ["left", "right"];

function unpack(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Type(bytes.buffer);
}

// One person, or several who were never there together. What is not known is NaN.
class Part {
  constructor({ people, strikes, centres, offsets, angles, flags }) {
    this.strikes = strikes;
    this.stretches = take.stretches.filter((stretch) => people.includes(stretch.person));
    this.centres = unpack(centres, Float32Array);
    this.offsets = unpack(offsets, Int16Array);
    this.angles = unpack(angles, Int16Array);
    this.flags = unpack(flags, Uint16Array);
    this.frames = this.flags.length;
    this.angleCount = this.angles.length / this.frames / 2;
  }

  centre(frame) {
    return Array.from(this.centres.subarray(3 * frame, 3 * frame + 3));
  }

  point(frame, marker) {
    const first = (frame * this.offsets.length) / this.frames + 3 * marker;
    return this.centre(frame).map((value, axis) => value + known(this.offsets[first + axis]) / 1000);
  }

  angle(frame, index, side) {
    return known(this.angles[2 * (frame * this.angleCount + index) + side]) / 10;
  }

  // The bits follow the angles, left and then right, and say which were seen. The last two are the feet.
  flag(frame, bit) {
    return Boolean((this.flags[frame] >> bit) & 1);
  }

  hasBody(frame) {
    return !isNaN(this.angle(frame, 0, 0));
  }

  isPlanted(frame, side) {
    return this.flag(frame, 2 * this.angleCount + side);
  }
}

const known = (value) => (value === take.missing ? NaN : value);
const parts = take.parts.map((part) => new Part(part));
const lastFrame = parts[0].frames - 1;
const framesFrom = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const timeOf = (frame) => take.start + frame * take.period;
const frameAt = (time) => clamp(Math.round((time - take.start) / take.period), 0, lastFrame);

function clock(time, decimals) {
  const rounded = Number(time.toFixed(decimals));
  const seconds = (rounded % 60).toFixed(decimals);
  return `${Math.floor(rounded / 60)}:${rounded % 60 < 10 ? "0" : ""}${seconds}`;
}
