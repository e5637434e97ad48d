// The lists and captions around the map.

import { byId, clockTime, nameOf, setText, showRows, whole } from './dom.js';

const byteBudget = 10000;
const maxKinds = 40;
const audiences = ['', 'sent to its team', 'sent to its owner'];

export function showPanels(state) {
  const { overview, picture } = state;
  const count = (n, one, many) => `${whole(n)} ${n === 1 ? one : many}`;
  const counts = [
    `${clockTime(picture.tick / overview.tick_rate)}, tick ${whole(picture.tick)} at ${overview.tick_rate} Hz`,
    ...picture.ended ? ['ended'] : [count(picture.seated, 'player', 'players'), count(picture.entities, 'entity', 'entities')],
  ];
  if (picture.ended) for (const section of document.querySelectorAll('.live')) section.hidden = true;
  setText(byId('summary'), [overview.game_version, overview.level_name, ...counts].filter(Boolean).join('  ·  '));
  setText(byId('caption'), caption(state));
  showRows(byId('notices'), 'p', '', notices(state), (notice) => [notice]);
  showPlayers(state);
  showKinds(state);
  showEntity(state);
}

function caption({ overview, picture: { tick, players, view, entities, predicted, ended }, player, found }) {
  const chosen = players.find(({ id }) => id === player), stay = found.list.player;
  if (!chosen && stay?.id === player) {
    const time = (at) => clockTime(at / overview.tick_rate);
    const absence = tick < stay.joined ? `joins at ${time(stay.joined)}` : stay.left ? `left at ${time(stay.left)}` : 'is not on the map';
    return `\u2068${stay.name}\u2069 ${absence}.`;
  }
  if (ended) return 'Who played, and the shots that were kept, can still be searched.';
  if (!chosen) return 'Click a player or an entity. Drag to move, scroll to zoom.';
  // The marks isolate a name that is written from right to left.
  const name = `\u2068${nameOf(chosen)}\u2069`;
  if (!view) return `${name}: a recording does not hold what was relevant to a player.`;
  const sent = `${name} is sent ${whole(view.relevant)} of ${whole(entities)} entities`;
  const rings = predicted ? ` Solid rings mark the ${whole(predicted)} that it predicts, unless its packets are full.` : '';
  if (!view.eye) return `${sent}: it has no position, so distance hides nothing.${rings}`;
  const cone = view.far > view.radius && view.eye.forward.some(Boolean) ? `, or ${view.far} m in a ${view.field_of_view}° view` : '';
  return `${sent}: within ${view.radius} m${cone}. The rest are grey.${rings}`;
}

function notices({ overview, level, picture }) {
  const { tape, dots } = picture, placed = picture.entities - picture.placeless;
  const empty = tape && overview.recording.last < overview.recording.first;
  return [
    picture.ended && `This session ended at ${clockTime(picture.tick / overview.tick_rate)}: \u2068${picture.ended}\u2069`,
    tape?.truncated && 'This recording is truncated: its server was killed, or is still writing it. Reload to read what has been added.',
    tape?.damage && `Damaged: ${tape.damage.replace(/^the recording is damaged: /, '')}. What is intact can still be seen.`,
    tape?.missing && (empty ? 'It holds no ticks.' : `Tick ${whole(picture.tick)} cannot be read, so the map is empty here.`),
    tape && tape.scanned < picture.tick && !empty && 'Still reading players\' names from the earlier part of the file.',
    dots.count < placed && `The map shows only the first ${whole(dots.count)} of ${whole(placed)} entities.`,
    overview.cover_omitted > 0 && `${whole(overview.cover_omitted)} boxes of cover are left out.`,
    level?.note,
  ].filter(Boolean);
}

function showPlayers({ picture: { players, seated }, player: chosen }) {
  setText(byId('players-note'), seated > players.length ? `the first ${whole(players.length)} of ${whole(seated)}` : whole(seated));
  showRows(byId('players'), 'button', 'player', players, (player, row) => {
    const { link } = player;
    row.dataset.player = player.id;
    row.title = `player ${player.id}, account ${player.account}`;
    row.setAttribute('aria-pressed', player.id === chosen);
    row.classList.toggle('away', link?.connected === false);
    row.classList.toggle('costly', link?.bytes_per_second > byteBudget);
    row.style.setProperty('--share', `${Math.min(100 * (link?.bytes_per_second ?? 0) / byteBudget, 100)}%`);
    if (!link?.connected) return [nameOf(player), link ? 'frozen' : '–', '–', '–'];
    return [nameOf(player), `${whole(link.rtt_ms)} ms`, `${(100 * link.loss).toFixed(1)}%`, (link.bytes_per_second / 1000).toFixed(2)];
  }, ({ id }) => id);
}

function showKinds({ picture: { kinds } }) {
  const commonest = kinds.toSorted((a, b) => b.count - a.count).slice(0, maxKinds);
  showRows(byId('kinds'), 'button', 'kind', commonest, (kind, row) => {
    Object.assign(row.dataset, { index: kind.first, generation: kind.generation });
    row.title = kind.placed ? kind.name : `${kind.name} (no position, so not on the map)`;
    row.style.setProperty('--color', kind.color);
    return ['', kind.name, whole(kind.count)];
  });
}

