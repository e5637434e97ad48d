// Vectors and rotations are arrays, as WebGL takes them.

/** @typedef {number[]} Vector */

/** @type {(v: import('./model.js').Vec3 & {W?: number}) => Vector} */
export const array = ({ X, Y, Z, W }) => (W === undefined ? [X, Y, Z] : [X, Y, Z, W]);

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => a.map((x, i) => x + b[i] * times);

/** @type {(a: Vector, b: Vector) => Vector} */
export const sub = (a, b) => add(a, b, -1);

/** @type {(a: Vector, times: number) => Vector} */
export const scale = (a, times) => a.map((x) => x * times);

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const lerp = (a, b, share) => add(a, sub(b, a), share);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector) => Vector} */
export const unit = (a) => scale(a, 1 / (Math.hypot(...a) || 1));

/** @type {(rotation: Vector, v: Vector) => Vector} */
export const rotate = (q, v) => add(v, cross(q, add(cross(q, v), v, q[3])), 2);

/** @type {(axis: Vector, radians: number) => Vector} */
export const about = (axis, radians) => [...scale(axis, Math.sin(radians / 2)), Math.cos(radians / 2)];

/** @type {(second: Vector, first: Vector) => Vector} */
export const compose = (a, b) => [...add(add(cross(a, b), b, a[3]), a, b[3]), a[3] * b[3] - dot(a, b)];

export const [right, up, ahead] = [[1, 0, 0], [0, 1, 0], [0, 0, -1]];
