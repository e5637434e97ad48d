// Time per system and bytes per component, which only a running session has.

import { byId, nameOf, prepare, setText, showRows, whole } from './dom.js';

const keptTicks = 100;

export function showMeters({ timing, traffic, players }) {
  if (timing) showTiming(timing);
  if (traffic) showTraffic(traffic, players);
}

function showMeter(id, items, describe) {
  showRows(byId(id), 'div', 'meter', items, (item, row) => {
    const [share, ...figures] = describe(item);
    row.title = item.name;
    row.style.setProperty('--share', `${Math.min(100 * share, 100)}%`);
    return [item.name, '', ...figures];
  });
}

// A long time gives up decimals, so that it fits its column.
const figure = (ms, decimals) => ms.toFixed(Math.max(decimals + 1 - ms.toFixed(decimals).indexOf('.'), 0));

function showTiming({ budget_ms: budget, ticks_ms: ticks, systems }) {
  const mean = ticks.reduce((sum, ms) => sum + ms, 0) / ticks.length, worst = Math.max(...ticks);
  setText(byId('timing-note'), `${mean.toFixed(2)} ms of ${budget}, worst ${worst.toFixed(2)}`);
  byId('timing-note').classList.toggle('over', mean > budget);
  showMeter('systems', systems, (system) => [system.mean_ms / (systems[0].mean_ms || 1), figure(system.mean_ms, 3), figure(system.worst_ms, 2)]);

  const { context, width, height } = prepare(byId('ticks'));
  const perMS = height / Math.max(1.35 * budget, Math.min(worst, 4 * budget)), step = width / keptTicks;
  ticks.forEach((ms, i) => {
    const high = Math.max(ms * perMS, 1);
    context.fillStyle = ms > budget ? '#ff7a7a' : '#5fd69b';
    context.fillRect(width - (ticks.length - i) * step, height - high, step - 0.5, high);
  });
  const line = Math.round(height - budget * perMS);
  context.fillStyle = '#ffc857';
  for (let x = 0; x < width; x += 7) context.fillRect(x, line, 4, 1);
  context.fillText(`${budget} ms budget`, 5, line - 4);
}

function showTraffic({ player, updates, components, overheads }, players) {
  const all = [...components, ...overheads].map((cost) => cost.bytes_per_second);
  const total = all.reduce((sum, bytes) => sum + bytes, 0), most = Math.max(...all, 1);
  const chosen = players.find(({ id }) => id === player), whom = chosen ? nameOf(chosen) : 'the average player';
  const sending = (chosen ? [chosen] : players).some(({ link }) => link?.connected);
  const silence = sending ? 'no packet has been sampled yet' : `nothing is sent to ${chosen ? whom : 'any player'}`;
  setText(byId('traffic-note'), updates ? `${whole(total)} B/s to ${whom}` : silence);
  setText(byId('updates'), String(updates));
  const describe = ({ bytes_per_second: bytes }) => [bytes / most, whole(bytes), `${whole(100 * bytes / (total || 1))}%`];
  showMeter('components', components, describe);
  showMeter('overheads', overheads, describe);
}
