// The way into a retick game from a page. The game's own Go client runs as WebAssembly; a page sets its
// input and draws its entities. docs/drawing/browser.md describes all of it.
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
export { keyControls } from './keys.js';
export { touchControls } from './touch.js';

// By default the server is the one that this module came from. The variable keeps a bundler from taking the folder for an asset.
const here = import.meta.url;

/**
 * places says where the server and the client are.
 * @param {{server?: string | URL, wasm?: string | URL}} options
 */
function places({ server = new URL('..', here), wasm }) {
  /** @param {string | URL} address */
  const folder = (address) => new URL(String(address).replace(/\/?$/, '/'), location.href);
  return { server: folder(server), wasm: wasm && folder(wasm) };
}

// preload fetches the client ahead of connect, for a page that shows a menu first.
export async function preload(notify = () => {}, options = {}) {
  await loadRuntime(places(options), notify);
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
    loadLevel: undefined,
    server: undefined,
    wasm: undefined,
    bindings: undefined,
    ...options,
  };
  try {
    const where = places(settings);
    return await Game.open(where.server, await loadRuntime(where, settings.notify), settings);
  } catch (error) {
    settings.notify(error.message);
    throw error;
  }
}
