// Controls for a touch screen: a stick under one thumb, and buttons and a drag to look under the other.

// In CSS pixels: how far the thumb goes for full tilt, and how far it may rest off centre without moving.
const reach = 48;
const deadZone = 8;

const style = `
  #retick-touch { position: fixed; inset: 0; pointer-events: none; user-select: none; -webkit-user-select: none; }
  #retick-touch :is(.stick, .knob, [role=button]) {
    box-sizing: border-box; border: 2px solid #fff6; border-radius: 50%; background: #10151c66; }
  #retick-touch .stick { position: absolute; left: 80px; top: calc(100% - 92px); width: 112px; height: 112px; margin: -56px; }
  #retick-touch .knob { position: absolute; inset: 28px; background: #fff5; }
  #retick-touch .buttons { position: absolute; right: 14px; bottom: 24px; width: 200px;
    display: flex; flex-flow: row-reverse wrap-reverse; gap: 8px; }
  #retick-touch [role=button] { display: grid; place-content: center; width: 60px; height: 60px;
    color: #fff; font: 600 13px system-ui, sans-serif; pointer-events: auto; touch-action: none; }
  #retick-touch .held { background: #fff7; }`;

/**
 * @typedef {object} TouchOptions
 * @property {HTMLElement} [surface] takes the stick and the drag; by default it is the whole page.
 * @property {boolean} [look] keeps the stick to the left half, and makes a drag anywhere else a look.
 * @property {string[]} [buttons] are labels, laid out from the lower right corner.
 */

/**
 * @typedef {object} TouchState
 * @property {number} x is the stick's tilt to the right, from -1 to 1.
 * @property {number} y is its tilt downward.
 * @property {number} lookX is the drag to the right since the last read, in CSS pixels.
 * @property {number} lookY is the drag downward.
 * @property {Set<string>} held has each button that was down at any time since the last read.
 */

/**
 * @typedef {object} Finger
 * @property {number} x is where it landed if it has the stick, and else where it was last.
 * @property {number} y
 * @property {boolean} steers
 * @property {HTMLElement} [button]
 */

/**
 * touchControls adds the controls to the page. They show on a phone or a tablet, and elsewhere from the first touch.
 * @param {TouchOptions} [options]
 * @returns {{read(): TouchState}} Call read once in each frame.
 */
export function touchControls({ surface = document.documentElement, look = false, buttons = [] } = {}) {
  const overlay = new Overlay(buttons);
  /** @type {Map<number, Finger>} */
  const fingers = new Map();
  /** @type {TouchState} */
  let state = { x: 0, y: 0, lookX: 0, lookY: 0, held: new Set() };

  /** @type {(event: PointerEvent, button?: HTMLElement) => void} */
  const land = (event, button) => {
    if (event.pointerType === 'mouse' && !button) return;
    if (event.target instanceof Element && event.target.closest('a, button, input, label, select, textarea')) return;
    event.preventDefault(); // or the browser would follow a tap with a mouse click
    if (fingers.has(event.pointerId)) return; // a button has taken it, and the event has bubbled up to the surface
    const { clientX: x, clientY: y } = event;
    const steers = !button && (!look || x < innerWidth / 2) && ![...fingers.values()].some((other) => other.steers);
    fingers.set(event.pointerId, { x, y, steers, button });
    overlay.show();
    if (steers) overlay.placeStick({ x, y });
    if (button) state.held.add(button.textContent);
    button?.classList.add('held');
  };

  /** @param {PointerEvent} event */
  const move = ({ pointerId, clientX: x, clientY: y }) => {
    const finger = fingers.get(pointerId);
    if (finger?.steers) {
      const distance = Math.hypot(x - finger.x, y - finger.y);
      const scale = distance < deadZone ? 0 : 1 / Math.max(distance, reach);
      [state.x, state.y] = [(x - finger.x) * scale, (y - finger.y) * scale];
      overlay.tilt(state);
    } else if (finger && look) {
      state.lookX += x - finger.x;
      state.lookY += y - finger.y;
      Object.assign(finger, { x, y });
    }
  };

  /** @param {number} id */
  const lift = (id) => {
    const finger = fingers.get(id);
    fingers.delete(id);
    finger?.button?.classList.remove('held');
    if (!finger?.steers) return;
    state.x = state.y = 0;
    overlay.tilt(state);
    overlay.placeStick();
  };

  surface.style.touchAction = 'none';
  surface.addEventListener('pointerdown', land);
  for (const button of overlay.buttons) button.addEventListener('pointerdown', (event) => land(event, button));
  addEventListener('pointermove', move);
  addEventListener('pointerup', ({ pointerId }) => lift(pointerId));
  addEventListener('pointercancel', ({ pointerId }) => lift(pointerId));
  addEventListener('blur', () => [...fingers.keys()].forEach(lift));
  // A thumb that rests is a long press, which would open a menu.
  addEventListener('contextmenu', (event) => fingers.size > 0 && event.preventDefault());

  return {
    read() {
      const read = state;
      for (const { button } of fingers.values()) {
        if (button) read.held.add(button.textContent);
      }
      state = { ...read, lookX: 0, lookY: 0, held: new Set() };
      return read;
    },
  };
}

// An Overlay is what the player sees of the controls.
class Overlay {
  #root = document.createElement('div');
  #stick = addPart(this.#root, 'stick');
  #knob = addPart(this.#stick, 'knob');

  /** @param {string[]} labels */
  constructor(labels) {
    const row = addPart(this.#root, 'buttons');
    this.buttons = labels.map((label) => Object.assign(addPart(row, ''), { role: 'button', textContent: label }));
    // A page's Content-Security-Policy may forbid a style element, but not a sheet that a script makes.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(style);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    document.body.append(Object.assign(this.#root, { id: 'retick-touch', hidden: !matchMedia('(pointer: coarse)').matches }));
  }

  show() {
    this.#root.hidden = false;
  }

  /** @param {{x: number, y: number}} [at] is left out to put the stick back in its corner. */
  placeStick(at) {
    this.#stick.style.cssText = at ? `left: ${at.x}px; top: ${at.y}px` : '';
  }

  /** @param {{x: number, y: number}} tilt */
  tilt({ x, y }) {
    this.#knob.style.translate = `${x * reach}px ${y * reach}px`;
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} className
 */
function addPart(parent, className) {
  return parent.appendChild(Object.assign(document.createElement('div'), { className }));
}
