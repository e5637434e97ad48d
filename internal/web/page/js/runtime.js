// Loads the WebAssembly client, once for the page.

import { GameError, ask, unreachable } from './errors.js';

let loading;
let listener;

// loadRuntime resolves to the Go function that opens a client. The latest caller is told of progress.
export function loadRuntime(server, notify) {
  listener = notify;
  loading ??= load(server).catch((error) => {
    loading = undefined;
    throw error instanceof GameError ? error : new GameError('failed', `The game's client did not load: ${error.message}`);
  });
  return loading;
}

async function load(server) {
  if (typeof WebAssembly !== 'object') {
    throw new GameError('unsupported', 'This browser has no WebAssembly, which the game needs. Switch it on, or try another browser.');
  }
  await awaitBuild(server);
  listener('Loading…');
  const [download] = await Promise.all([fetch(new URL('retick/client.wasm', server)), import(new URL('retick/wasm_exec.js', server))]).catch(unreachable);
  const go = new globalThis.Go();
  const { instance } = await WebAssembly.instantiateStreaming(download, go.importObject);
  const open = await new Promise((resolve, reject) => {
    globalThis.retickStarted = resolve;
    go.run(instance).then(() => reject(new Error('it ended without calling client.Main')), reject);
  });
  delete globalThis.retickStarted;
  listener('');
  return open;
}

// The server holds each question for a while, so this loop needs no pause.
async function awaitBuild(server) {
  for (;;) {
    const { state, message } = await ask(new URL('retick/status', server));
    if (state === 'ready') return;
    if (state !== 'building') throw new GameError('no client', message);
    listener(message);
  }
}
