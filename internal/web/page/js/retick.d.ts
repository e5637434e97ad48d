// The types of retick.js. docs/drawing/browser.md describes what is behind them, and docs/drawing/typescript.md how to use them.

export interface Vec2 {
  X: number;
  Y: number;
}

export interface Vec3 {
  X: number;
  Y: number;
  Z: number;
}

export interface Quat {
  X: number;
  Y: number;
  Z: number;
  W: number;
}

/** A game's types by their names in Go. The game's `bindings` command writes one that fits it. */
export interface Schema {
  components: object;
  inputs: object;
  events: object;
  cues: object;
  commands: object;
}

/** The schema of a page that has no bindings, in which any name passes. */
export type Untyped = Record<keyof Schema, Record<string, Record<string, unknown>>>;

/** What the `bindings` command exports, to pass to `connect`. */
export interface Bindings<S extends Schema> {
  readonly hash: string;
  /** It is never set, and only carries the type. */
  readonly schema?: S;
}

/** A value to send. A field that is left out is zero, and a list can be any array. */
export type Sent<T> =
  T extends Map<infer K, infer V> ? ReadonlyMap<K, Sent<V>> :
  T extends ArrayLike<infer Item> & object ? ArrayLike<Sent<Item>> :
  T extends object ? { [Field in keyof T]?: Sent<T[Field]> } :
  T;

export interface EntityState {
  readonly id: number;
  readonly owner: number;
  readonly team: number;
  readonly stale: boolean;
  readonly predicted: boolean;
  /** Where the newest snapshot has it. A 2D position is its X and Z. */
  readonly serverPosition: Vec3 | null;
}

/** An entity that is sure to have the components C, and may have any of the others. */
export type Entity<S extends Schema = Untyped, C extends keyof S['components'] = never> =
  EntityState & Readonly<Partial<S['components']> & Pick<S['components'], C>>;

export type GameEvent<S extends Schema, Name extends keyof S['events'] = keyof S['events']> =
  Name extends unknown ? { type: Name; value: S['events'][Name] } : never;

export type Cue<S extends Schema, Name extends keyof S['cues'] = keyof S['cues']> =
  Name extends unknown ? { type: Name; entity: number; value: S['cues'][Name] } : never;

export interface Ticket {
  token: string;
  secret: string;
}

export interface Places {
  /** The server's HTTP address. By default it is the one that retick.js was loaded from, so a bundled page must set it. */
  server?: string | URL;
  /** The address of a folder that the game's `wasm` command wrote. By default the client comes from the server. */
  wasm?: string | URL;
}

export interface Options<S extends Schema = Untyped> extends Places {
  /** Gives the game its types. With bindings that no longer fit, `connect` rejects with the reason `stale bindings`. */
  bindings?: Bindings<S>;
  name?: string;
  session?: string;
  spectate?: boolean;
  transport?: 'auto' | 'webtransport' | 'websocket';
  /** From your backend. By default the server is asked for a guest's. */
  ticket?: Ticket;
  /** Gets progress and errors, and '' to clear them. By default they are shown in a banner. */
  notify?: (text: string) => void;
  /** Is called once for each level that the page is to show. The server waits for its promise before an announced level begins. */
  loadLevel?: (name: string) => unknown;
}

export interface Box {
  Min: Vec3;
  Max: Vec3;
}

export interface Level extends ReadonlyArray<Box> {
  readonly bounds: Box | null;
  readonly triangles: Float32Array;
}

export interface Hitbox {
  name: string;
  shape: 'sphere' | 'capsule' | 'box';
  center: [number, number, number];
  half: [number, number, number];
  radius: number;
  rotation: [number, number, number, number];
}

export interface Hit {
  /** An id, or 0 for the level. */
  entity: number;
  part: string;
  point: Vec3;
  normal: Vec3;
  distance: number;
}

/** The fields of client.Stats, with times in milliseconds. */
export interface Stats {
  rtt: number;
  jitter: number;
  lossDown: number;
  lossUp: number;
  bytesDown: number;
  bytesUp: number;
  packetsDown: number;
  packetsUp: number;
  snapshots: number;
  fullSnapshots: number;
  checksumMismatches: number;
  droppedPackets: number;
  reconnects: number;
  resyncs: number;
  corrections: number;
  unexplainedCorrections: number;
  viewDelay: number;
  bufferDepth: number;
  bufferSpan: number;
  inputSlack: number;
  pendingInputs: number;
  predictedEntities: number;
  rollbacks: number;
  inputDelay: number;
  rateLimit: number;
  datagramLimit: number;
  stalledFrames: number;
  lateInputs: number;
}

/** A simulated link. Times are in milliseconds, loss runs from 0 to 1, and rates are in bits a second. */
export interface Link {
  rtt?: number;
  jitter?: number;
  loss?: number;
  downRate?: number;
  upRate?: number;
  queue?: number;
  mtu?: number;
}

