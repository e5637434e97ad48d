// The page's copy of the client's world. Each frame brings only what may have changed; frame.go in the
// bridge gives the order of the numbers.

import { Reader, Type, find } from './types.js';

const statuses = ['connecting', 'playing', 'lost', 'closed'];
// News piles up while a tab is hidden. Beyond this many, the oldest events go.
const maxEvents = 1024;

export class World {
  entities = new Map();
  status = 'connecting';
  player = 0;
  team = 0;
  controlled;
  followed;
  viewpoint;
  serverTime = 0;
  viewTime = 0;

  // The news since forget was last called.
  appeared = new Set();
  vanished = new Set();
  replaced = [];
  events = [];
  cues = [];
  cancelledCues = [];
  corrections = [];
  shots = [];

  types;
  #byComponent = new Map();
  #prototype;

  // begin takes the types of a new client, whose entities have nothing to do with the last one's.
  begin({ schema, unreplicated }) {
    for (const id of [...this.entities.keys()]) this.#remove(id);
    this.types = Object.fromEntries(Object.entries(schema).map(([kind, list]) => [kind, list.map((type, i) => new Type(type, i))]));
    for (const { name } of this.types.components) {
      if (!this.#byComponent.has(name)) this.#byComponent.set(name, new Set());
    }
    // Reading a component that never leaves the server is a mistake that undefined would not explain. An unexported
    // one is left out, since its name may well be one that the page uses for something of its own.
    this.#prototype = {};
    for (const name of unreplicated.filter((n) => /^[A-Z]/.test(n) && !this.#byComponent.has(n))) {
      Object.defineProperty(this.#prototype, name, {
        configurable: true,
        get: () => find(this.types.components, name, 'replicated component'),
        set(value) { Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true }); },
      });
    }
  }

  having(component) {
    return this.#byComponent.get(component);
  }

  forget() {
    this.appeared.clear();
    this.vanished.clear();
    this.replaced = [];
    this.events = [];
    this.cues = [];
    this.cancelledCues = [];
    this.corrections = [];
    this.shots = [];
  }

  read(bytes) {
    const r = new Reader(new Float64Array(bytes.buffer));
    this.status = statuses[r.number()];
    this.player = r.number();
    this.team = r.number();
    const controlled = r.number();
    const followed = r.number();
    const viewpoint = r.number();
    this.serverTime = r.number();
    this.viewTime = r.number();
    for (let n = r.number(); n > 0; n--) this.#remove(r.number());
    for (let n = r.number(); n > 0; n--) this.replaced.push({ standIn: r.number(), entity: r.number() });
    for (let n = r.number(); n > 0; n--) this.#readEntity(r);
    for (let n = r.number(); n > 0; n--) {
      const type = this.types.events[r.number()];
      this.events.push({ type: type.name, value: type.read(r) });
    }
    for (const list of [this.cues, this.cancelledCues]) {
      for (let n = r.number(); n > 0; n--) {
        const type = this.types.cues[r.number()];
        list.push({ type: type.name, entity: r.number(), value: type.read(r) });
      }
    }
    for (let n = r.number(); n > 0; n--) this.corrections.push({ entity: r.number(), size: r.number(), teleport: r.number() !== 0 });
    for (let n = r.number(); n > 0; n--) this.shots.push({ weapon: r.string(), from: r.vector(), move: r.vector() });
    for (const list of [this.events, this.cues, this.cancelledCues, this.corrections, this.replaced, this.shots]) list.splice(0, list.length - maxEvents);
    this.controlled = this.entities.get(controlled);
    this.followed = this.entities.get(followed);
    this.viewpoint = this.entities.get(viewpoint);
  }

  #remove(id) {
    const entity = this.entities.get(id);
    if (!entity) return;
    this.entities.delete(id);
    for (const set of this.#byComponent.values()) set.delete(entity);
    // One that came and went between two frames was never seen.
    if (!this.appeared.delete(entity)) this.vanished.add(entity);
  }

  #add(id) {
    const entity = { __proto__: this.#prototype, id, owner: 0, team: 0, stale: false, serverPosition: null };
    this.entities.set(id, entity);
    this.appeared.add(entity);
    return entity;
  }

  #readEntity(r) {
    const id = r.number();
    const entity = this.entities.get(id) ?? this.#add(id);
    entity.owner = r.number();
    entity.team = r.number();
    entity.stale = r.number() !== 0;
    const predicted = r.number() !== 0;
    if (!this.#byComponent.has('predicted')) entity.predicted = predicted; // a game's own component keeps the name
    const placed = r.number() !== 0;
    const position = r.vector(entity.serverPosition ?? {});
    entity.serverPosition = placed ? position : null;

    // The components come in the schema's order, so any that are passed over are gone.
    let left = r.number();
    let next = left > 0 ? r.number() : -1;
    for (const type of this.types.components) {
      const { name } = type;
      if (type.index === next) {
        if (!entity[name]) this.#byComponent.get(name).add(entity);
        entity[name] = type.read(r, entity[name]);
        next = --left > 0 ? r.number() : -1;
      } else if (entity[name]) {
        this.#byComponent.get(name).delete(entity);
        entity[name] = undefined;
      }
    }
  }
}
