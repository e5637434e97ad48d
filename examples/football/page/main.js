// The page of football. The Go client decides where everything is; these modules show it and read the controls.

// @ts-expect-error: the server supplies this module, so it is not in the folder.
import { connect, touchControls } from './retick/retick.js';
import { Controls } from './controls.js';
import { element } from './dom.js';
import { showMatch } from './hud.js';
import { Panel } from './panel.js';
import { Scene } from './scene.js';
import { Sound } from './sound.js';

/** @param {import('./model.js').Game} game */
function play(game) {
  const canvas = /** @type {HTMLCanvasElement} */ (element('view'));
  const scene = new Scene(game, canvas);
  const controls = game.spectating ? undefined : new Controls(game, touchControls({ surface: canvas, buttons: ['Boost'] }));
  const panel = new Panel(game);
  const sound = new Sound();
  element('hud').hidden = false;
  element(game.spectating ? 'watching' : 'keys').hidden = false;
  // For the curious, in the browser's console.
  Object.assign(globalThis, { football: { game } });
  game.run((time) => {
    controls?.update(scene.rotation);
    scene.draw(time / 1000);
    showMatch(game);
    panel.update(time / 1000);
    for (const { value } of game.cuesOf('Thud')) sound.thud(value);
  });
}

/** @param {{reason?: string}} error */
const watchIfFull = (error) => (error.reason === 'full' ? connect({ spectate: true }) : Promise.reject(error));

// A failure is already on the screen, in retick's own banner.
connect().catch(watchIfFull).then(play, () => {});
