// The page of blobs. The Go client decides where everything is; these modules draw it and read the pointer.

import { connect, limitBytes, preload } from './retick/retick.js';
import { drawBackdrop } from './backdrop.js';
import { Hud } from './hud.js';
import { Scene } from './scene.js';

const canvas = document.querySelector('#view');
const nameBytes = 16; // as in player.go

function askToJoin() {
  const menu = document.querySelector('#menu');
  menu.hidden = false;
  limitBytes(menu.elements.name, nameBytes);
  menu.elements.name.focus();
  preload().catch(() => {}); // connect will try again, and say what is wrong
  return new Promise((resolve) => {
    menu.onsubmit = (event) => {
      event.preventDefault();
      menu.hidden = true;
      resolve({ name: menu.elements.name.value, spectate: event.submitter?.name === 'watch' });
    };
  });
}

// The input is set as each event comes, so the very next frame has it.
function listen(game) {
  const input = { Steer: { X: 0, Y: 0 }, Split: false };
  const set = (change) => game.setInput('Input', Object.assign(input, change));
  const point = ({ clientX, clientY }) => {
    const x = clientX - innerWidth / 2;
    const y = clientY - innerHeight / 2;
    // Near the middle of the screen, the cell slows down.
    const full = Math.max(Math.hypot(x, y), 60);
    set({ Steer: { X: x / full, Y: y / full } });
  };
  canvas.onpointermove = (event) => { if (event.isPrimary) point(event); };
  canvas.onpointerdown = (event) => {
    // The first finger steers, and a second one splits.
    if (event.isPrimary) point(event);
    if (event.pointerType === 'mouse' || !event.isPrimary) set({ Split: true });
  };
  onkeydown = ({ code, repeat }) => { if (code === 'Space' && !repeat) set({ Split: true }); };
  return set;
}

function play(game) {
  const setInput = listen(game);
  const scene = new Scene(game, canvas);
  const hud = new Hud(game);
  // For the curious, in the browser's console.
  globalThis.blobs = { game };
  if (choice.spectate === false) history.replaceState(choice, '');
  document.querySelector('#leave').onclick = () => {
    game.close();
    history.replaceState(null, '', location.search.replace(/\bautojoin\b[^&]*/, ''));
    setTimeout(() => location.reload(), 250); // once the goodbye is out
  };
  game.run((time) => {
    setInput({ Split: false });
    scene.draw(time / 1000);
    hud.update();
  });
}

drawBackdrop(canvas);
// The history keeps the choice through a reload, which then goes straight back to the same player.
const choice = new URLSearchParams(location.search).has('autojoin') ? {} : history.state ?? await askToJoin();
history.replaceState(null, '');
// A failure is already on the screen, in retick's own banner.
connect(choice).then(play, () => {});
