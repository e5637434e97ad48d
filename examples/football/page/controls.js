// The keyboard and the touch screen, as the game's Input.

/** @typedef {{read(): {x: number, y: number, held: Set<string>}}} Touch */

const bindings = {
  forward: ['KeyW', 'ArrowUp'], back: ['KeyS', 'ArrowDown'], left: ['KeyA', 'ArrowLeft'], right: ['KeyD', 'ArrowRight'],
  jump: ['Space'], boost: ['ShiftLeft', 'ShiftRight'], view: ['KeyC'],
};

export class Controls {
  #game;
  #camera;
  #touch;
  #viewHeld = false;
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {import('./model.js').Input} */
  #thumbs = { Throttle: 0, Steer: 0, Jump: false, Boost: false };

  /**
   * @param {import('./model.js').Game} game
   * @param {import('./camera.js').Camera} camera
   * @param {Touch} touch
   */
  constructor(game, camera, touch) {
    this.#game = game;
    this.#camera = camera;
    this.#touch = touch;
    // The input is set as each key moves, so the very next frame has it.
    addEventListener('keydown', (event) => {
      if (!Object.values(bindings).flat().includes(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault(); // or it would also work whatever was last clicked in the panel
      if (bindings.view.includes(event.code) && !event.repeat) camera.onBall = !camera.onBall;
      this.#keys.add(event.code);
      this.#send();
    });
    addEventListener('keyup', (event) => {
      if (this.#keys.delete(event.code)) event.preventDefault();
      this.#send();
    });
    addEventListener('blur', () => this.#keys.clear());
  }

  /** update reads the touch screen. The stick drives ahead unless it is pulled well back. */
  update() {
    const { x, y, held } = this.#touch.read();
    this.#thumbs = { Throttle: y > 0.6 ? -1 : Math.hypot(x, y), Steer: x, Jump: held.has('Jump'), Boost: held.has('Boost') };
    if (held.has('View') && !this.#viewHeld) this.#camera.onBall = !this.#camera.onBall;
    this.#viewHeld = held.has('View');
    this.#send();
  }

  #send() {
    /** @param {string[]} codes */
    const down = (codes) => Number(codes.some((code) => this.#keys.has(code)));
    this.#game.setInput('Input', {
      Throttle: down(bindings.forward) - down(bindings.back) || this.#thumbs.Throttle,
      Steer: down(bindings.right) - down(bindings.left) || this.#thumbs.Steer,
      Jump: down(bindings.jump) > 0 || this.#thumbs.Jump,
      Boost: down(bindings.boost) > 0 || this.#thumbs.Boost,
    });
  }
}
