// The page of skirmish. The whole game runs in the Go client; these modules draw it and give the orders.

// @ts-expect-error: the server supplies this module, so it is not in the folder.
import { connect } from './retick/retick.js';
import { draw } from './draw.js';
import { colorOf } from './model.js';
import { Orders } from './orders.js';

/** @import {Game} from './model.js' */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {Game} game */
function showScores(game) {
  const armies = [...game.having('Army')].sort((a, b) => b.Army.Kills - a.Army.Kills);
  const rows = armies.map(({ team, Army }) => {
    const [row, kills] = [document.createElement('li'), document.createElement('span')];
    row.style.color = colorOf(game, team);
    kills.append(String(Army.Kills));
    row.append(team === game.team ? 'You' : Army.Name || (Army.Player ? `Player ${Army.Player}` : 'Nobody'), kills);
    return row;
  });
  find('#scores').replaceChildren(...rows);
}

/** @param {Game} game */
function play(game) {
  const canvas = /** @type {HTMLCanvasElement} */ (find('canvas'));
  const orders = new Orders(game, canvas);
  find('#help').hidden = game.spectating;
  // For the curious, in the browser's console.
  Object.assign(globalThis, { skirmish: { game, orders } });
  let last = { time: performance.now(), bytes: game.stats().bytesDown };
  showScores(game);
  game.run((time) => {
    draw(canvas, game, orders);
    if (time - last.time < 1000) return;
    const { bytesDown, inputDelay } = game.stats();
    const rate = (bytesDown - last.bytes) / (time - last.time);
    find('#figures').textContent = `${game.having('Unit').size} units on ${rate.toFixed(1)} kB/s\n${Math.round(inputDelay)} ms of input delay`;
    last = { time, bytes: bytesDown };
    showScores(game);
  });
}

/** @param {{reason?: string}} error */
const watchIfFull = (error) => (error.reason === 'full' ? connect({ spectate: true }) : Promise.reject(error));

// A failure is already on the screen, in retick's own banner.
connect().catch(watchIfFull).then(play, () => {});
