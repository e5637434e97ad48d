import { add, lerp, scale, unit } from './vector.js';

/** @typedef {{at: number[], velocity: number[], color: number[], radius: number, seconds: number}} Spark */

// Sparks are all the glowing things that fly and fade: exhaust, hits and fireworks.
export class Sparks {
  /** @type {(Spark & {age: number})[]} */
  #live = [];

  /**
   * scatter adds sparks, and gives each a random velocity on top of its own.
   * @type {(count: number, speed: number, spark: Spark) => void}
   */
  scatter(count, speed, spark) {
    for (let i = 0; i < count && this.#live.length < 3000; i++) {
      const way = unit([0, 0, 0].map(() => Math.random() - 0.5));
      this.#live.push({ ...spark, age: 0, velocity: add(spark.velocity, way, speed * Math.sqrt(Math.random())) });
    }
  }

  /**
   * trail lays sparks evenly along the way that something has come in a frame.
   * @type {(move: number[], spark: Spark) => void}
   */
  trail(move, spark) {
    const count = Math.min(Math.ceil(Math.hypot(...move) / (0.3 * spark.radius)), 24);
    for (let i = 0; i < count; i++) this.scatter(1, 1, { ...spark, at: add(spark.at, move, -i / count) });
  }

  /**
   * advance moves them, and returns their vertices.
   * @param {number} dt
   */
  advance(dt) {
    this.#live = this.#live.filter((spark) => spark.age < spark.seconds);
    return this.#live.flatMap((spark) => {
      const left = 1 - spark.age / spark.seconds;
      const vertex = [...spark.at, ...scale(lerp(spark.color, [1, 1, 1], 0.6 * left ** 6), left), spark.radius * (0.4 + 0.6 * left)];
      Object.assign(spark, { age: spark.age + dt, at: add(spark.at, spark.velocity, dt), velocity: scale(spark.velocity, Math.exp(-2 * dt)) });
      return vertex;
    });
  }
}
