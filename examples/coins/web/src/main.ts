// Coins in three.js. The page only reads the keys and draws; the rules run in the game's Go client.

import { type Entity, connect, keyControls } from 'retick';
import type { Mesh } from 'three';
import { type Schema, bindings } from './game';
import { addCoin, addRunner, draw } from './scene';

const keys = keyControls();

function show(id: string, text: string) {
  const element = document.getElementById(id);
  if (element) element.textContent = text;
}

// The address is fixed when the page is built. One taken from the page's URL would let a link make it run another's code.
const game = await connect({ server: import.meta.env.VITE_SERVER ?? 'http://127.0.0.1:8080', wasm: import.meta.env.VITE_WASM, bindings });
Object.assign(globalThis, { game }); // to look at in the console

addEventListener('keydown', (event) => event.code === 'Space' && !event.repeat && game.send('Cheer'));

const meshes = new Map<Entity<Schema>, Mesh>();

game.run((time) => {
  game.setInput('Input', { X: keys.axis(['KeyA'], ['KeyD']), Y: keys.axis(['KeyW'], ['KeyS']) });

  for (const entity of game.vanished) {
    meshes.get(entity)?.removeFromParent();
    meshes.delete(entity);
  }
  for (const entity of game.having('Body')) {
    const mesh = meshes.get(entity) ?? (entity.Coin ? addCoin() : addRunner(entity.owner === game.player));
    meshes.set(entity, mesh);
    // A 2D position lies on the ground: its Y is the world's Z.
    mesh.position.set(entity.Body.At.X, 0.6, entity.Body.At.Y);
    if (entity.Coin) mesh.rotation.y = time / 400;
  }
  for (const { Player } of game.eventsOf('Cheered')) show('news', Player === game.player ? 'You cheer.' : `Player ${Player} cheers.`);
  show('score', `Coins: ${game.controlled?.Score?.Coins ?? 0}`);
  draw();
});
