// After each shot, asks the server which hitbox it tested, and draws that beside the present one as the
// shooter would see them.

import { $ } from './dom.js';
import { ends } from './hitboxes.js';
import { nameOf } from './players.js';
import { blastRadius } from './rules.js';
import { Trails } from './trails.js';
import { Pose, add, dot, length, normalize, sub, vec } from './vector.js';

const askEvery = 0.25;
// A shot that was lost on its way is never reported, so the asking stops by itself.
const askFor = 1.5;
const rocketSeconds = 4;
// The pixels at the top of the picture that are kept for text.
const caption = 38;

export class ShotView {
  // latest is the last shot that came near a fighter: the server's report, that target, and when it came.
  latest = null;
  #game;
  #lastId = 0;
  #asking = false;
  #nextAsk = 0;
  #askUntil = -1;
  #trails;
  #reports = [];
  #rockets = [];
  #joins = 0;
  #joinedAt = 0;
  #blastAt = 0;
  #invitation = $('#verdict').textContent;

  constructor(game) {
    this.#game = game;
  }

  // Another server numbers its shots anew, and a reloaded page's player has shots from before it.
  #forget() {
    [this.#joins, this.#joinedAt, this.#lastId, this.latest] = [this.#game.joins, this.#game.viewTime, 0, null];
    [this.#trails, this.#reports, this.#rockets] = [new Trails(this.#game), [], []];
    $('#blast').textContent = '';
    $('#verdict').textContent = this.#invitation;
    $('#shot canvas').hidden = $('#shot .legend').hidden = true;
  }

  update({ now }) {
    const { joins } = this.#game;
    if (joins !== this.#joins) this.#forget();
    this.#trails.record();
    this.#watchRockets(now);
    // A report can come before the moment that it tells of has been drawn.
    while (this.#reports[0]?.applied_ms <= this.#game.viewTime) this.#show(this.#reports.shift());
    if (this.#game.shots.length > 0) this.#askUntil = now + askFor;
    if (this.#asking || now < this.#nextAsk || this.#nextAsk > this.#askUntil) return;
    this.#asking = true;
    this.#nextAsk = now + askEvery;
    this.#game.explainShots(this.#lastId)
      .then((reports) => joins === this.#game.joins && this.#queue(reports), () => {}) // the next shot asks again
      .finally(() => { this.#asking = false; });
  }

  #queue(reports) {
    this.#lastId = reports.at(-1)?.id ?? this.#lastId;
    this.#reports.push(...reports.filter((report) => report.applied_ms >= this.#joinedAt));
  }

  // The server does not report a rocket's landing, which may involve bodies that are hidden from its shooter. But the
  // wounds of a blast come just before its event, and a blast on the line of the player's rocket is that rocket's.
  #watchRockets(now) {
    const game = this.#game;
    const fired = game.shots.filter(({ weapon }) => weapon === 'rocket').map(({ from, move }) => ({ from: vec(from), way: normalize(vec(move)), now }));
    if (game.shots.length > 0 && now - this.#blastAt > 2) $('#blast').textContent = '';
    this.#rockets = [...this.#rockets.filter((rocket) => now - rocket.now < rocketSeconds), ...fired];
    let wounds = [];
    for (const { type, value } of game.events) {
      if (type === 'Wounded' && value.Attacker === game.player) wounds.push(value);
      if (type !== 'Exploded') continue;
      this.#explainBlast(vec(value.At), wounds, now);
      wounds = [];
    }
  }

  #explainBlast(at, wounds, now) {
    const game = this.#game;
    const index = this.#rockets.findIndex(({ from, way }) => length(sub(at, add(from, way, Math.max(dot(sub(at, from), way), 0)))) < 0.6);
    if (index < 0) return;
    const [{ from }] = this.#rockets.splice(index, 1);
    const near = [...game.having('Flags')].filter(({ Transform }) => length(sub(vec(Transform.Position), at)) < 2 * blastRadius);
    const harm = wounds.filter(({ Victim }) => near.some(({ owner }) => owner === Victim))
      .map(({ Victim, Damage }) => `${Damage} damage to \u2068${nameOf(game, Victim)}\u2069`);
    const outcome = harm.length > 0 ? `did ${harm.join(' and ')}` : 'hurt nobody';
    $('#blast').textContent = `Your rocket exploded ${Math.round(length(sub(at, from)))} m away, and ${outcome}.`;
    this.#blastAt = now;
  }

  #show(report) {
    const reported = report.targets.find(({ past }) => past.parts.some(({ shape }) => shape !== 'box'));
    const target = reported ?? (report.verdict === 'miss' && !report.projectile ? this.#trails.nearest(report) : undefined);
    if (!target && this.latest && performance.now() / 1000 - this.latest.shownAt < 2) return;
    $('#verdict').textContent = this.#withNames(report);
    const missed = !reported && this.#game.entities.get(target?.id)?.owner;
    if (missed) $('#verdict').append(` The picture has \u2068${nameOf(this.#game, missed)}\u2069, the nearest fighter, from this client's snapshots.`);
    $('#shot canvas').hidden = $('#shot .legend').hidden = !target;
    this.latest = target ? { report, target, shownAt: performance.now() / 1000 } : null;
    if (target) paint($('#shot canvas').getContext('2d'), report, target);
  }

  // The server's sentence knows only entities. The marks isolate a name that is written from right to left.
  #withNames({ reason, targets }) {
    return reason.replace(/entity (\d+v\d+)/g, (words, entity) => {
      const owner = this.#game.entities.get(targets.find((target) => target.entity === entity)?.id)?.owner;
      return owner ? `\u2068${nameOf(this.#game, owner)}\u2069` : words;
    });
  }
}

// paint looks along the shot, so that the shot itself is a point.
function paint(pen, report, { past, present }) {
  const { width, height } = pen.canvas;
  const eye = Pose.facing(report.origin, report.direction);
  const flat = (point) => eye.local(point).slice(0, 2);
  const outline = (part) => ends(part).map(flat).flatMap(([x, y]) => [[x - part.radius, y - part.radius], [x + part.radius, y + part.radius]]);
  const corners = [[0, 0], ...[...past.parts, ...(present?.parts ?? [])].flatMap(outline)];
  const [[left, right], [low, high]] = [0, 1].map((axis) => [Math.min, Math.max].map((most) => most(...corners.map((c) => c[axis]))));
  const zoom = Math.min((width - 40) / (right - left), (height - caption - 12) / (high - low));
  const place = ([x, y]) => [width / 2 + (x - (left + right) / 2) * zoom, (height + caption) / 2 - (y - (low + high) / 2) * zoom];

  pen.reset();
  const style = getComputedStyle(pen.canvas);
  for (const [body, color] of [[present, '--present'], [past, '--good']]) {
    pen.fillStyle = pen.strokeStyle = style.getPropertyValue(color);
    for (const part of body?.parts ?? []) paintCapsule(pen, ends(part).map((end) => place(flat(end))), part.radius * zoom);
  }
  paintCross(pen, place([0, 0]));
  pen.font = '600 22px system-ui, sans-serif';
  pen.fillText(report.verdict.toUpperCase(), 14, 30);
  pen.font = '21px system-ui, sans-serif';
  pen.textAlign = 'right';
  const apart = present ? ` · ${length(sub(present.position, past.position)).toFixed(2)} m apart` : '';
  pen.fillText(`${Math.round(report.age_ms)} ms back${apart}`, width - 14, 30);
}

function paintCapsule(pen, [[x1, y1], [x2, y2]], radius) {
  const along = Math.atan2(y2 - y1, x2 - x1);
  pen.beginPath();
  pen.arc(x1, y1, radius, along + Math.PI / 2, along - Math.PI / 2);
  pen.arc(x2, y2, radius, along - Math.PI / 2, along + Math.PI / 2);
  pen.closePath();
  pen.globalAlpha = 0.25;
  pen.fill();
  pen.globalAlpha = 1;
  pen.lineWidth = 3;
  pen.stroke();
}

function paintCross(pen, [x, y]) {
  pen.fillStyle = '#fff';
  pen.fillRect(x - 11, y - 1.5, 22, 3);
  pen.fillRect(x - 1.5, y - 11, 3, 22);
}
