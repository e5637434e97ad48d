// A recording's slider, with play and pause.

import { byId, clockTime, setText } from './dom.js';

export class Transport {
  #span = null;
  #rate = 1;
  // While it plays, the tick follows the wall clock from an anchor, so slow answers skip ticks and lose no time.
  #anchor = null;

  constructor(onChange) {
    const changed = (playing) => {
      this.#setPlaying(playing);
      onChange();
    };
    byId('slider').addEventListener('input', () => changed(this.playing));
    byId('speed').addEventListener('change', () => changed(this.playing));
    byId('play').addEventListener('click', () => {
      if (!this.playing && byId('slider').valueAsNumber >= this.#span.last) byId('slider').value = this.#span.first;
      changed(!this.playing);
    });
  }

  get playing() {
    return this.#anchor !== null;
  }

  // Takes a recording's span, or null to hide.
  load(span, rate) {
    [this.#span, this.#rate] = [span, rate];
    byId('transport').hidden = span === null;
    if (span) Object.assign(byId('slider'), { min: span.first, max: Math.max(span.last, span.first), value: span.first });
    this.#setPlaying(false);
  }

  // Pauses at a tick, or as near to it as the recording goes.
  seek(tick) {
    byId('slider').value = tick;
    this.#setPlaying(false);
  }

  #setPlaying(playing) {
    this.#anchor = playing ? { tick: byId('slider').valueAsNumber, time: performance.now() } : null;
    setText(byId('play'), playing ? 'Pause' : 'Play');
  }

  // Returns the tick to show now, or null for a running session.
  advance() {
    if (!this.#span) return null;
    const slider = byId('slider');
    if (this.#anchor) {
      const seconds = (performance.now() - this.#anchor.time) / 1000 * Number(byId('speed').value);
      slider.value = Math.floor(this.#anchor.tick + seconds * this.#rate);
      if (slider.valueAsNumber >= this.#span.last) this.#setPlaying(false);
    }
    setText(byId('clock'), `${clockTime(slider.valueAsNumber / this.#rate)} / ${clockTime(this.#span.last / this.#rate)}`);
    return slider.valueAsNumber;
  }
}
