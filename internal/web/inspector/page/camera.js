// What part of the world the map shows. X runs to the right and Z downward, so a yaw of zero looks up.

const endless = 1e8;
const clickSlack = 4;

export class Camera {
  x = 0;
  z = 0;
  scale = 1; // pixels to a metre
  // Until the operator moves the map, it keeps all that it has seen in view.
  #fitting = true;
  #bounds = null;

  constructor(canvas, { onMove, onClick }) {
    this.canvas = canvas;
    this.#listenToDrags(onMove, onClick);
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.#zoom(event.offsetX, event.offsetY, Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100) / 400));
      onMove();
    }, { passive: false });
  }

  #listenToDrags(onMove, onClick) {
    let drag = null;
    this.canvas.addEventListener('pointerdown', (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      drag = { left: event.clientX, top: event.clientY, x: this.x, z: this.z, moved: false };
    });
    this.canvas.addEventListener('pointermove', (event) => {
      if (!drag) return;
      const right = event.clientX - drag.left, down = event.clientY - drag.top;
      drag.moved ||= Math.hypot(right, down) > clickSlack;
      if (!drag.moved) return;
      [this.x, this.z, this.#fitting] = [drag.x - right / this.scale, drag.z - down / this.scale, false];
      onMove();
    });
    this.canvas.addEventListener('pointerup', (event) => {
      if (drag && !drag.moved) onClick(...this.toWorld(event.offsetX, event.offsetY));
      drag = null;
    });
    this.canvas.addEventListener('pointercancel', () => { drag = null; });
  }

  #zoom(left, top, factor) {
    const [x, z] = this.toWorld(left, top);
    this.scale = Math.min(Math.max(this.scale * factor, 1e-6), 1000);
    const [movedX, movedZ] = this.toWorld(left, top);
    [this.x, this.z, this.#fitting] = [this.x + x - movedX, this.z + z - movedZ, false];
  }

  toWorld(left, top) {
    return [this.x + (left - this.canvas.clientWidth / 2) / this.scale, this.z + (top - this.canvas.clientHeight / 2) / this.scale];
  }

  refit() {
    [this.#fitting, this.#bounds] = [true, null];
  }

  reframe() {
    this.#bounds = null;
  }

  // Frames the cover. A game with none is framed by its entities, and the frame only grows, so it does not shake.
  follow(cover, dots, area) {
    if (!this.#fitting) return;
    const b = this.#bounds ??= [Infinity, Infinity, -Infinity, -Infinity];
    const include = (x, z) => {
      if (Math.abs(x) > endless || Math.abs(z) > endless) return 0;
      b[0] = Math.min(b[0], x); b[1] = Math.min(b[1], z); b[2] = Math.max(b[2], x); b[3] = Math.max(b[3], z);
      return 1;
    };
    let corners = 0;
    for (const box of cover) corners += include(box[0], box[1]) + include(box[2], box[3]);
    const walled = corners >= 8 || (area && include(area[0], area[1]) + include(area[2], area[3]) === 2);
    for (let i = 0; !walled && i < dots.count; i++) include(dots.x(i), dots.z(i));
    if (b[0] > b[2]) return;
    const margin = walled ? 48 : 120, least = 10;
    [this.x, this.z] = [(b[0] + b[2]) / 2, (b[1] + b[3]) / 2];
    this.scale = Math.min(
      Math.max(this.canvas.clientWidth - margin, 50) / Math.max(b[2] - b[0], least),
      Math.max(this.canvas.clientHeight - margin, 50) / Math.max(b[3] - b[1], least));
  }
}
