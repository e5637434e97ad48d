// Drawing, in the game's metres, with the middle of the field at 0, 0.

import { colorOf, reachOf, reloadTicks } from './model.js';

/** @import {Game} from './model.js' */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Game} game
 * @param {import('./orders.js').Orders} orders
 */
export function draw(canvas, game, orders) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const size = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== size) canvas.width = canvas.height = size;
  const reach = reachOf(game);
  pen.reset();
  pen.setTransform(size / (2 * reach), 0, 0, size / (2 * reach), size / 2, size / 2);
  pen.lineWidth = reach / 400;
  for (const army of game.having('Army')) {
    pen.fillStyle = colorOf(game, army.team);
    pen.globalAlpha = 0.08;
    pen.beginPath();
    pen.arc(army.Army.Camp.X, army.Army.Camp.Y, reach / 6, 0, 2 * Math.PI);
    pen.fill();
    drawArmy(pen, game, army.team);
  }
  drawOrders(pen, orders, reach);
}

/**
 * drawArmy makes one path of the units and one of their shots, which is far quicker than one for each.
 * @param {CanvasRenderingContext2D} pen
 * @param {Game} game
 * @param {number} team
 */
function drawArmy(pen, game, team) {
  const [bodies, shots] = [new Path2D(), new Path2D()];
  for (const { team: side, Body, Unit } of game.having('Unit')) {
    if (side !== team) continue;
    const width = 0.5 + Unit.Health / 20;
    bodies.rect(Body.At.X - width / 2, Body.At.Y - width / 2, width, width);
    const target = Unit.Reload >= reloadTicks - 2 && game.entities.get(Unit.Target)?.Body.At;
    // One that has just fallen is back in its camp.
    if (target && Math.hypot(target.X - Body.At.X, target.Y - Body.At.Y) < 6) {
      shots.moveTo(Body.At.X, Body.At.Y);
      shots.lineTo(target.X, target.Y);
    }
  }
  pen.fillStyle = pen.strokeStyle = colorOf(game, team);
  pen.globalAlpha = 0.6;
  pen.stroke(shots);
  pen.globalAlpha = 1;
  pen.fill(bodies);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {import('./orders.js').Orders} orders
 * @param {number} reach
 */
function drawOrders(pen, { selected, box, mark }, reach) {
  pen.strokeStyle = '#fff7';
  pen.beginPath();
  for (const { Body } of selected) pen.rect(Body.At.X - 0.6, Body.At.Y - 0.6, 1.2, 1.2);
  if (box) pen.rect(box.from.X, box.from.Y, box.to.X - box.from.X, box.to.Y - box.from.Y);
  pen.stroke();
  const left = mark ? 1 - (performance.now() - mark.time) / 500 : 0;
  if (mark && left > 0) {
    pen.beginPath();
    pen.arc(mark.at.X, mark.at.Y, (left * reach) / 15, 0, 2 * Math.PI);
    pen.stroke();
  }
}