export interface Switches<S extends Schema = Untyped> {
  prediction?: boolean;
  interpolation?: boolean;
  lagCompensation?: boolean;
  unpredicted?: (keyof S['components'])[];
}

export interface Game<S extends Schema = Untyped> {
  /** Sets the controls until they are set again. */
  setInput<Name extends keyof S['inputs']>(type: Name, value: Sent<S['inputs'][Name]>): void;
  /** Queues a reliable command, and reports whether it could. */
  send<Name extends keyof S['commands']>(type: Name, value?: Sent<S['commands'][Name]>): boolean;
  /** Runs one frame. */
  update(): void;
  /** Calls `update` and then the callback, in every animation frame. */
  run(frame: (time: number) => void): void;
  follow(player: number): void;
  ray(from: Vec3, move: Vec3): Hit | null;
  close(): void;

  readonly entities: ReadonlyMap<number, Entity<S>>;
  /** The live set of the entities that have a component. */
  having<Name extends keyof S['components']>(component: Name): ReadonlySet<Entity<S, Name>>;
  readonly controlled: Entity<S> | undefined;
  readonly followed: Entity<S> | undefined;
  readonly viewpoint: Entity<S> | undefined;

  // These are the news since the last update.
  readonly appeared: ReadonlySet<Entity<S>>;
  readonly vanished: ReadonlySet<Entity<S>>;
  readonly replaced: readonly { standIn: number; entity: number }[];
  readonly events: readonly GameEvent<S>[];
  eventsOf<Name extends keyof S['events']>(type: Name): S['events'][Name][];
  readonly cues: readonly Cue<S>[];
  cuesOf<Name extends keyof S['cues']>(type: Name): Cue<S, Name>[];
  readonly cancelledCues: readonly Cue<S>[];
  readonly corrections: readonly { entity: number; distance: number; teleport: boolean }[];
  readonly shots: readonly { weapon: string; from: Vec3; move: Vec3 }[];

  readonly status: 'playing' | 'lost' | 'closed';
  readonly error: GameError | null;
  /** When it rises, forget all that the page knew of players, entities and shots. */
  readonly joins: number;
  readonly player: number;
  readonly team: number;
  readonly spectating: boolean;
  readonly transport: 'webtransport' | 'websocket';
  readonly tickRate: number;
  readonly snapshotEvery: number;
  readonly maxPlayers: number;
  readonly params: Readonly<Record<string, string>>;
  readonly schema: Record<keyof Schema, { name: string; fields: { name: string; kind: string; max: number }[] }[]>;
  readonly serverTime: number;
  readonly viewTime: number;
  /** That of the level which is shown, or '' in a game that has only one. */
  readonly levelName: string;
  /** The name of the level that is announced, or ''. */
  readonly nextLevel: string;
  /** The player's surroundings have all come, so a loading screen can go. */
  readonly arrived: boolean;
  readonly level: Level;
  readonly triangles: Float32Array;
  readonly hitboxes: readonly (readonly Hitbox[])[];

  stats(): Stats;
  setLink(changes: Link): void;
  setSwitches(changes: Switches<S>): void;
  explainShots(after?: number): Promise<Record<string, unknown>[]>;
}

/** Why a game could not begin or go on. Show its message as text: the server wrote part of it. */
export class GameError extends Error {
  constructor(reason: string, detail?: string);
  /** A word for programs, such as `full`, `outdated`, `unreachable` or `stale bindings`. */
  readonly reason: string;
}

export interface KeyControls {
  /** Whether any of the keys is held. */
  down(...codes: string[]): boolean;
  /** It is -1 while one of the first keys is held, 1 for one of the second, and 0 for both or neither. */
  axis(minus: string[], plus: string[]): number;
}

export interface TouchOptions {
  surface?: HTMLElement;
  look?: boolean;
  buttons?: string[];
}

export interface TouchState {
  x: number;
  y: number;
  lookX: number;
  lookY: number;
  held: Set<string>;
}

/** Loads the client, joins, and resolves once there is a world to draw. It rejects with a GameError. */
export function connect<S extends Schema = Untyped>(options?: Options<S>): Promise<Game<S>>;

/** Only loads the client, for a page that shows a menu first. */
export function preload(notify?: (text: string) => void, places?: Places): Promise<void>;

/** Follows the keyboard, apart from what is typed into a text field. Keys are named as in `KeyboardEvent.code`. */
export function keyControls(): KeyControls;

/** Adds a stick and buttons for a touch screen. Call `read` once in each frame. */
export function touchControls(options?: TouchOptions): { read(): TouchState };

/** Keeps a text field to what fits in a string with that bound in bytes. */
export function limitBytes(field: HTMLInputElement | HTMLTextAreaElement, max: number): void;
