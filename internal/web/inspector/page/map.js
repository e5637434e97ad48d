// Draws the world from above.

import { nameOf, prepare } from './dom.js';
import { drawKey, drawPlan } from './level.js';
import { drawAttached, drawPredicted } from './marks.js';

const accent = '#4cc2ff';
const unsent = '#566274';
const crowd = 3000; // above this, dots are written straight into pixels, which is many times faster
const maxLabels = 40;

export function drawMap(camera, { overview, level, picture, player, entity, found }) {
  const { context, width, height } = prepare(camera.canvas);
  if (!picture) return;
  camera.follow(overview.cover, picture.dots, level?.plan?.area);
  const { scale } = camera;
  const pen = {
    context, width, height, scale,
    left: (x) => (x - camera.x) * scale + width / 2,
    top: (z) => (z - camera.z) * scale + height / 2,
  };
  drawCover(pen, overview.cover);
  if (level?.plan) drawPlan(pen, level.plan);
  if (picture.view?.eye) drawView(pen, picture.view);
  drawSolids(pen, picture);
  drawDots(pen, picture);
  drawShots(pen, found.list.shots.filter((shot) => shot.tick <= picture.tick && picture.tick - shot.tick <= overview.tick_rate));
  drawPlayers(pen, picture, player);
  drawAttached(pen, picture, (dot) => (isDim(picture, dot) ? unsent : picture.kinds[picture.dots.kind(dot)].color));
  drawPredicted(pen, picture.dots);
  drawChoice(pen, picture.dots, entity);
  drawScale(pen);
  if (level?.plan) drawKey(pen, level.plan);
}

// Clamps to the canvas, which loses a rectangle that is astronomically large.
function fillBox({ context, width, height, left, top }, x0, z0, x1, z1) {
  const l = Math.max(left(x0), -1), t = Math.max(top(z0), -1), r = Math.min(left(x1), width + 1), b = Math.min(top(z1), height + 1);
  if (r >= l && b >= t) context.fillRect(l, t, Math.max(r - l, 1), Math.max(b - t, 1));
}

// The cover is in order of height, and the higher is the lighter.
function drawCover(pen, cover) {
  for (const [x0, z0, x1, z1, high] of cover) {
    pen.context.fillStyle = high <= 0 ? '#151c26' : high < 1.5 ? '#2a3545' : '#3d4b60';
    fillBox(pen, x0, z0, x1, z1);
  }
}

function drawView({ context, left, top, scale }, { eye, radius, far, field_of_view: degrees }) {
  const x = left(eye.at[0]), y = top(eye.at[1]), pixels = (metres) => Math.min(Math.max(metres * scale, 0), 1e6);
  const paint = (fill) => {
    context.fillStyle = fill;
    context.fill();
    context.stroke();
    context.beginPath();
  };
  context.strokeStyle = `${accent}90`;
  context.beginPath();
  if (far > radius && (eye.forward[0] || eye.forward[1])) {
    const ahead = Math.atan2(eye.forward[1], eye.forward[0]), half = Math.min(degrees, 360) * Math.PI / 360;
    context.moveTo(x, y);
    context.arc(x, y, pixels(far), ahead - half, ahead + half);
    context.closePath();
    paint(`${accent}14`);
  }
  context.arc(x, y, pixels(radius), 0, 2 * Math.PI);
  paint(`${accent}18`);
}

const isDim = (picture, dot) => picture.view !== null && !picture.dots.sent(dot);

function drawSolids(pen, picture) {
  const { dots, kinds } = picture;
  for (const { dot, half_x: w, half_z: h } of picture.solids) {
    const x = dots.x(dot), z = dots.z(dot), dim = isDim(picture, dot), rim = 1 / pen.scale;
    pen.context.fillStyle = dim ? '#6b788b' : kinds[dots.kind(dot)].color;
    fillBox(pen, x - w - rim, z - h - rim, x + w + rim, z + h + rim);
    // Filled with grey, it would pass for cover.
    pen.context.fillStyle = '#0c1016';
    if (dim) fillBox(pen, x - w, z - h, x + w, z + h);
  }
}

// Sorts the dots by colour first, since changing it costs more than a dot.
function drawDots({ context, width, height, left, top }, picture) {
  const { dots, kinds } = picture;
  const groups = [unsent, ...kinds.map((kind) => kind.color)].map((color) => ({ color, places: [] }));
  const drawnOtherwise = new Set(picture.solids.map((solid) => solid.dot));
  let visible = 0;
  for (let i = 0; i < dots.count; i++) {
    const x = left(dots.x(i)), y = top(dots.z(i));
    if (x < -4 || y < -4 || x > width + 4 || y > height + 4 || drawnOtherwise.has(i)) continue;
    groups[isDim(picture, i) ? 0 : 1 + dots.kind(i)].places.push(x, y);
    visible++;
  }
  if (visible > crowd) plotPixels(context, width, height, groups, visible > 5 * crowd ? 1 : 2);
  else plotDiscs(context, groups);
}

