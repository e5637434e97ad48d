import { loudness, matchOf } from './model.js';
import { array, sub } from './vector.js';

export class Sound {
  /** @type {AudioContext | undefined} */
  #audio;
  #scored = 0;

  constructor() {
    // A browser lets a page make sound only after a key or a tap.
    const wake = () => {
      this.#audio ??= new AudioContext();
      this.#audio.resume();
    };
    addEventListener('keydown', wake);
    addEventListener('pointerup', wake);
  }

  /** @type {(game: import('./model.js').Game, ear: number[]) => void} */
  update(game, ear) {
    for (const { value } of game.cuesOf('Thud')) {
      const force = loudness(value);
      this.#tone(120 + 120 * force, 45, 0.16, force * Math.min(8 / Math.hypot(...sub(array(value.At), ear)), 0.5));
    }
    const scored = matchOf(game)?.Scored ?? 0;
    if (scored && !this.#scored) {
      for (const hertz of [220, 277, 330]) this.#tone(hertz, hertz, 2.5, 0.2);
    }
    this.#scored = scored;
  }

  /** @type {(fromHertz: number, toHertz: number, seconds: number, gain: number) => void} */
  #tone(fromHertz, toHertz, seconds, gain) {
    const audio = this.#audio;
    if (audio?.state !== 'running') return;
    const end = audio.currentTime + seconds;
    const tone = new OscillatorNode(audio, { type: 'triangle' });
    const volume = new GainNode(audio);
    tone.frequency.setValueAtTime(fromHertz, audio.currentTime).exponentialRampToValueAtTime(toHertz, end);
    volume.gain.setValueAtTime(gain, audio.currentTime).exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(audio.destination);
    tone.start();
    tone.stop(end);
  }
}
