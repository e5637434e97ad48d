// Loads the WebAssembly client, once for the page: from the server, or from a folder that the page names.

import { GameError, ask, unreachable } from './errors.js';

/** @type {Map<string, Promise<unknown>>} */
const loading = new Map();
// Go's support code and retickStarted are globals, so clients from different places load in turn.
let previous = Promise.resolve();
let listener;

// loadRuntime resolves to the Go function that opens a client. The latest caller is told of progress.
export function loadRuntime({ server, wasm }, notify) {
  listener = notify;
  const key = String(wasm || server);
  if (!loading.has(key)) {
    const loaded = previous.then(() => load(server, wasm)).catch((error) => {
      loading.delete(key);
      throw error instanceof GameError ? error : new GameError('failed', `The game's client did not load: ${error.message}`);
    });
    loading.set(key, loaded);
    previous = loaded.catch(() => {});
  }
  return loading.get(key);
}

async function load(server, wasm) {
  if (typeof WebAssembly !== 'object') {
    throw new GameError('unsupported', 'This browser has no WebAssembly, which the game needs. Switch it on, or try another browser.');
  }
  if (!wasm) await awaitBuild(server);
  listener('Loading…');
  const support = new URL('wasm_exec.js', wasm || new URL('retick/', server)).href;
  const [download] = await Promise.all([
    wasm ? fetchBuilt(wasm) : fetch(new URL('retick/client.wasm', server)).catch(unreachable),
    import(/* @vite-ignore */ /* webpackIgnore: true */ support).catch(wasm ? () => noClientAt(wasm) : unreachable),
  ]);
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

/** @param {URL} folder */
function noClientAt(folder) {
  throw new GameError('no client', `${folder} does not have the game's client. It must serve the files that the game's wasm command writes.`);
}

/**
 * fetchBuilt gets the module that the wasm command wrote. Some hosts have the browser unpack such a file, and some do not.
 * @param {URL} folder
 */
async function fetchBuilt(folder) {
  const response = await fetch(new URL('client.wasm.gz', folder)).catch(unreachable);
  const file = await response.blob();
  const start = await file.slice(0, 4).text();
  const packed = start.startsWith('\x1f');
  if (!response.ok || !(packed || start === '\0asm')) noClientAt(folder);
  return new Response(packed ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file, { headers: { 'Content-Type': 'application/wasm' } });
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
