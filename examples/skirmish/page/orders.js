import { maxOrdered, reachOf } from './model.js';

/** @import {Game, Unit, Vec2} from './model.js' */

// A drag of less than this many metres is a click.
const slop = 2;

// Orders turns the pointer into a selection, and that into commands.
export class Orders {
  /** @type {Unit[]} */
  selected = [];
  /** @type {{from: Vec2, to: Vec2} | undefined} */
  box;
  // The last order is marked at once, which hides that the units take a moment to set off.
  /** @type {{at: Vec2, time: number} | undefined} */
  mark;
  #game;

  /**
   * @param {Game} game
   * @param {HTMLCanvasElement} canvas
   */
  constructor(game, canvas) {
    this.#game = game;
    /** @param {PointerEvent} event */
    const placeOf = ({ offsetX, offsetY }) => ({
      X: ((2 * offsetX) / canvas.clientWidth - 1) * reachOf(game),
      Y: ((2 * offsetY) / canvas.clientHeight - 1) * reachOf(game),
    });
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.box = { from: placeOf(event), to: placeOf(event) };
    };
    canvas.onpointermove = (event) => {
      if (this.box) this.box.to = placeOf(event);
    };
    canvas.onpointerup = (event) => {
      const [from, to] = [this.box?.from, placeOf(event)];
      this.box = undefined;
      if (from && Math.hypot(to.X - from.X, to.Y - from.Y) > slop) this.#select(from, to);
      else this.#send(to);
    };
  }

  /**
   * @param {Vec2} a
   * @param {Vec2} b
   */
  #select(a, b) {
    /** @param {Unit} unit */
    const inside = ({ Body: { At } }) => (At.X - a.X) * (At.X - b.X) <= 0 && (At.Y - a.Y) * (At.Y - b.Y) <= 0;
    this.selected = [...this.#game.having('Unit')].filter((unit) => unit.team === this.#game.team && inside(unit)).slice(0, maxOrdered);
  }

  /** @param {Vec2} To */
  #send(To) {
    if (this.selected.length === 0) return;
    const numbers = this.selected.map((unit) => unit.Unit.Number);
    const First = Math.min(...numbers);
    const Units = new Array(((Math.max(...numbers) - First) >> 3) + 1).fill(0);
    for (const number of numbers) Units[(number - First) >> 3] |= 1 << ((number - First) & 7);
    if (this.#game.send('Order', { To, First, Units })) this.mark = { at: To, time: performance.now() };
  }
}
