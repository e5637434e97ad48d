// The way into a retick game from a page. The game's own Go client runs as WebAssembly; a page sets its
// input and draws its entities. docs/browser.md describes all of it.
//
//   import { connect } from '/retick/retick.js';
//   const game = await connect();
//   game.run(() => {
//     game.setInput('Input', { DX: 1 });
//     for (const entity of game.entities.values()) draw(entity.Transform.Position);
//   });

import { Game } from './game.js';
import { showBanner } from './banner.js';
import { GameError } from './errors.js';
import { loadRuntime } from './runtime.js';

export { GameError };
export { limitBytes } from './field.js';
export { touchControls } from './touch.js';

// The server is the one that this module came from.
const server = new URL('..', import.meta.url);

// preload fetches the client ahead of connect, for a page that shows a menu first.
export async function preload(notify = () => {}) {
  await loadRuntime(server, notify);
}

// connect joins a session, and resolves once there is a world to draw. It rejects with a GameError.
export async function connect(options = {}) {
  const query = new URLSearchParams(location.search);
  const settings = {
    name: query.get('name') ?? '',
    session: query.get('session') ?? '',
    spectate: query.has('spectate'),
    transport: query.get('transport') ?? 'auto',
    ticket: undefined,
    notify: showBanner,
    ...options,
  };
  try {
    return await Game.open(server, await loadRuntime(server, settings.notify), settings);
  } catch (error) {
    settings.notify(error.message);
    throw error;
  }
}
