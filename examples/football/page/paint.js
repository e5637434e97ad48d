// The shapes, in metres.

import { blue, orange, teams } from './model.js';

/** @typedef {CanvasRenderingContext2D} Pen */

/** @type {(pen: Pen, color: string, x: number, y: number, width: number, height: number, corners: number | number[]) => void} */
function box(pen, color, x, y, width, height, corners) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.roundRect(x, y, width, height, corners);
  pen.fill();
}

/** @type {(pen: Pen, x: number, y: number, radius: number, share?: number) => void} */
function circle(pen, x, y, radius, share = 1) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI * share);
}

/** @type {(pen: Pen, pitch: import('./model.js').Pitch) => void} */
export function drawPitch(pen, pitch) {
  const { Half: { X, Y }, CornerRadius } = pitch;
  box(pen, '#33475a', -X - 0.5, -Y - 0.5, 2 * X + 1, 2 * Y + 1, CornerRadius + 0.5);
  box(pen, '#17553c', -X, -Y, 2 * X, 2 * Y, CornerRadius);
  pen.save();
  pen.clip();
  for (let x = -X; x < X; x += X / 3) box(pen, '#1a5e43', x, -Y, X / 6, 2 * Y, 0);
  pen.restore();
  Object.assign(pen, { strokeStyle: '#ffffff55', lineWidth: 0.2 });
  circle(pen, 0, 0, 7);
  pen.moveTo(0, -Y);
  pen.lineTo(0, Y);
  pen.stroke();
  for (const team of [blue, orange]) {
    pen.save();
    pen.scale(team === blue ? -1 : 1, 1);
    drawGoal(pen, pitch, teams[team].color);
    pen.restore();
  }
}

/** @type {(pen: Pen, pitch: import('./model.js').Pitch, color: string) => void} */
function drawGoal(pen, { Half: { X }, GoalHalfWidth: half, GoalDepth: depth }, color) {
  box(pen, `${color}22`, X - 9, -half - 4, 9, 2 * half + 8, [2, 0, 0, 2]);
  pen.stroke();
  box(pen, color, X, -half - 0.5, depth + 0.5, 2 * half + 1, [0, 1, 1, 0]);
  box(pen, '#0b1219d8', X, -half, depth, 2 * half, [0, 0.5, 0.5, 0]);
  for (let y = 1 - half; y < half; y++) box(pen, `${color}44`, X, y, depth, 0.08, 0);
  for (let x = 1; x < depth; x++) box(pen, `${color}44`, X + x, -half, 0.08, 2 * half, 0);
}

/** @type {(pen: Pen, car: import('./model.js').Car, own: boolean, time: number) => void} */
export function drawCar(pen, { Body, Car, Disc, team }, own, time) {
  pen.save();
  pen.translate(Body.At.X, Body.At.Y);
  pen.scale(Disc.Radius, Disc.Radius);
  if (own) drawFuel(pen, Car.Fuel);
  pen.rotate(Car.Heading);
  if (Car.Boosting) {
    const length = 1.7 + 0.3 * Math.sin(60 * time);
    box(pen, '#ffb02eaa', -0.9 - length, -0.36, length, 0.72, 0.36);
    box(pen, '#fff6d0', -0.9 - 0.6 * length, -0.18, 0.6 * length, 0.36, 0.18);
  }
  for (const [x, y] of [[-0.55, -0.66], [-0.55, 0.66], [0.55, -0.66], [0.55, 0.66]]) {
    pen.save();
    pen.translate(x, y);
    pen.rotate(x > 0 ? Car.Wheel / 2 : 0);
    box(pen, '#0a0f14', -0.27, -0.16, 0.54, 0.32, 0.1);
    pen.restore();
  }
  box(pen, teams[team]?.color ?? '#fff', -1, -0.62, 2.05, 1.24, [0.2, 0.5, 0.5, 0.2]);
  box(pen, '#ffffffaa', -1, -0.1, 2.05, 0.2, 0);
  box(pen, '#10202f', -0.5, -0.46, 0.95, 0.92, [0.12, 0.36, 0.36, 0.12]);
  box(pen, '#10202f', -1.08, -0.68, 0.2, 1.36, 0.06);
  pen.restore();
}

/** @type {(pen: Pen, fuel: number) => void} */
function drawFuel(pen, fuel) {
  Object.assign(pen, { strokeStyle: '#ffffff40', lineWidth: 0.18 });
  circle(pen, 0, 0, 1.55);
  pen.stroke();
  pen.strokeStyle = '#fff3b8';
  circle(pen, 0, 0, 1.55, Math.max(fuel, 0));
  pen.stroke();
}

// The spots are a pattern that slides twice as fast as the ball, as the top of a rolling one does.
/** @type {(pen: Pen, ball: import('./model.js').Disc) => void} */
export function drawBall(pen, { Body: { At }, Disc: { Radius } }) {
  pen.save();
  pen.translate(At.X, At.Y);
  pen.fillStyle = '#00000040';
  circle(pen, 0.2, 0.25, Radius);
  pen.fill();
  pen.fillStyle = '#f7fafc';
  circle(pen, 0, 0, Radius);
  pen.fill();
  pen.clip();
  pen.fillStyle = '#22303d';
  const gap = 1.1 * Radius;
  for (let spot = 0; spot < 25; spot++) {
    circle(pen, At.X % gap + (spot % 5 - 2) * gap, At.Y % gap + (Math.floor(spot / 5) - 2) * gap, 0.28 * Radius);
    pen.fill();
  }
  pen.restore();
}

/** @type {(pen: Pen, disc: import('./model.js').Disc, force: number, age: number) => void} Force and age run from 0 to 1. */
export function drawFlash(pen, { Body: { At }, Disc: { Radius } }, force, age) {
  pen.fillStyle = `rgb(255 250 220 / ${(1 - age) * (0.2 + 0.5 * force)})`;
  circle(pen, At.X, At.Y, Radius * (1.1 + age * (0.4 + 1.6 * force)));
  pen.fill();
}

/** @type {(pen: Pen, car: import('./model.js').Car, own: boolean, rotation: number, pixel: number) => void} */
export function drawName(pen, { Body: { At }, Disc, Driver }, own, rotation, pixel) {
  pen.save();
  pen.translate(At.X, At.Y);
  pen.rotate(-rotation);
  pen.scale(pixel, pixel);
  Object.assign(pen, { font: `${own ? 700 : 500} 12px system-ui, sans-serif`, textAlign: 'center', fillStyle: own ? '#fff' : '#ffffffb8' });
  pen.fillText(own ? 'You' : Driver.Name, 0, -1.7 * Disc.Radius / pixel - 3);
  pen.restore();
}
