// The page of football. The Go client decides where everything is; these modules show it and read the controls.

// @ts-expect-error: the server supplies this module, so it is not in the folder.
import { connect, keyControls, touchControls } from './retick/retick.js';
import { Camera } from './camera.js';
import { Controls } from './controls.js';
import { element } from './dom.js';
import { showMatch } from './hud.js';
import { Labels } from './labels.js';
import { Panel } from './panel.js';
import { Scene } from './scene.js';
import { Sound } from './sound.js';

/** @param {import('./model.js').Game} game */
function play(game) {
  const canvas = /** @type {HTMLCanvasElement} */ (element('view'));
  const camera = new Camera();
  const controls = game.spectating ? undefined : new Controls(game, camera, keyControls(), touchControls({ surface: canvas, buttons: ['Boost', 'Jump', 'View'] }));
  const labels = new Labels(game, camera);
  const panel = new Panel(game);
  const sound = new Sound();
  element('hud').hidden = false;
  element(game.spectating ? 'watching' : 'keys').hidden = false;
  element('fuel').hidden = game.spectating;
  // For the curious, in the browser's console.
  Object.assign(globalThis, { football: { game, camera } });
  /** @type {Scene | undefined} */
  let scene;
  let last = 0;
  game.run((milliseconds) => {
    scene ??= new Scene(game, camera, canvas); // in here, where retick.js shows an error such as a lack of WebGL
    const [time, dt] = [milliseconds / 1000, Math.min((milliseconds - last) / 1000, 0.1)];
    const [ball] = game.having('Ball');
    last = milliseconds;
    controls?.update();
    showMatch(game);
    panel.update(time);
    if (!ball) return;
    camera.update(dt, ball, game.controlled);
    scene.draw(time, dt, ball);
    labels.update(ball);
    sound.update(game, camera.eye);
  });
}

/** @param {{reason?: string}} error */
const watchIfFull = (error) => (error.reason === 'full' ? connect({ spectate: true }) : Promise.reject(error));

// A failure is already on the screen, in retick's own banner.
connect().catch(watchIfFull).then(play, () => {});
