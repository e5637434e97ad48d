// The page only reads the keys and draws. The rules run in the game's Go client, behind retick.js.

import { connect, keyControls, touchControls } from './retick/retick.js';
import { clear, drawCoin, drawRunner, drawScores } from './draw.js';

const keys = keyControls();
const touch = touchControls();

const game = await connect();
globalThis.game = game; // to look at in the console

game.run((time) => {
  const thumbs = touch.read();
  game.setInput('Input', {
    X: keys.axis(['KeyA', 'ArrowLeft'], ['KeyD', 'ArrowRight']) + thumbs.x,
    Y: keys.axis(['KeyW', 'ArrowUp'], ['KeyS', 'ArrowDown']) + thumbs.y,
  });

  clear();
  for (const coin of game.having('Coin')) drawCoin(coin.Body.At, time);
  for (const runner of game.having('Score')) drawRunner(runner.Body.At, runner.owner, runner === game.controlled);
  drawScores(game.having('Score'), game.controlled);
});