function plotDiscs(context, groups) {
  for (const { color, places } of groups) {
    context.fillStyle = color;
    for (let i = 0; i < places.length; i += 2) {
      context.beginPath();
      context.arc(places[i], places[i + 1], 3, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

// The pixels are a little transparent, so that cover and players stand out of the crowd.
function plotPixels(context, width, height, groups, side) {
  if (width === 0 || height === 0) return;
  const image = new ImageData(width, height), pixels = new DataView(image.data.buffer);
  for (const { color, places } of groups) {
    const rgba = parseInt(`${color.slice(1)}b0`, 16);
    for (let i = 0; i < places.length; i += 2) {
      const x = Math.floor(places[i]), y = Math.floor(places[i + 1]);
      if (x < 0 || y < 0 || x + side > width || y + side > height) continue;
      for (let n = 0; n < side * side; n++) pixels.setUint32(4 * ((y + (n >> 1)) * width + x + (n & 1)), rgba);
    }
  }
  const layer = new OffscreenCanvas(width, height);
  layer.getContext('2d').putImageData(image, 0, 0);
  context.drawImage(layer, 0, 0);
}

function drawShots({ context, left, top }, shots) {
  for (const { origin, direction, range, hit, verdict } of shots) {
    const length = hit?.distance ?? range;
    context.strokeStyle = verdict === 'hit' ? '#ff7a7ac0' : '#dde4ee40';
    context.beginPath();
    context.moveTo(left(origin[0]), top(origin[2]));
    context.lineTo(left(origin[0] + direction[0] * length), top(origin[2] + direction[2] * length));
    context.stroke();
  }
}

function drawPlayers({ context, left, top }, picture, chosen) {
  const placed = picture.players.filter((player) => player.body), sent = sentIndexes(picture, placed);
  context.textAlign = 'center';
  context.lineJoin = 'round';
  for (const player of placed) {
    const { at, forward, index } = player.body, x = left(at[0]), y = top(at[1]);
    const dim = picture.view !== null && !sent.has(index);
    context.fillStyle = player.id === chosen ? accent : dim ? '#6b788b' : '#ffffff';
    context.strokeStyle = '#0c1016';
    context.lineWidth = 3;
    traceBody(context, x, y, forward);
    context.stroke();
    context.fill();
    if (placed.length > maxLabels && player.id !== chosen) continue;
    const letters = [...nameOf(player)], label = letters.length > 16 ? `${letters.slice(0, 15).join('')}…` : letters.join('');
    context.strokeText(label, x, y + 22, 120);
    context.fillText(label, x, y + 22, 120);
  }
}

function sentIndexes({ dots, view }, players) {
  const bodies = new Set(players.map((player) => player.body.index)), sent = new Set();
  for (let i = 0; view && i < dots.count; i++) {
    if (dots.sent(i) && bodies.has(dots.index(i))) sent.add(dots.index(i));
  }
  return sent;
}

// A drop whose point shows the direction, or a disc if there is none.
function traceBody(context, x, y, [forwardX, forwardZ]) {
  const ahead = Math.atan2(forwardZ, forwardX), gap = forwardX || forwardZ ? 1.1 : 0;
  context.beginPath();
  context.arc(x, y, 5, ahead + gap, ahead - gap + 2 * Math.PI);
  if (gap) context.lineTo(x + 12 * forwardX, y + 12 * forwardZ);
  context.closePath();
}

function drawChoice({ context, left, top }, dots, entity) {
  for (let i = 0; entity !== null && i < dots.count; i++) {
    if (dots.index(i) !== entity.index || dots.generation(i) !== entity.generation) continue;
    context.strokeStyle = '#ffc857';
    context.lineWidth = 1.5;
    context.beginPath();
    context.arc(left(dots.x(i)), top(dots.z(i)), 13, 0, 2 * Math.PI);
    context.stroke();
  }
}

function drawScale({ context, height, scale }) {
  const decade = 10 ** Math.floor(Math.log10(100 / scale));
  const metres = [5, 2, 1].map((n) => n * decade).find((n) => n * scale <= 100) ?? decade;
  context.fillStyle = '#8d9aad';
  context.textAlign = 'left';
  context.fillRect(12, height - 11, metres * scale, 2);
  context.fillText(`${Number(metres.toPrecision(1))} m`, 18 + metres * scale, height - 6);
}

// Finds what a click at a place means: a player before a solid, and that before any other entity.
export function pick({ players, dots, solids }, x, z, scale) {
  const reach = 12 / scale, entityOf = (dot) => ({ index: dots.index(dot), generation: dots.generation(dot) });
  let best = null, least = reach;
  const offer = (choice, atX, atZ) => {
    const distance = Math.hypot(atX - x, atZ - z);
    if (distance < least) [best, least] = [choice, distance];
  };
  for (const { id, body } of players) if (body) offer({ player: id, entity: body }, ...body.at);
  if (best) return best;
  const solid = solids.find(({ dot, half_x: w, half_z: h }) => Math.abs(dots.x(dot) - x) <= w && Math.abs(dots.z(dot) - z) <= h);
  if (solid) return { entity: entityOf(solid.dot) };
  for (let i = 0; i < dots.count; i++) offer({ entity: entityOf(i) }, dots.x(i), dots.z(i));
  return best;
}
