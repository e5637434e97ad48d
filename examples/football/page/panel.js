// The netcode panel: a slower link, the ball's prediction, and figures.

import { element, write } from './dom.js';

export class Panel {
  #game;
  /** @type {{time: number, stats: import('./model.js').Stats} | undefined} */
  #last;
  #largest = 0;

  /** @param {import('./model.js').Game} game */
  constructor(game) {
    this.#game = game;
    const [rtt, predict] = /** @type {HTMLInputElement[]} */ ([element('rtt'), element('predict')]);
    rtt.oninput = () => {
      game.setLink({ rtt: rtt.valueAsNumber });
      write('added', `${rtt.value} ms`);
    };
    predict.onchange = () => game.setSwitches({ unpredicted: predict.checked ? [] : ['Ball'] });
    element('panel').hidden = game.spectating; // a spectator predicts nothing
    element('panel').toggleAttribute('open', innerWidth >= 1000); // as in style.css
  }

  /** @param {number} time is in seconds. */
  update(time) {
    for (const { distance, teleport } of this.#game.corrections) {
      if (!teleport) this.#largest = Math.max(this.#largest, distance);
    }
    if (this.#last && time - this.#last.time < 1) return;
    const stats = this.#game.stats();
    const last = this.#last ?? { time: time - 1, stats };
    // The counts start over when the game joins again.
    /** @param {'rollbacks' | 'bytesDown'} count */
    const rate = (count) => Math.max(stats[count] - last.stats[count], 0) / (time - last.time);
    write('figures', [
      `${stats.predictedEntities} predicted`, `round trip ${stats.rtt.toFixed(0)} ms`, `input delay ${stats.inputDelay.toFixed(0)} ms`,
      `${rate('rollbacks').toFixed(0)} rollbacks/s`, `corrected ${this.#largest.toFixed(2)} m`, `${(rate('bytesDown') / 1000).toFixed(1)} kB/s`,
    ].map((figure) => figure.replaceAll(' ', '\u00a0')).join(' · '));
    this.#last = { time, stats };
    this.#largest = 0;
  }
}
