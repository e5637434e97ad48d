// The keyboard and the mouse, as the game's Input.

import { touchControls } from './retick/retick.js';
import { Button } from './rules.js';

const radiansPerPixel = 0.0022;
const radiansPerTouchPixel = 0.005;
const arrowSpeed = 2.2;
const pitchLimit = (89 * Math.PI) / 180;

const buttons = {
  Space: Button.jump, KeyC: Button.crouch, ShiftLeft: Button.crouch, KeyR: Button.reload,
  Mouse0: Button.fire, Mouse2: Button.altFire, KeyQ: Button.altFire, KeyF: Button.melee,
};
const touchButtons = {
  Fire: Button.fire, Jump: Button.jump, Crouch: Button.crouch, Rocket: Button.altFire, Knife: Button.melee, Reload: Button.reload,
};

export class Controls {
  yaw = 0;
  pitch = 0;
  #held = new Set();
  // A tap can begin and end between two frames, and must still count in one.
  #tapped = new Set();
  #actions = new Map();
  #touch;

  constructor(canvas) {
    const locked = () => document.pointerLockElement === canvas;
    addEventListener('keydown', (event) => this.#keyDown(event));
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('mouseup', ({ button }) => this.#held.delete(`Mouse${button}`));
    addEventListener('blur', () => this.release());
    addEventListener('mousemove', (event) => {
      if (locked()) this.#turn(-event.movementX * radiansPerPixel, -event.movementY * radiansPerPixel);
    });
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener('mousedown', ({ button }) => {
      // The browser refuses for a second after Esc, and the next click asks again.
      if (!locked()) canvas.requestPointerLock()?.catch(() => {});
      this.#press(`Mouse${button}`);
    });
    document.addEventListener('pointerlockchange', () => document.body.classList.toggle('aiming', locked()));
    this.#touch = touchControls({ surface: canvas, look: true, buttons: Object.keys(touchButtons) });
    for (const tool of document.querySelectorAll('#tools button')) {
      const { key, latches } = tool.dataset;
      tool.onclick = () => {
        tool.blur();
        if (this.#held.delete(key)) return;
        this.#press(key);
        if (latches === undefined) this.#held.delete(key);
      };
    }
  }

  // on calls an action whenever a key, or a mouse button such as Mouse0, goes down.
  on(code, action) {
    this.#actions.set(code, action);
  }

  isDown(code) {
    return this.#held.has(code) || this.#tapped.has(code);
  }

  release() {
    this.#held.clear();
  }

  #keyDown(event) {
    if (event.target.form || event.ctrlKey || event.metaKey || event.altKey) return;
    // While the focus is in the panel, these keys work its controls.
    if (event.target.closest?.('#panel') && /^(Tab|Space|Enter|Arrow)/.test(event.code)) return;
    if (/^(Tab|Space|Enter|Arrow|Key)/.test(event.code)) event.preventDefault();
    if (!event.repeat) this.#press(event.code);
  }

  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
    this.#actions.get(code)?.();
  }

  #turn(yaw, pitch) {
    this.yaw = (this.yaw + yaw) % (2 * Math.PI);
    this.pitch = Math.max(-pitchLimit, Math.min(this.pitch + pitch, pitchLimit));
  }

  read(dt) {
    const axis = (plus, minus) => this.isDown(plus) - this.isDown(minus);
    this.#turn(axis('ArrowLeft', 'ArrowRight') * arrowSpeed * dt, axis('ArrowUp', 'ArrowDown') * arrowSpeed * dt);
    const { x, y, lookX, lookY, held } = this.#touch.read();
    this.#turn(-lookX * radiansPerTouchPixel, -lookY * radiansPerTouchPixel);
    const [Forward, Right] = [axis('KeyW', 'KeyS') || -y, axis('KeyD', 'KeyA') || x].map((tilt) => 100 * tilt);
    const input = { Forward, Right, Yaw: this.yaw, Pitch: this.pitch, Buttons: 0 };
    for (const label of held) input.Buttons |= touchButtons[label];
    for (const [code, button] of Object.entries(buttons)) {
      if (this.isDown(code)) input.Buttons |= button;
    }
    this.#tapped.clear();
    return input;
  }
}
