// The lists and captions around the map.

import { byId, clockTime, nameOf, setText, showRows, whole } from './dom.js';

const byteBudget = 10000;
const maxKinds = 40;
const audiences = ['', 'sent to its team', 'sent to its owner'];

export function showPanels(state) {
  const { overview, picture } = state;
  const counts = [`tick ${whole(picture.tick)} at ${overview.tick_rate} Hz`, `${whole(picture.seated)} players`, `${whole(picture.entities)} entities`];
  setText(byId('summary'), [overview.game_version, ...counts].filter(Boolean).join('  ·  '));
  setText(byId('caption'), caption(state));
  showRows(byId('notices'), 'p', '', notices(state), (notice) => [notice]);
  showPlayers(state);
  showKinds(state);
  showEntity(state);
}

function caption({ picture: { players, view, entities }, player }) {
  const chosen = players.find(({ id }) => id === player);
  if (!chosen) return 'Click a player or an entity. Drag to move, scroll to zoom.';
  // The marks isolate a name that is written from right to left.
  const name = `\u2068${nameOf(chosen)}\u2069`;
  if (!view) return `${name}: a recording does not hold what was relevant to a player.`;
  const sent = `${name} is sent ${whole(view.relevant)} of ${whole(entities)} entities`;
  if (!view.eye) return `${sent}: it has no position, so distance hides nothing.`;
  const cone = view.far > view.radius && view.eye.forward.some(Boolean) ? `, or ${view.far} m in a ${view.field_of_view}° view` : '';
  return `${sent}: within ${view.radius} m${cone}. The rest are grey.`;
}

function notices({ overview, picture }) {
  const { tape, dots } = picture, placed = picture.entities - picture.placeless;
  const empty = tape && overview.recording.last < overview.recording.first;
  return [
    tape?.truncated && 'This recording is truncated: its server was killed, or is still writing it. Reload to read what has been added.',
    tape?.damage && `Damaged: ${tape.damage.replace(/^the recording is damaged: /, '')}. What is intact can still be seen.`,
    tape?.missing && (empty ? 'It holds no ticks.' : `Tick ${whole(picture.tick)} cannot be read, so the map is empty here.`),
    tape && tape.scanned < picture.tick && !empty && 'Still reading players\' names from the earlier part of the file.',
    dots.count < placed && `The map shows only the first ${whole(dots.count)} of ${whole(placed)} entities.`,
    overview.cover_omitted > 0 && `${whole(overview.cover_omitted)} boxes of cover are left out.`,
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
  });
}

function showKinds({ picture: { kinds } }) {
  const commonest = kinds.toSorted((a, b) => b.count - a.count).slice(0, maxKinds);
  showRows(byId('kinds'), 'button', 'kind', commonest, (kind, row) => {
    row.dataset.entity = kind.first;
    row.title = kind.placed ? kind.name : `${kind.name} (no position, so not on the map)`;
    row.style.setProperty('--color', kind.color);
    return ['', kind.name, whole(kind.count)];
  });
}

function showEntity({ picture: { entity: detail }, entity }) {
  byId('entity-section').hidden = entity === null;
  const about = detail && [detail.id, detail.owner && `owned by player ${detail.owner}`, detail.team && `team ${detail.team}`];
  setText(byId('entity-note'), about ? about.filter(Boolean).join(', ') : 'it does not exist at this tick');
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

export function showShots({ overview, picture, player, shots }) {
  const names = new Map(picture.players.map((p) => [p.id, nameOf(p)])), name = (id) => names.get(id) ?? `player ${id}`;
  const whose = player === null ? '' : ` by \u2068${name(player)}\u2069`, when = overview.recording ? ' in the ten seconds up to this tick' : '';
  setText(byId('shots-note'), shots.length ? `the latest${whose}${when}; click one for its picture` : `none${whose}${when}`);
  showRows(byId('shots'), 'button', 'shot', shots, (shot, row) => {
    Object.assign(row.dataset, { id: shot.id, tick: shot.tick, verdict: shot.verdict });
    return [clockTime(shot.tick / overview.tick_rate), name(shot.player), shot.weapon, shot.verdict, shot.reason];
  });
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
  for (const id of ['summary', 'caption', 'notices', 'players', 'players-note', 'kinds', 'shots', 'shots-note']) byId(id).replaceChildren();
  for (const section of document.querySelectorAll('.live, .recorded, #entity-section')) section.hidden = true;
}
