// Gives each kind of entity, which is a set of components, a colour and a name.

const palette = ['#5fd69b', '#ffc857', '#c9a0ff', '#ff8fb8', '#e09a5c', '#7fe0dc', '#c5dc5a', '#8fa8ff'];
const playerColor = '#ffffff';

// It remembers the kinds that are gone, or colours and names would change with each rocket.
export class Kinds {
  #colors = new Map();
  #uses = new Map(); // how many kinds have each component
  #next = 0;

  label({ kinds, players }, componentNames) {
    const bodies = new Set(players.map((player) => player.body?.index));
    for (const kind of kinds) kind.color = this.#colors.get(kind.components.join()) ?? this.#meet(kind, bodies.has(kind.first));
    // The component that the fewest kinds have says the most about one, so it goes first.
    const rarestFirst = (a, b) => this.#uses.get(a) - this.#uses.get(b);
    for (const kind of kinds) kind.name = kind.components.toSorted(rarestFirst).map((i) => componentNames[i]).join(', ') || 'no components';
  }

  #meet({ components, placed }, isBody) {
    const color = !placed ? 'transparent' : isBody ? playerColor : palette[this.#next++ % palette.length];
    this.#colors.set(components.join(), color);
    for (const component of components) this.#uses.set(component, (this.#uses.get(component) ?? 0) + 1);
    return color;
  }
}
