// Asks for one picture at a time, and hands it to the map and the panels.

import { getLevel, getOverview, getPicture, getPlayers, getShots, getSources, shotAddress } from './api.js';
import { Camera } from './camera.js';
import { byId, parseTime, setText } from './dom.js';
import { Kinds } from './kinds.js';
import { loadLevel } from './level.js';
import { drawMap, pick } from './map.js';
import { showMeters } from './meters.js';
import { clearPanels, showGone, showKindOfSource, showPanels, showShots, showStays } from './panels.js';
import { Transport } from './transport.js';

const pictureMS = 50;
const shotsMS = 400;
const sourcesMS = 3000;
const retryMS = 1000;
const listedShots = 40;

// The place says where the list of shots is: at a tick or a shot, or with neither at the picture's moment. Found is the
// last answer to that, and listed the one on show.
const blank = (source) => ({
  source, overview: null, level: null, picture: null, kinds: new Kinds(), player: null, entity: null,
  place: {}, found: null, listed: null, shotsDue: 0, complete: false, settled: false, gone: false,
});

// A new source gets a new state, so an answer that comes late changes only the old one.
let state = blank(null);
// changed says that the operator has chosen something since the last request.
let changed = false;
let wake = () => {};

const camera = new Camera(byId('map'), { onMove: redraw, onClick: clickMap });
const transport = new Transport(() => choose({ place: {} }));

function choose(choice) {
  Object.assign(state, choice);
  changed = true;
  wake();
}

function open(source) {
  state = blank(source);
  history.replaceState(null, '', `#${source}`);
  byId('shot').close();
  showSources();
  transport.load(null);
  camera.refit();
  clearPanels();
  redraw();
  choose({});
}

let drawing = false;

function redraw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    drawMap(camera, state);
  });
}

function clickMap(x, z) {
  if (state.picture) choose(pick(state.picture, x, z, camera.scale) ?? { player: null, entity: null });
}

function report(problem) {
  byId('problem').hidden = !problem;
  setText(byId('problem'), problem);
}

/**
 * @param {object} s is the state that asked for the level.
 * @param {import('./level.js').Level} level
 */
function showLevel(s, level) {
  if (s !== state) return;
  camera.reframe();
  choose({ level });
}

/**
 * @param {object} s is the state to load an overview for.
 * @param {number} level is the place of the level, in a game that has several.
 */
async function loadOverview(s, level) {
  const overview = await getOverview(s.source, level), isWanted = () => s === state && s.overview === overview;
  s.overview = overview;
  if (s !== state) return;
  overview.cover.sort((a, b) => a[4] - b[4]);
  camera.reframe();
  s.level = { note: overview.triangles > 0 ? 'Drawing the level…' : overview.level_left_out };
  if (overview.triangles > 0) loadLevel(() => getLevel(s.source, level), isWanted).then((plan) => isWanted() && showLevel(s, plan));
}

async function refresh(s, chosen) {
  if (!s.overview) {
    await loadOverview(s, 0);
    if (s !== state) return;
    transport.load(s.overview.recording, s.overview.tick_rate);
    showKindOfSource(s.overview);
  }
  const { player, entity, place } = s, tick = transport.advance();
  const shotsDue = chosen || !s.found || performance.now() >= s.shotsDue || s.picture.ended || (tick !== null && !transport.playing);
  const [picture, list, stays] = await Promise.all([
    getPicture(s.source, { tick, player, entity: entity?.index, generation: entity?.generation }),
    shotsDue && getShots(s.source, { player, tick: place.tick ?? tick, shot: place.shot, newer: place.newer }),
    shotsDue && getPlayers(s.source, { name: byId('who').value.trim() }),
  ]);
  if (picture.level !== s.overview.level) await loadOverview(s, picture.level);
  if (s !== state) return;
  s.picture = picture;
  if (shotsDue) {
    Object.assign(s, { found: { player, place, list }, shotsDue: performance.now() + shotsMS });
    showStays(s, stays);
  }
  s.kinds.label(picture, s.overview.components);
  drawMap(camera, s);
  showPanels(s);
  showMeters(picture);
  showShots(s);
  if (picture.ended) showSources();
  // The lists may be older than the end of the scan or of the session, so they are fetched once more.
  s.settled = s.complete;
  s.complete = picture.tape ? picture.tape.scanned >= s.overview.recording.last : Boolean(picture.ended);
}

// A hidden tab, an ended session and a paused recording ask for nothing, once the server has scanned the file.
function isIdle({ source, gone, settled }) {
  return !source || gone || document.hidden || (settled && !transport.playing);
}

