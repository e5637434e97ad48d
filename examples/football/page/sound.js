import { loudness } from './model.js';

export class Sound {
  /** @type {AudioContext | undefined} */
  #audio;

  constructor() {
    // A browser lets a page make sound only after a key or a tap.
    const wake = () => {
      this.#audio ??= new AudioContext();
      this.#audio.resume();
    };
    addEventListener('keydown', wake);
    addEventListener('pointerup', wake);
  }

  /**
   * thud plays a falling tone.
   * @param {{Speed: number}} cue
   */
  thud(cue) {
    const audio = this.#audio;
    if (audio?.state !== 'running') return;
    const force = loudness(cue);
    const end = audio.currentTime + 0.16;
    const tone = new OscillatorNode(audio, { type: 'triangle' });
    const volume = new GainNode(audio);
    tone.frequency.setValueAtTime(120 + 120 * force, audio.currentTime).exponentialRampToValueAtTime(45, end);
    volume.gain.setValueAtTime(0.4 * force, audio.currentTime).exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(audio.destination);
    tone.start();
    tone.stop(end);
  }
}
