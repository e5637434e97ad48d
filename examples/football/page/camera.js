import { placeOf } from './model.js';
import { add, ahead, array, cross, dot, lerp, rotate, scale, sub, unit, up } from './vector.js';

// The camera stays level, also when the car is on a wall.
export class Camera {
  // onBall keeps the ball in view, in place of looking where the car goes.
  onBall = false;
  shake = 0;
  eye = [0, 20, 40];
  // axes are to the right, upward and ahead.
  axes = [[1, 0, 0], up, ahead];
  zoom = [1, 1];
  #yaw = 0;
  #pitch = 0;
  #focus = [0, 0, 0];
  #wide = 0;

  /** @type {(dt: number, ball: import('./model.js').Ball, car?: import('./model.js').Car) => void} */
  update(dt, ball, car) {
    /** @param {number} rate */
    const ease = (rate) => 1 - Math.exp(-rate * dt);
    const way = car ? this.#chase(ease, placeOf(ball), car) : this.#watch(ease, placeOf(ball));
    this.shake *= 1 - ease(6);
    this.eye = this.eye.map((x) => x + this.shake * (Math.random() - 0.5));
    const side = unit(cross(way, up));
    this.axes = [side, cross(side, way), way];
    this.#wide += (Number(car?.Car.Boosting ?? 0) - this.#wide) * ease(4);
    const aspect = innerWidth / innerHeight;
    const zoom = Math.min(1.5, 1.6 * aspect) * (1 - 0.12 * this.#wide);
    this.zoom = [zoom / aspect, zoom];
  }

  /**
   * project returns where a place is on the screen, from -1 to 1 either way, and how far ahead it is.
   * @param {number[]} place
   */
  project(place) {
    const [x, y, depth] = this.axes.map((axis) => dot(sub(place, this.eye), axis));
    return [x * this.zoom[0] / Math.abs(depth), y * this.zoom[1] / Math.abs(depth), depth];
  }

  /** @type {(ease: (rate: number) => number, ball: number[], car: import('./model.js').Car) => number[]} */
  #chase(ease, ball, car) {
    const at = placeOf(car);
    const nose = car.Car.Flip ? array(car.Velocity.Linear) : rotate(array(car.Rotation.Value), ahead);
    const [x, y, z] = unit(this.onBall ? sub(ball, at) : nose);
    const turn = Math.atan2(z, x) - this.#yaw;
    this.#yaw += Math.atan2(Math.sin(turn), Math.cos(turn)) * ease((car.Car.Wait ? 20 : 7) * (x * x + z * z));
    this.#pitch += ((this.onBall ? 0.42 : 0.15) * y - this.#pitch) * ease(5);
    const level = [Math.cos(this.#yaw), 0, Math.sin(this.#yaw)];
    // It sinks as it looks up, so that the car keeps its place in the picture.
    this.eye = add(add(at, level, -9.5), up, 4.2 - 9.5 * this.#pitch);
    return unit(add(level, up, this.#pitch - 0.2));
  }

  /** @type {(ease: (rate: number) => number, ball: number[]) => number[]} */
  #watch(ease, ball) {
    this.#focus = lerp(this.#focus, scale(ball, 0.8), ease(3));
    this.eye = [0.7 * this.#focus[0], 16, 33];
    return unit(sub(this.#focus, this.eye));
  }
}
