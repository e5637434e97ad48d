// The page only reads the keys and draws. The rules run in the game's Go client, behind retick.js.

import { connect, touchControls } from './retick/retick.js';
import { clear, drawCoin, drawRunner, drawScores } from './draw.js';

const keys = new Set();
addEventListener('keydown', (event) => keys.add(event.code));
addEventListener('keyup', (event) => keys.delete(event.code));
addEventListener('blur', () => keys.clear());
const down = (...codes) => codes.some((code) => keys.has(code));
const touch = touchControls();

const game = await connect();
globalThis.game = game; // to look at in the console

game.run((time) => {
  const thumbs = touch.read();
  game.setInput('Input', {
    X: down('KeyD', 'ArrowRight') - down('KeyA', 'ArrowLeft') + thumbs.x,
    Y: down('KeyS', 'ArrowDown') - down('KeyW', 'ArrowUp') + thumbs.y,
  });

  clear();
  for (const coin of game.having('Coin')) drawCoin(coin.Body.At, time);
  for (const runner of game.having('Score')) drawRunner(runner.Body.At, runner.owner, runner === game.controlled);
  drawScores(game.having('Score'), game.controlled);
});
