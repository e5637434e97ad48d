// The arena's page. The Go client decides where everything is; these modules draw it and read the controls.

import { connect, limitBytes, preload } from './retick/retick.js';
import { drawBackdrop } from './backdrop.js';
import { Camera, zoom } from './camera.js';
import { Controls } from './controls.js';
import { Renderer } from './gl/renderer.js';
import { Hud } from './hud.js';
import { $ } from './dom.js';
import { Panel } from './panel.js';
import { nameBytes } from './rules.js';
import { Scene } from './scene.js';
import { NameTags } from './tags.js';

const query = new URLSearchParams(location.search);

function notify(text, final = false) {
  $('#notice').hidden = !text;
  $('#notice p').textContent = text;
  $('#notice button').hidden = !final;
}

function askToJoin() {
  const menu = $('#menu');
  menu.hidden = false;
  menu.elements.name.value = query.get('name') ?? '';
  limitBytes(menu.elements.name, nameBytes);
  menu.elements.name.focus();
  preload(notify).catch((error) => notify(error.message, true));
  return new Promise((resolve) => {
    menu.onsubmit = (event) => {
      event.preventDefault();
      menu.hidden = true;
      resolve({ name: menu.elements.name.value, spectate: event.submitter?.name === 'watch' });
    };
  });
}

function play(game, renderer) {
  const controls = new Controls($('#view'));
  const camera = new Camera(game, controls);
  const panel = new Panel(game, controls, query);
  const scene = new Scene(game, camera, panel);
  const hud = new Hud(game, controls);
  const tags = new NameTags(game, camera);
  document.body.classList.toggle('spectator', game.spectating);
  // For the curious, in the browser's console.
  globalThis.arena = { game, controls, panel };

  let last = performance.now();
  const frame = () => {
    const now = performance.now();
    const time = { now: now / 1000, dt: Math.min(now - last, 250) / 1000 };
    last = now;
    game.setInput('Input', controls.read(time.dt));
    game.update();
    camera.update(time);
    panel.update(time);
    scene.notice(time);
    hud.update(time);
    if (renderer.isDue()) {
      renderer.draw(camera, scene.build(time.now));
      tags.update();
    }
    if (game.error) {
      document.exitPointerLock();
      notify(game.error.message, true);
    } else {
      requestAnimationFrame(frame);
    }
  };
  frame();
}

async function main() {
  $('#notice button').onclick = () => location.reload();
  const renderer = Renderer.open($('#view'), query.get('quality'));
  if (!renderer) {
    notify('This browser has no WebGL 2, which the arena needs. Switch on hardware acceleration, or try another browser.');
    return;
  }
  drawBackdrop(renderer, zoom);
  // The history keeps the choice through a reload, which then goes straight back to the same player.
  const choice = query.has('autojoin') ? {} : history.state ?? await askToJoin();
  history.replaceState(null, '');
  const game = await connect({ ...choice, notify }).catch((error) => notify(error.message, true));
  if (!game) return;
  if (!game.spectating && !query.has('autojoin')) history.replaceState(choice, '');
  $('#leave').onclick = () => {
    game.close();
    query.delete('autojoin');
    history.replaceState(null, '', `?${query}`);
    setTimeout(() => location.reload(), 250); // once the goodbye is out
  };
  play(game, renderer);
}

main();
