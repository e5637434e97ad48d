// Where the other fighters were drawn in the last seconds. The server reports only the bodies that a shot came close
// to. A client draws from the same history that shots are tested in, so this fills in a wider miss.

/** @typedef {[number, number, number]} Point */
/** @typedef {{position: Point, set: number}} Pose */
/** @typedef {{time: number, poses: Map<number, Pose>}} Frame */
/** @typedef {{center: Point}} Part */
/** @typedef {{position: Point, parts: Part[]}} Body */

/**
 * @typedef {object} Fighter
 * @property {number} id
 * @property {{Position: {X: number, Y: number, Z: number}}} Transform
 * @property {{Set: number}} Hitboxes
 */

/**
 * @typedef {object} Game
 * @property {number} viewTime
 * @property {Fighter} [controlled]
 * @property {Part[][]} hitboxes
 * @property {(component: string) => Set<Fighter>} having
 */

// In milliseconds.
const kept = 3000;
// In metres. A shot that passes further from a fighter was hardly meant for it.
const widestMiss = 6;

/** @type {(a: Point, b: Point, times: number) => Point} */
const along = (a, b, times) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

export class Trails {
  #game;
  /** @type {Frame[]} */
  #frames = [];

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  // record is called in each frame.
  record() {
    const { viewTime: time, controlled } = this.#game;
    /** @type {Frame['poses']} */
    const poses = new Map();
    for (const { id, Transform: { Position: at }, Hitboxes } of this.#game.having('Hitboxes')) {
      if (id !== controlled?.id) poses.set(id, { position: [at.X, at.Y, at.Z], set: Hitboxes.Set });
    }
    this.#frames = [...this.#frames.filter((frame) => frame.time < time && frame.time > time - kept), { time, poses }];
  }

  /**
   * nearest returns the fighter that a shot's line passed closest to, in the form of a report's target.
   * @param {{origin: Point, direction: Point, range: number, used_ms: number, applied_ms: number}} report
   * @returns {{id: number, past: Body, present: Body | null} | undefined}
   */
  nearest({ origin, direction, range, used_ms: used, applied_ms: applied }) {
    let found;
    let least = widestMiss;
    for (const id of this.#frames.at(-1)?.poses.keys() ?? []) {
      const past = this.#bodyAt(id, used);
      if (!past) continue;
      for (const { center } of past.parts) {
        const to = along(center, origin, -1);
        const ahead = to[0] * direction[0] + to[1] * direction[1] + to[2] * direction[2];
        const gap = Math.hypot(...along(to, direction, -ahead));
        if (ahead > 0 && ahead < range && gap < least) [found, least] = [{ id, past, present: this.#bodyAt(id, applied) }, gap];
      }
    }
    return found;
  }

  /**
   * @param {number} id
   * @param {number} time
   * @returns {Body | null}
   */
  #bodyAt(id, time) {
    const next = this.#frames.findIndex((frame) => frame.time >= time);
    if (next < 1) return null;
    const [before, after] = [this.#frames[next - 1], this.#frames[next]];
    const [from, to] = [before.poses.get(id), after.poses.get(id)];
    if (!from || !to) return null;
    const position = along(from.position, along(to.position, from.position, -1), (time - before.time) / (after.time - before.time));
    // A fighter's parts are upright and above its feet, so where it faces makes no difference.
    return { position, parts: (this.#game.hitboxes[from.set] ?? []).map((part) => ({ ...part, center: along(part.center, position, 1) })) };
  }
}
