// The map: words placed by their vectors' first two principal components, with no label on another.

import {byId, wordButton} from "./dom.js";

const HEIGHT = 330; // it grows if the labels need more room
const STEP = 4; // pixels between the places that are tried for a label

const map = byId("map");
const wanted = new WeakMap(); // each label's place, with x and y from 0 to 1

/** `points` are {word, vector}, the word that was asked first. */
export function drawMap(points) {
  const [xs, ys] = project(points.map(point => point.vector));
  const labels = points.map(point => wordButton(point.word));
  labels.forEach((label, i) => wanted.set(label, {x: xs[i], y: ys[i]}));
  labels[0].classList.add("own");
  map.replaceChildren(...labels);
  layOut();
}

function dot(a, b) {
  return a.reduce((sum, x, i) => sum + x * b[i], 0);
}

/** By power iteration on the centred vectors' Gram matrix. */
function project(vectors) {
  const mean = vectors[0].map((_, d) => vectors.reduce((sum, v) => sum + v[d], 0) / vectors.length);
  const centred = vectors.map(v => v.map((x, d) => x - mean[d]));
  let gram = centred.map(a => centred.map(b => dot(a, b)));
  return [0, 1].map(() => {
    let axis = gram.map((_, i) => Math.sin(i + 1));
    let length = 0;
    for (let step = 0; step < 100; step++) {
      axis = gram.map(row => dot(row, axis));
      length = Math.hypot(...axis) || 1;
      axis = axis.map(x => x / length);
    }
    gram = gram.map((row, i) => row.map((x, j) => x - length * axis[i] * axis[j]));
    const low = Math.min(...axis);
    const range = Math.max(...axis) - low || 1;
    return axis.map(x => (x - low) / range);
  });
}

/** In order of rank, each label takes the free place that is nearest to its own. */
function layOut() {
  const room = map.getBoundingClientRect().width;
  const labels = [...map.children];
  const sizes = labels.map(label => label.getBoundingClientRect());
  const taken = [];
  labels.forEach((label, i) => {
    const {width, height} = sizes[i];
    const {x, y} = wanted.get(label);
    const own = {left: x * (room - width), top: y * Math.max(0, HEIGHT - height), width, height};
    const box = isFree(own, taken) ? own : nearestFree(own, taken, room);
    taken.push(box);
    label.style.left = `${box.left}px`;
    label.style.top = `${box.top}px`;
  });
  map.style.height = `${bottomOf(taken)}px`;
}

function nearestFree(own, taken, room) {
  const lowest = Math.max(HEIGHT - own.height, bottomOf(taken));
  let best = {...own, top: bottomOf(taken)}; // below all the others is always free
  const distance = (left, top) => Math.hypot(left - own.left, top - own.top);
  for (let top = 0; top <= lowest; top += STEP) {
    for (let left = 0; left + own.width <= room; left += STEP) {
      if (distance(left, top) >= distance(best.left, best.top)) continue;
      const box = {...own, left, top};
      if (isFree(box, taken)) best = box;
    }
  }
  return best;
}

function isFree(box, taken) {
  return taken.every(other =>
    box.left >= other.left + other.width || other.left >= box.left + box.width ||
    box.top >= other.top + other.height || other.top >= box.top + box.height);
}

function bottomOf(boxes) {
  return Math.max(0, ...boxes.map(box => box.top + box.height));
}

addEventListener("resize", layOut);
