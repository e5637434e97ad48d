// The whole pitch from above. On a tall screen it is turned so that the player attacks upward.

import { loudness, matchOf, orange } from './model.js';
import { drawBall, drawCar, drawFlash, drawName, drawPitch } from './paint.js';

// In seconds.
const flashTime = 0.3;

export class Scene {
  // rotation is how far the pitch is turned on the screen.
  rotation = 0;
  #game;
  #pen;
  /** @type {{entity: number, force: number, time: number}[]} */
  #flashes = [];

  /**
   * @param {import('./model.js').Game} game
   * @param {HTMLCanvasElement} canvas
   */
  constructor(game, canvas) {
    this.#game = game;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  }

  /** @param {number} time is in seconds. */
  draw(time) {
    const [game, pen] = [this.#game, this.#pen];
    const pitch = matchOf(game)?.Pitch;
    if (!pitch) return;
    const pixel = this.#begin(pitch);
    drawPitch(pen, pitch);
    for (const car of game.having('Car')) drawName(pen, car, car === game.controlled, this.rotation, pixel);
    for (const car of game.having('Car')) drawCar(pen, car, car === game.controlled, time);
    for (const ball of game.having('Ball')) drawBall(pen, ball);

    for (const { entity, value } of game.cuesOf('Thud')) this.#flashes.push({ entity, force: loudness(value), time });
    this.#flashes = this.#flashes.filter((flash) => time - flash.time < flashTime);
    for (const flash of this.#flashes) {
      const disc = game.entities.get(flash.entity);
      if (disc) drawFlash(pen, disc, flash.force, (time - flash.time) / flashTime);
    }
  }

  /**
   * begin clears the canvas and sets it to draw in metres. It returns the size of a CSS pixel in those.
   * @param {import('./model.js').Pitch} pitch
   */
  #begin({ Half, GoalDepth }) {
    const pen = this.#pen;
    const { clientWidth, clientHeight } = pen.canvas;
    const [width, height] = [clientWidth, clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    const tall = height > width;
    const [along, across] = tall ? [clientHeight, clientWidth] : [clientWidth, clientHeight];
    const scale = Math.min(along / (Half.X + GoalDepth + 1), across / (Half.Y + 1)) / 2;
    this.rotation = tall ? (this.#game.team === orange ? 1 : -1) * Math.PI / 2 : 0;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(clientWidth / 2, clientHeight / 2);
    pen.rotate(this.rotation);
    pen.scale(scale, scale);
    return 1 / scale;
  }
}
