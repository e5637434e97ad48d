// The page's copy of the client's world. Each frame brings only what may have changed; retick.h describes its bytes.

import { find } from './types.js';
import { Type, entityAt, textAt, vectorAt } from './values.js';

const statuses = ['connecting', 'playing', 'lost', 'closed'];
// News piles up while a tab is hidden. Beyond this many, the oldest events go.
const maxEvents = 1024;
// These are the kinds of record.
const Kind = { vanished: 1, replaced: 2, appeared: 3, state: 4, component: 5, pose: 6, removed: 7, event: 8, cue: 9, cancelledCue: 10, correction: 11, shot: 12, level: 14, nextLevel: 15 };
const recordSize = 16;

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
  arrived = false;
  levelName = '';
  nextLevel = '';
  // These say that the last frame that was read began a level, or announced one.
  levelBegan = false;
  levelAnnounced = false;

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
  #typesById;
  // The records about an entity follow that of its state.
  #current;

  // begin takes the types of a new client, whose entities have nothing to do with the last one's.
  begin({ schema, types, unreplicated }) {
    for (const id of [...this.entities.keys()]) this.#remove(id);
    this.levelName = this.nextLevel = '';
    this.#typesById = types.map((type, id) => new Type(type, id));
    this.types = Object.fromEntries(Object.keys(schema).map((roles) => [roles, this.#typesById.filter(({ role }) => `${role}s` === roles)]));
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

  /** @param {Uint8Array} bytes */
  read(bytes) {
    const view = new DataView(bytes.buffer);
    this.levelBegan = this.levelAnnounced = false;
    for (let at = view.getUint32(4, true), end = view.getUint32(0, true); at < end;) {
      const size = view.getUint32(at, true);
      this.#readRecord(view, at, size);
      at += recordSize + ((size + 7) & ~7);
    }
    for (const list of [this.events, this.cues, this.cancelledCues, this.corrections, this.replaced, this.shots]) list.splice(0, list.length - maxEvents);
    this.status = statuses[view.getUint32(8, true)];
    this.player = view.getUint32(12, true);
    this.team = view.getUint32(16, true);
    this.arrived = view.getUint8(21) !== 0;
    this.controlled = this.entities.get(entityAt(view, 24));
    this.followed = this.entities.get(entityAt(view, 32));
    this.viewpoint = this.entities.get(entityAt(view, 40));
    this.serverTime = view.getFloat64(48, true);
    this.viewTime = view.getFloat64(56, true);
  }

  /**
   * @param {DataView} view
   * @param {number} start
   * @param {number} size is that of the payload.
   */
  #readRecord(view, start, size) {
    const kind = view.getUint16(start + 4, true);
    const type = this.#typesById[view.getUint16(start + 6, true)];
    const id = entityAt(view, start + 8);
    const at = start + recordSize;
    const entity = this.#current;
    switch (kind) {
      case Kind.vanished:
        return this.#remove(id);
      case Kind.replaced:
        return this.replaced.push({ standIn: entityAt(view, at), entity: id });
      case Kind.appeared:
        return this.#add(id);
      case Kind.state:
        return this.#readState(this.entities.get(id), view, at);
      case Kind.component:
      case Kind.pose:
        if (!entity[type.name]) this.having(type.name).add(entity);
        entity[type.name] = type.read(view, at, entity[type.name], size);
        return;
      case Kind.removed:
        this.having(type.name).delete(entity);
        entity[type.name] = undefined;
        return;
      case Kind.event:
        return this.events.push({ type: type.name, value: type.read(view, at) });
      case Kind.cue:
      case Kind.cancelledCue:
        return (kind === Kind.cue ? this.cues : this.cancelledCues).push({ type: type.name, entity: id, value: type.read(view, at) });
      case Kind.correction:
        return this.corrections.push({ entity: id, distance: view.getFloat32(at, true), teleport: view.getUint8(at + 4) !== 0 });
      case Kind.shot:
        return this.shots.push({ weapon: textAt(view, at + 24, size - 25), from: vectorAt(view, at), move: vectorAt(view, at + 12) });
      case Kind.level:
        return Object.assign(this, { levelName: textAt(view, at, size - 1), nextLevel: '', levelBegan: true });
      case Kind.nextLevel:
        return Object.assign(this, { nextLevel: textAt(view, at, size - 1), levelAnnounced: true });
    }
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
  }

  /**
   * @param {Record<string, unknown>} entity
   * @param {DataView} view
   * @param {number} at
   */
  #readState(entity, view, at) {
    this.#current = entity;
    entity.owner = view.getUint32(at, true);
    entity.team = view.getUint32(at + 4, true);
    entity.stale = view.getUint8(at + 8) !== 0;
    if (!this.#byComponent.has('predicted')) entity.predicted = view.getUint8(at + 9) !== 0; // a game's own component keeps the name
    entity.serverPosition = view.getUint8(at + 10) ? vectorAt(view, at + 12, entity.serverPosition ?? undefined) : null;
  }
}
