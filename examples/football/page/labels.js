// What is written over the picture: the drivers' names, and a pointer to the ball when that is out of view.

import { element } from './dom.js';
import { placeOf, teams } from './model.js';
import { add, up } from './vector.js';

/** @type {(label: HTMLElement, x: number, y: number) => void} */
function put(label, x, y) {
  Object.assign(label.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
}

export class Labels {
  #game;
  #camera;
  /** @type {Map<import('./model.js').Car, HTMLElement>} */
  #names = new Map();

  /**
   * @param {import('./model.js').Game} game
   * @param {import('./camera.js').Camera} camera
   */
  constructor(game, camera) {
    this.#game = game;
    this.#camera = camera;
  }

  /** @param {import('./model.js').Ball} ball */
  update(ball) {
    const cars = this.#game.having('Car');
    for (const [car, label] of this.#names) {
      if (!cars.has(car) && this.#names.delete(car)) label.remove();
    }
    for (const car of cars) {
      const label = this.#names.get(car) ?? this.#name(car);
      const [x, y, depth] = this.#camera.project(add(placeOf(car), up, 1.4));
      label.hidden = car === this.#game.controlled || depth < 1;
      put(label, x, y);
    }
    this.#point(this.#camera.project(placeOf(ball)));
  }

  /** @param {import('./model.js').Car} car */
  #name(car) {
    const label = Object.assign(document.createElement('span'), { textContent: car.Driver.Name });
    label.style.color = teams[car.team].color;
    this.#names.set(car, element('labels').appendChild(label));
    return label;
  }

  /** @param {number[]} ball is on the screen. */
  #point([x, y, depth]) {
    const pointer = element('pointer');
    const angle = Math.atan2(depth > 0 ? y : -1, x);
    pointer.hidden = depth > 0 && Math.max(Math.abs(x), Math.abs(y)) < 1;
    pointer.style.rotate = `${Math.PI / 4 - angle}rad`;
    put(pointer, 0.85 * Math.cos(angle), 0.75 * Math.sin(angle));
  }
}
