// The vertices of all that is drawn, in metres. Only the pitch comes from the game.

import { blue, goal, orange, teams } from './model.js';

/** @typedef {import('./vector.js').Vector} Vector */

/** @type {(count: number) => number[]} */
const range = (count) => [...Array(count).keys()];

/**
 * sheet makes the triangles of a grid, from the vertex at each crossing.
 * @type {(columns: number, rows: number, vertex: (column: number, row: number) => number[]) => number[]}
 */
const sheet = (columns, rows, vertex) => range(columns).flatMap((i) => range(rows).flatMap((j) =>
  [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].flatMap(([di, dj]) => vertex(i + di, j + dj))));

/**
 * hull is a closed shape along Z, from rectangles that are each [z, half width, bottom, top].
 * @type {(color: number[], sections: number[][], x?: number) => number[]}
 */
function hull(color, sections, x = 0) {
  const cap = (/** @type {number[]} */ [z, , bottom]) => [z, 0, bottom, bottom];
  const all = [cap(sections[0]), ...sections, cap(sections[sections.length - 1])];
  return sheet(4, all.length - 1, (i, j) => {
    const [z, half, bottom, top] = all[j];
    return [x + [half, half, -half, -half][i % 4], [bottom, top, top, bottom][i % 4], z, ...color];
  });
}

/** @type {(color: number[], x: number, half: number, y: Vector, z: Vector) => number[]} */
const block = (color, x, half, y, z) => hull(color, z.map((end) => [end, half, ...y]), x);

const [team, white, glass, dark] = [[1, 1, 1, 1], [0.95, 0.95, 0.95, 0], [0.06, 0.1, 0.17, 0], [0.09, 0.1, 0.12, 0]];

// The car fills its physics.Body, which reaches 1, 0.45 and 1.6 from the middle. Its nose is toward -Z.
export const car = [
  hull(team, [[-1.62, 0.62, -0.38, -0.2], [-1.25, 0.8, -0.48, 0.02], [-0.45, 0.86, -0.48, 0.17], [1.2, 0.88, -0.48, 0.2], [1.55, 0.76, -0.3, 0.16]]),
  hull(glass, [[-0.7, 0.66, 0, 0.12], [-0.1, 0.6, 0, 0.54], [0.55, 0.6, 0, 0.54], [1.15, 0.64, 0, 0.2]]),
  block(team, 0, 0.62, [0.52, 0.58], [-0.12, 0.58]),
  block(white, 0, 0.13, [0.52, 0.59], [-0.125, 0.585]),
  hull(white, [[-1.625, 0.13, -0.3, -0.19], [-1.25, 0.13, -0.3, 0.03], [-0.6, 0.13, 0, 0.155]]),
  hull(team, [[1.3, 0.98, 0.52, 0.56], [1.7, 0.98, 0.6, 0.65]]),
  block(dark, 0, 0.26, [-0.26, 0.02], [1.5, 1.68]),
  ...[-1, 1].flatMap((side) => [
    block(dark, 0.55 * side, 0.04, [0.15, 0.56], [1.35, 1.52]),
    block([1, 0.15, 0.15, -1], 0.54 * side, 0.18, [-0.04, 0.08], [1.5, 1.57]),
    block([1, 1, 0.85, -1], 0.45 * side, 0.15, [-0.3, -0.17], [-1.64, -1.5]),
  ]),
].flat();

export const wheelRadius = 0.44;

// The spokes are light and dark in turn, which shows the wheel turning.
export const wheel = range(12).flatMap((spoke) => sheet(1, 7, (i, j) => {
  const [x, radius] = [[0.17, 0], [0.21, 0.6], [0.21, 0.62], [0.17, 1], [-0.17, 1], [-0.21, 0.62], [-0.21, 0.6], [-0.17, 0]][j];
  const angle = (spoke + i) * Math.PI / 6;
  return [x, wheelRadius * radius * Math.sin(angle), wheelRadius * radius * Math.cos(angle), ...(radius < 0.61 && spoke % 3 ? white : dark)];
}));

/** @type {(inward: boolean) => number[]} */
export const sphere = (inward) => sheet(32, 16, (i, j) => {
  const [around, tilt] = [(inward ? i : -i) * Math.PI / 16, j * Math.PI / 16];
  return [Math.cos(around) * Math.sin(tilt), -Math.cos(tilt), Math.sin(around) * Math.sin(tilt), ...white];
});

/** @type {(turns: number, out: number, y: number) => Vector} A place on the stadium, which is a rounded rectangle. */
function ring(turns, out, y) {
  const round = (/** @type {number} */ x) => Math.sign(x) * Math.abs(x) ** 0.5;
  return [(60 + out) * round(Math.cos(2 * Math.PI * turns)), y, (42 + out) * round(Math.sin(2 * Math.PI * turns))];
}

/** @type {(color: number[], from: Vector, to: Vector) => number[]} */
const band = (color, ...edges) => sheet(64, 1, (i, j) => [...ring(i / 64, edges[j][0], edges[j][1]), ...color]);

// Seats are counted by the distance around, since the corners of the ring are not evenly spaced.
const around = range(65).map((i) => range(i).reduce((sum, k) => {
  const [[x, , z], [nextX, , nextZ]] = [ring(k / 64, 12, 0), ring((k + 1) / 64, 12, 0)];
  return sum + Math.hypot(nextX - x, nextZ - z);
}, 0));

export const stands = [[0, 3], [15, 15]].flatMap(([out, y]) => sheet(64, 1, (i, j) => [...ring(i / 64, out + 15 * j, y + 10 * j), around[i], 16 * j, 0, 0]));

export const stadium = [
  band(dark, [0, -1], [0, 3]), band(dark, [15, 13], [15, 15]), band(dark, [30, 25], [30, 29]), band(dark, [30, 29], [16, 32]),
  band([0.7, 0.85, 1, -1], [-0.1, 2.6], [-0.1, 2.8]), band([0.7, 0.85, 1, -1], [14.9, 13.9], [14.9, 14.2]),
  ...[blue, orange].flatMap((side) => {
    const [x, glow] = [side === blue ? -goal.line : goal.line, [...teams[side].rgb.map((part) => part + 0.3), -1]];
    const { halfWidth: z, height: y } = goal;
    return [block(glow, x, 0.2, [0, y], [-z - 0.4, -z]), block(glow, x, 0.2, [0, y], [z, z + 0.4]), block(glow, x, 0.2, [y, y + 0.4], [-z - 0.4, z + 0.4])];
  }),
].flat();

export const floodlights = range(40).flatMap((i) => [1.2, 5].flatMap((radius) => [...ring((i + 0.5) / 40, 15, 31), 1.5 / radius, 1.5 / radius, 1.7 / radius, radius]));

/**
 * pitch sorts the level's triangles into the ground with its ramps, and the net above them.
 * @param {Float32Array} triangles
 */
export function pitch(triangles) {
  /** @type {{turf: number[], net: number[]}} */
  const parts = { turf: [], net: [] };
  for (let i = 0; i < triangles.length; i += 9) {
    const corners = [0, 3, 6].map((offset) => [...triangles.subarray(i + offset, i + offset + 3), ...white]);
    parts[corners.every(([, y]) => y < goal.height) ? 'turf' : 'net'].push(...corners.flat());
  }
  return parts;
}