function showEntity({ picture: { entity: detail }, entity }) {
  byId('entity-section').hidden = entity === null;
  const about = detail && [detail.id, detail.owner && `owned by player ${detail.owner}`, detail.team && `team ${detail.team}`];
  setText(byId('entity-note'), about ? about.filter(Boolean).join(', ') : `${entity?.index}v${entity?.generation} does not exist at this tick`);
  const lines = (detail?.components ?? []).flatMap(({ name, audience, fields }) => [
    { part: true, cells: [name, audiences[audience]] },
    ...fields.map((cells) => ({ part: false, cells })),
  ]);
  if (detail?.omitted) lines.push({ part: false, cells: ['…', `${whole(detail.omitted)} more fields`] });
  showRows(byId('entity'), 'div', 'field', lines, ({ part, cells }, row) => {
    row.classList.toggle('part', part);
    return cells;
  });
}

export function showStays({ overview, player }, { stays, count }) {
  const time = (tick) => clockTime(tick / overview.tick_rate).slice(0, -2);
  setText(byId('stays-note'), count > stays.length ? `the last ${whole(stays.length)} of ${whole(count)}` : whole(count));
  showRows(byId('stays'), 'button', 'stay', stays, (stay, row) => {
    row.dataset.player = stay.id;
    row.title = `player ${stay.id}, account ${stay.account}`;
    row.setAttribute('aria-pressed', stay.id === player);
    return [stay.name, stay.left ? `${time(stay.joined)} to ${time(stay.left)}` : `from ${time(stay.joined)}`];
  }, ({ id }) => id);
}

// Shows the answer to a search: a list of shots, and the player and the place that were asked for.
export function showShots(state) {
  const { overview, found, listed } = state, list = byId('shots');
  const isNew = found.player !== listed?.player || found.place !== listed?.place;
  // The list holds still while the operator is in it, or a shot could not be read or clicked.
  const held = !isNew && listed.list.shots.length > 0 && (list.matches(':hover, :focus-within') || list.scrollTop > 0);
  if (!held) state.listed = found;
  const { place, list: { shots, older, newer } } = state.listed;
  setText(byId('shots-note'), shotsNote(overview, state.listed, held));
  byId('older').disabled = !older;
  byId('newer').disabled = !newer;
  const away = (shot) => Math.abs(shot.tick - place.tick);
  const nearest = place.typed && shots.toSorted((a, b) => away(a) - away(b))[0];
  showRows(list, 'button', 'shot', shots, (shot, row) => {
    Object.assign(row.dataset, { id: shot.id, tick: shot.tick, verdict: shot.verdict });
    row.classList.toggle('nearest', shot === nearest);
    return [clockTime(shot.tick / overview.tick_rate), shot.shooter || 'the game', shot.weapon, shot.verdict, shot.reason];
  }, ({ id }) => id);
  if (held || !(isNew || listed.list.reading)) return;
  // The list is scrolled to where the operator will read on from.
  const row = list.querySelector('.nearest') ?? (place.newer ? list.lastChild : null);
  list.scrollTop = row ? row.offsetTop - (list.clientHeight - row.offsetHeight) / 2 : 0;
}

function shotsNote({ recording, tick_rate: rate }, { place, list }, held) {
  if (list.reading) return 'Still reading the file.';
  const whose = list.player ? ` by \u2068${list.player.name}\u2069` : '', following = place.tick === undefined;
  const when = place.typed ? ` around ${clockTime(place.tick / rate)}` : following && recording ? ' up to this tick' : '';
  const lost = list.kept_from && !list.older && `Shots before ${clockTime(list.kept_from / rate)} are no longer kept, except in a recording.`;
  const outside = place.typed && recording && (place.tick < recording.first - 1 || place.tick > recording.last)
    && `This file holds only ${clockTime(recording.first / rate)} to ${clockTime(recording.last / rate)}.`;
  return [
    `${!list.shots.length ? 'No shots' : following ? 'The latest' : 'Shots'}${whose}${when}${held && following ? ', held still' : ''}.`,
    outside || lost || (list.shots.length && 'Click one for its picture.'),
  ].filter(Boolean).join(' ');
}

// A notice in place of a session or a recording that the server does not have.
export function showGone(name, reason) {
  clearPanels();
  showRows(byId('notices'), 'p', '', [`Cannot show \u2068${name}\u2069: ${reason}.`], (notice) => [notice]);
}

// Shows the sections that suit a session or a recording.
export function showKindOfSource({ recording, tick_rate: rate }) {
  for (const section of document.querySelectorAll('.live')) section.hidden = recording !== null;
  for (const section of document.querySelectorAll('.recorded')) section.hidden = recording === null;
  if (!recording) return;
  const ticks = recording.last - recording.first + 1;
  showRows(byId('facts'), 'div', 'field', [
    ['session', recording.session],
    ['started', recording.started ? new Date(recording.started).toLocaleString() : 'unknown'],
    ['length', `${clockTime(ticks / rate)}, ${whole(ticks)} ticks`],
  ], (cells) => cells);
}

// Leaves nothing of one source to be taken for the next.
export function clearPanels() {
  for (const id of ['summary', 'caption', 'notices', 'players', 'players-note', 'stays', 'stays-note', 'kinds', 'shots', 'shots-note']) byId(id).replaceChildren();
  byId('older').disabled = byId('newer').disabled = true;
  byId('who').value = byId('when').value = '';
  for (const section of document.querySelectorAll('.live, .recorded, #entity-section')) section.hidden = true;
}
