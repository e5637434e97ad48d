// The keyboard and the touch screen, as the game's Input.

/** @typedef {{read(): {x: number, y: number, held: Set<string>}}} Touch */

const bindings = {
  forward: ['KeyW', 'ArrowUp'], back: ['KeyS', 'ArrowDown'], left: ['KeyA', 'ArrowLeft'], right: ['KeyD', 'ArrowRight'],
  boost: ['Space', 'ShiftLeft', 'ShiftRight'],
};

export class Controls {
  #game;
  #touch;
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {import('./model.js').Input} */
  #thumbs = { Throttle: 0, Steer: 0, Boost: false };

  /**
   * @param {import('./model.js').Game} game
   * @param {Touch} touch
   */
  constructor(game, touch) {
    this.#game = game;
    this.#touch = touch;
    // The input is set as each key moves, so the very next frame has it.
    addEventListener('keydown', (event) => {
      if (!Object.values(bindings).flat().includes(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault(); // or it would also work whatever was last clicked in the panel
      this.#keys.add(event.code);
      this.#send();
    });
    addEventListener('keyup', (event) => {
      if (this.#keys.delete(event.code)) event.preventDefault();
      this.#send();
    });
    addEventListener('blur', () => this.#keys.clear());
  }

  /**
   * update reads the stick, which points to where the car should go on the screen.
   * @param {number} rotation is how far the pitch is turned there.
   */
  update(rotation) {
    const { x, y, held } = this.#touch.read();
    const tilt = Math.hypot(x, y);
    const turn = Math.atan2(y, x) - rotation - (this.#game.controlled?.Car.Heading ?? 0);
    this.#thumbs = { Throttle: tilt, Steer: tilt && 2 * Math.atan2(Math.sin(turn), Math.cos(turn)), Boost: held.has('Boost') };
    this.#send();
  }

  #send() {
    /** @param {string[]} codes */
    const down = (codes) => Number(codes.some((code) => this.#keys.has(code)));
    this.#game.setInput('Input', {
      Throttle: down(bindings.forward) - down(bindings.back) || this.#thumbs.Throttle,
      Steer: down(bindings.right) - down(bindings.left) || this.#thumbs.Steer,
      Boost: down(bindings.boost) > 0 || this.#thumbs.Boost,
    });
  }
}
