// tsc must take all of this, with the bindings of the game sampler, and find each mistake that is marked.

import { connect } from 'retick';
import { bindings } from './sampler';

const game = await connect({ bindings, loadLevel: async (name) => name.length });

game.setInput('Stick', { DX: 1 });
game.send('Toggle');
game.send('Sample', { Grid: [[], [{}, { N: 4 }]], Short: { First: 'a' }, class: 1 });
game.send('Order', { Units: [1], Rows: [[1], new Int16Array(2)], Items: [{ Name: 'rope' }], Stock: new Map([['tar', 1]]), Seen: new Map([[1, {}]]) });
game.setSwitches({ unpredicted: ['Lamp'] });
export const numbers: (number | undefined)[] = [
  ...[...game.having('Lamp')].map((entity) => entity.Lamp.Watts),
  game.controlled?.Transform?.Position.X,
  game.eventsOf('Sample')[0].Spin.W,
  game.eventsOf('Order')[0].Stock.get('tar'),
  ...[...game.having('Raft')].map(({ Raft }) => Raft.Deck.subarray(1)[0]),
  game.cuesOf('Honk')[0].value.Pitch,
  ...game.events.map((event) => (event.type === 'Sample' ? event.value.Big : 0)),
];

// @ts-expect-error: a misspelt component
game.having('Lump');
// @ts-expect-error: a misspelt component of an entity
game.controlled?.Lump;
// @ts-expect-error: a component that the entity may lack
game.controlled?.Lamp.Watts;
// @ts-expect-error: a misspelt field
game.setInput('Stick', { DY: 1 });
// @ts-expect-error: a field of the wrong type
game.send('Sample', { Text: 1 });
// @ts-expect-error: a field of a command that has none
game.send('Toggle', { On: true });
// @ts-expect-error: an item of the wrong type
game.send('Order', { Units: ['one'] });
// @ts-expect-error: a command is no input
game.setInput('Toggle', {});
// @ts-expect-error: a cue is no event
game.eventsOf('Honk');

// With no bindings, any name passes.
const untyped = await connect();
untyped.setInput('Anything', { At: 1 });
for (const entity of untyped.having('Anything')) numbers.push(entity.id, Number(entity.Anything?.X));
