// Draws a frame of the game.

import { Painter } from './gl.js';
import { loudness, matchOf, placeOf, teams } from './model.js';
import * as shaders from './shaders.js';
import * as shapes from './shapes.js';
import { Sparks } from './sparks.js';
import { about, add, ahead, array, compose, dot, right, rotate, scale, sub, up } from './vector.js';

/** @import {Ball, Car, Game} from './model.js' */

const still = [0, 0, 0];

export class Scene {
  #game;
  #camera;
  #painter;
  #shaders;
  #meshes;
  #sparks = new Sparks();
  /** @type {WeakMap<object, number>} How far each car's wheels have turned. */
  #rolled = new WeakMap();
  // scored is the team that is being cheered. The stadium takes on its colour by the share cheer.
  #scored = 0;
  #cheer = { cheer: 0, cheerColor: still };

  /**
   * @param {Game} game
   * @param {import('./camera.js').Camera} camera
   * @param {HTMLCanvasElement} canvas
   */
  constructor(game, camera, canvas) {
    const painter = new Painter(canvas);
    const { solid, ball, turf, net, crowd, sky, spark } = shaders;
    const { car, wheel, stands, stadium, floodlights } = shapes;
    this.#game = game;
    this.#camera = camera;
    this.#painter = painter;
    this.#shaders = mapValues({ solid, ball, turf, net, crowd, sky, spark }, (source) => painter.shader(shaders.vertex, source));
    this.#meshes = mapValues(
      { car, wheel, stands, stadium, floodlights, ball: shapes.sphere(false), sky: shapes.sphere(true), sparks: [], ...shapes.pitch(game.triangles) },
      (vertices) => painter.mesh(vertices),
    );
  }

  /** @type {(time: number, dt: number, ball: Ball) => void} Both times are in seconds. */
  draw(time, dt, ball) {
    const [painter, shader, mesh] = [this.#painter, this.#shaders, this.#meshes];
    const cars = [...this.#game.having('Car')];
    const { eye, axes, zoom } = this.#camera;
    this.#celebrate(dt, ball);
    painter.begin({
      time, eye, zoom, axes: axes.flat(), ...this.#cheer, at: still, rotation: [0, 0, 0, 1], size: 1, tint: still,
      ball: [...placeOf(ball), ball.Body.Radius],
    });
    for (const car of cars) this.#drawCar(dt, car);
    painter.draw(shader.ball, mesh.ball, { at: placeOf(ball), rotation: array(ball.Rotation.Value), size: ball.Body.Radius });
    painter.draw(shader.turf, mesh.turf, { cars: Array.from({ length: shaders.shadows }, (_, i) => shadowOf(cars[i])).flat() });
    painter.draw(shader.solid, mesh.stadium);
    painter.draw(shader.crowd, mesh.stands);
    painter.draw(shader.sky, mesh.sky, { at: eye, size: 400 });
    painter.seeThrough();
    painter.draw(shader.net, mesh.net);
    painter.draw(shader.spark, mesh.floodlights, {}, 'POINTS');
    this.#strikeSparks(dt, ball);
    mesh.sparks = painter.mesh([...this.#sparks.advance(dt), ...plumbLine(ball)], mesh.sparks);
    painter.draw(shader.spark, mesh.sparks, {}, 'POINTS');
  }

  /** @type {(dt: number, car: Car) => void} */
  #drawCar(dt, car) {
    const [at, rotation, velocity, tint] = [placeOf(car), array(car.Rotation.Value), array(car.Velocity.Linear), teams[car.team].rgb];
    const nose = rotate(rotation, ahead);
    const rolled = (this.#rolled.get(car) ?? 0) - dot(velocity, nose) * dt / shapes.wheelRadius;
    this.#rolled.set(car, rolled);
    this.#painter.draw(this.#shaders.solid, this.#meshes.car, { at, rotation, tint });
    for (const hub of [[-0.9, -0.41, -1.05], [0.9, -0.41, -1.05], [-0.9, -0.41, 1.05], [0.9, -0.41, 1.05]]) {
      const turned = compose(about(up, hub[2] < 0 ? -car.Car.Wheel / 2 : 0), about(right, rolled));
      this.#painter.draw(this.#shaders.solid, this.#meshes.wheel, { at: add(at, rotate(rotation, hub)), rotation: compose(rotation, turned) });
    }
    if (car.Car.Boosting) {
      const exhaust = { at: add(at, nose, -1.9), velocity: add(scale(velocity, 0.4), nose, -5), color: tint, radius: 0.6, seconds: 0.45 };
      this.#sparks.trail(scale(sub(velocity, exhaust.velocity), dt), exhaust);
    }
  }

  /** @type {(dt: number, ball: Ball) => void} */
  #strikeSparks(dt, ball) {
    for (const { value } of this.#game.cuesOf('Thud')) {
      const [at, force] = [array(value.At), loudness(value)];
      this.#sparks.scatter(40 * force ** 2, 18 * force, { at, velocity: up, color: [1, 0.8, 0.4], radius: 0.22, seconds: 0.5 });
      this.#sparks.scatter(1, 0, { at, velocity: still, color: [1, 0.9, 0.7], radius: 2 * force, seconds: 0.15 });
    }
    const velocity = array(ball.Velocity.Linear);
    if (Math.hypot(...velocity) > 20) {
      this.#sparks.trail(scale(velocity, dt), { at: placeOf(ball), velocity: still, color: [0.07, 0.08, 0.1], radius: 1.3, seconds: 0.5 });
    }
  }

  /** @type {(dt: number, ball: Ball) => void} */
  #celebrate(dt, ball) {
    const scored = matchOf(this.#game)?.Scored ?? 0;
    if (scored && !this.#scored) {
      const burst = { at: placeOf(ball), velocity: [-10 * Math.sign(placeOf(ball)[0]), 8, 0], color: teams[scored].rgb };
      this.#sparks.scatter(700, 55, { ...burst, radius: 0.6, seconds: 2.5 });
      this.#sparks.scatter(12, 20, { ...burst, radius: 6, seconds: 1 });
      this.#cheer.cheerColor = burst.color;
      this.#camera.shake = 1.2;
    }
    this.#scored = scored;
    this.#cheer.cheer += (Math.sign(scored) - this.#cheer.cheer) * (1 - Math.exp(-6 * dt));
  }
}

/** @type {<Key extends string, From, To>(object: Record<Key, From>, change: (value: From) => To) => Record<Key, To>} */
const mapValues = (object, change) => /** @type {never} */ (Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)])));

/** @param {Car} [car] */
function shadowOf(car) {
  if (!car) return [0, -100, 0, 0];
  const [x, , z] = rotate(array(car.Rotation.Value), ahead);
  return [...placeOf(car), Math.atan2(z, x)];
}

/**
 * plumbLine is a row of dots from the ground up to the ball.
 * @param {Ball} ball
 */
function plumbLine(ball) {
  const [x, y, z] = placeOf(ball);
  return Array.from({ length: 2 * (y - ball.Body.Radius) }, (_, i) => [x, (i + 0.5) / 2, z, 0.9, 0.9, 0.9, 0.16]).flat();
}
