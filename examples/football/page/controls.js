// The keyboard and the touch screen, as the game's Input.

/** @typedef {{down(...codes: string[]): boolean, axis(minus: string[], plus: string[]): number}} Keys */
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
  #keys;
  /** @type {import('./model.js').Input} */
  #thumbs = { Throttle: 0, Steer: 0, Jump: false, Boost: false };

  /**
   * @param {import('./model.js').Game} game
   * @param {import('./camera.js').Camera} camera
   * @param {Keys} keys
   * @param {Touch} touch
   */
  constructor(game, camera, keys, touch) {
    this.#game = game;
    this.#camera = camera;
    this.#keys = keys;
    this.#touch = touch;
    // The input is set as each key moves, so the very next frame has it.
    /** @param {KeyboardEvent} event */
    const moved = (event) => {
      if (!Object.values(bindings).flat().includes(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault(); // or it would also work whatever was last clicked in the panel
      if (event.type === 'keydown' && bindings.view.includes(event.code) && !event.repeat) camera.onBall = !camera.onBall;
      this.#send();
    };
    addEventListener('keydown', moved);
    addEventListener('keyup', moved);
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
    const keys = this.#keys;
    this.#game.setInput('Input', {
      Throttle: keys.axis(bindings.back, bindings.forward) || this.#thumbs.Throttle,
      Steer: keys.axis(bindings.left, bindings.right) || this.#thumbs.Steer,
      Jump: keys.down(...bindings.jump) || this.#thumbs.Jump,
      Boost: keys.down(...bindings.boost) || this.#thumbs.Boost,
    });
  }
}