function rest(ms) {
  return new Promise((resolve) => {
    const timer = ms === Infinity ? null : setTimeout(resolve, ms);
    wake = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}

function lose(reason) {
  state = { ...blank(state.source), gone: true };
  transport.load(null);
  showGone(sourceName(state.source), reason);
  showSources();
  redraw();
}

async function watch() {
  for (;;) {
    const s = state, chosen = changed, began = performance.now();
    changed = false;
    try {
      if (s.source && !s.gone) await refresh(s, chosen);
      if (s.source) report('');
      // Resting for as long as a slow picture took leaves the page, and the server, half their time.
      const took = performance.now() - began, pause = took > 3 * pictureMS ? took : Math.max(pictureMS - took, 10);
      if (!changed) await rest(isIdle(state) ? Infinity : Math.min(pause, retryMS));
    } catch (error) {
      if (s === state && error.gone) lose(error.message);
      else if (s === state) report(`Cannot show this: ${error.message}.`);
      if (!changed) await rest(document.hidden ? Infinity : retryMS);
    }
  }
}

// The server's last list of what there is to inspect.
let offered = { sessions: [], recordings: [] };

const sessionPath = ({ name, id }) => `sessions/${encodeURIComponent(name)}~${id}`;
const sourceName = (source) => source.replace(/^\w+\//, '').replace(/~\w*$/, '');

// Opens what the address names. If the server does not have that, the page says so, and shows nothing in its place.
function openLink() {
  const link = location.hash.slice(1), { sessions, recordings } = offered;
  const named = (name) => sessions.find((session) => session.name === name);
  const session = link ? link.startsWith('sessions/') && named(link.slice('sessions/'.length)) : named('main') ?? sessions[0];
  if (session) open(sessionPath(session));
  else if (link) open(/^(sessions|recordings)\/[^/\\?#]+$/.test(link) ? link : `sessions/${encodeURIComponent(link)}`);
  else if (recordings.length) open(`recordings/${encodeURIComponent(recordings[0].name)}`);
  else report('There is no session or recording to inspect.');
}

function showSources() {
  const label = ({ name, ended, started }) => (ended ? `ended: ${name}, begun ${new Date(started).toLocaleTimeString()}` : `live: ${name}`);
  const choices = [
    ...offered.sessions.map((session) => [label(session), sessionPath(session)]),
    ...offered.recordings.map(({ name }) => [`recording: ${name}`, `recordings/${encodeURIComponent(name)}`]),
  ];
  const select = byId('source'), { source, gone, picture } = state;
  if (source && !choices.some(([, value]) => value === source)) choices.push([`${gone ? 'gone: ' : ''}${sourceName(source)}`, source]);
  if (choices.join() !== [...select.options].map(({ text, value }) => [text, value]).join()) {
    select.replaceChildren(...choices.map(([text, value]) => new Option(text, value)));
  }
  if (select.value !== source) select.value = source;
  // The page never moves on to the next match by itself.
  const next = (gone || picture?.ended) && offered.sessions.find((s) => !s.ended && s.name === sourceName(source) && sessionPath(s) !== source);
  Object.assign(byId('successor'), { hidden: !next, value: next ? sessionPath(next) : '' });
  setText(byId('successor'), next ? `Open the new ${next.name}` : '');
}

function offer(sources) {
  offered = sources;
  if (!state.source) openLink();
  showSources();
}

async function watchSources() {
  for (;;) {
    if (!document.hidden || !state.source) await getSources().then(offer, (error) => state.source || report(`Cannot start: ${error.message}.`));
    await new Promise((resolve) => setTimeout(resolve, sourcesMS));
  }
}

function onRow(id, act) {
  byId(id).addEventListener('click', (event) => {
    const row = event.target.closest('button');
    if (row) act(row.dataset, row);
  });
}

function openShot(shot, row) {
  setText(byId('shot-title'), `Shot ${shot.id} by ${row.children[1].textContent}`);
  byId('shot-gone').hidden = true;
  byId('shot-picture').removeAttribute('src');
  Object.assign(byId('shot-picture'), { src: shotAddress(state.source, shot), alt: row.lastChild.textContent });
  byId('shot').showModal();
}

function goToTime() {
  const field = byId('when'), seconds = parseTime(field.value);
  field.setCustomValidity(seconds === null ? 'Type the time since the session began, as in 3:10.' : '');
  if (!field.reportValidity() || !state.overview) return;
  const tick = Math.round(seconds * state.overview.tick_rate);
  if (state.overview.recording) transport.seek(tick);
  choose({ place: { tick, newer: listedShots / 2, typed: true } });
}

function turnPage(toNewer) {
  const shot = state.listed?.list.shots.at(toNewer ? 0 : -1);
  // With no shot in the list, the newer ones are those after its place.
  const from = shot ? { tick: shot.tick, shot: toNewer ? shot.id : shot.id - 1 } : { tick: state.place.tick ?? state.picture?.tick };
  choose({ place: { ...from, newer: toNewer ? listedShots : 0 } });
}

for (const id of ['players', 'stays']) onRow(id, ({ player }) => choose({ player: state.player === Number(player) ? null : Number(player) }));
byId('who').addEventListener('input', () => choose({}));
byId('when').addEventListener('input', ({ target }) => target.setCustomValidity(''));
byId('when').addEventListener('keydown', ({ key }) => key === 'Enter' && goToTime());
byId('older').addEventListener('click', () => turnPage(false));
byId('newer').addEventListener('click', () => turnPage(true));
byId('latest').addEventListener('click', () => {
  byId('when').value = '';
  choose({ place: {} });
});
onRow('kinds', ({ index, generation }) => choose({ entity: { index: Number(index), generation: Number(generation) } }));
onRow('shots', openShot);
byId('shot-picture').addEventListener('error', () => { byId('shot-gone').hidden = false; });
byId('shot-close').addEventListener('click', () => byId('shot').close());
byId('entity-close').addEventListener('click', () => choose({ entity: null }));
byId('fit').addEventListener('click', () => {
  camera.refit();
  redraw();
});
byId('source').addEventListener('change', ({ target }) => open(target.value));
byId('successor').addEventListener('click', ({ target }) => open(target.value));
window.addEventListener('hashchange', openLink);
document.addEventListener('visibilitychange', () => wake());
new ResizeObserver(redraw).observe(byId('map'));

clearPanels();
watch();
watchSources();
