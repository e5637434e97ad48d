// The score, the clock, the banner and the boost.

import { element, write } from './dom.js';
import { blue, matchOf, orange, teams } from './model.js';

element('blue').style.background = teams[blue].color;
element('orange').style.background = teams[orange].color;

/** @param {import('./model.js').Game} game */
export function showMatch(game) {
  const match = matchOf(game);
  if (!match) return;
  write('blue', match.Blue);
  write('orange', match.Orange);
  write('clock', `${Math.floor(match.Seconds / 60)}:${String(match.Seconds % 60).padStart(2, '0')}`);
  const { text, color } = news(match, game.controlled);
  write('banner', text);
  element('banner').style.color = color ?? '';
  element('fuel').style.setProperty('--left', String(game.controlled?.Car.Fuel ?? 0));
}

/**
 * @param {import('./model.js').Match} match
 * @param {import('./model.js').Car} [own]
 * @returns {{text: string, color?: string}}
 */
function news({ Blue, Orange, Scored, Over }, own) {
  if (Over && Blue === Orange) return { text: 'A draw' };
  if (Over || Scored) {
    const { name, color } = teams[Scored || (Blue > Orange ? blue : orange)];
    return { text: `${name} ${Over ? 'wins' : 'scores'}!`, color };
  }
  return { text: own?.Car.Wait ? 'Get ready' : '' };
}
