// The netcode panel. Its sliders impair a simulated link inside the client, and its switches are the client's.

import { $, setText } from './dom.js';
import { Graphs } from './graphs.js';
import { ShotView } from './shots.js';

const transports = { webtransport: 'WebTransport', websocket: 'WebSocket' };
// The rate and the MTU have no limit at the top of their sliders.
const open = { rate: 160, mtu: 1200 };
const units = {
  rtt: (ms) => `${ms} ms`, jitter: (ms) => `± ${ms} ms`, loss: (percent) => `${percent}%`, queue: (ms) => `${ms} ms`,
  rate: (kbit) => (kbit < open.rate ? `${kbit} kbit/s` : 'any'), mtu: (bytes) => (bytes < open.mtu ? `${bytes} B` : 'any'),
};

export class Panel {
  ghosts = false;
  shots;
  #game;
  #graphs;
  #root = $('#panel');
  #inputs = [...this.#root.querySelectorAll('input')];

  // The address can set any control, as in ?rtt=200&prediction=0.
  constructor(game, controls, query) {
    this.#game = game;
    this.#graphs = new Graphs(game, $('#graphs'));
    this.shots = new ShotView(game);
    for (const input of this.#inputs) {
      // A slider would take what is not a number for its middle.
      const given = query.get(input.name);
      if (given !== null) Object.assign(input, { value: Number(given) || 0, checked: given !== '0' });
      if (input.dataset.key) controls.on(input.dataset.key, () => input.click());
    }
    this.#root.hidden = query.has('panel') ? query.get('panel') === '0' : matchMedia('(pointer: coarse), (max-width: 700px)').matches;
    this.#root.addEventListener('input', () => this.#apply());
    // The keys go back to the game once the mouse is done.
    this.#root.addEventListener('pointerup', () => setTimeout(() => document.activeElement.blur()));
    this.#root.addEventListener('keydown', ({ code, target }) => code === 'Escape' && target.blur());
    controls.on('KeyN', () => { this.#root.hidden = !this.#root.hidden; });
    this.#apply();
  }

  #apply() {
    const set = {};
    for (const input of this.#inputs) {
      set[input.name] = input.type === 'range' ? input.valueAsNumber : input.checked;
      if (input.type === 'range') setText(input.nextElementSibling, units[input.name](input.value));
    }
    const { rtt, jitter, loss, rate, queue, mtu, ghosts, ...switches } = set;
    this.#game.setLink({ rtt, jitter, loss: loss / 100, downRate: rate < open.rate ? 1000 * rate : 0, queue, mtu: mtu < open.mtu ? mtu : 0 });
    this.#game.setSwitches(switches);
    this.ghosts = ghosts;
  }

  // A closed panel asks the server for nothing.
  update(time) {
    if (this.#root.hidden) return;
    setText($('#transport'), transports[this.#game.transport]);
    this.#graphs.update(time);
    this.shots.update(time);
  }
}
