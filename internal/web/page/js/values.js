// Turns the game's values, as package flat lays them out, into objects with the names that they have in Go, and back.

/**
 * @typedef {object} Layout
 * @property {string} kind
 * @property {number} size is in bytes.
 * @property {number} min with max, is a number's range if max is the greater.
 * @property {number} max
 * @property {number} length is an array's, or the bound of a string, a list or a map.
 * @property {number} first is where the first item lies.
 * @property {boolean} bulk
 * @property {{name: string, offset: number, layout: Layout}[]} members
 * @property {Layout} item
 */

/**
 * @typedef {object} Codec
 * @property {(view: DataView, at: number, old?: unknown, size?: number) => unknown} read fills the old value in place if that is a
 *   struct or a fixed array, so that an entity that moves makes no garbage. With a size it reads only the start of a struct.
 * @property {(view: DataView, at: number, value: unknown) => void} write takes any value at all, and zeroed memory.
 */

const decoder = new TextDecoder();
const encoder = new TextEncoder();
// This is schema.MaxEntities. With it an id fits into the 53 bits that a number holds exactly.
const maxEntities = 2 ** 20;

/**
 * @param {DataView} view
 * @param {number} at
 */
export const entityAt = (view, at) => view.getUint32(at + 4, true) * maxEntities + view.getUint32(at, true);

/**
 * @param {DataView} view
 * @param {number} at
 * @param {number} length
 */
export const textAt = (view, at, length) => decoder.decode(new Uint8Array(view.buffer, at, length));

/**
 * @param {DataView} view
 * @param {number} at
 */
export function vectorAt(view, at, into = { X: 0, Y: 0, Z: 0 }) {
  into.X = view.getFloat32(at, true);
  into.Y = view.getFloat32(at + 4, true);
  into.Z = view.getFloat32(at + 8, true);
  return into;
}

/** @param {unknown} value */
const numberOf = (value) => Number(value) || 0;

/**
 * @typedef {new (buffer: ArrayBuffer) => ArrayLike<number>} ArrayType
 * @type {Record<string, [ArrayType, (v: DataView, at: number) => number, (v: DataView, at: number, n: number) => void]>}
 */
const numbers = {
  int1: [Int8Array, (v, at) => v.getInt8(at), (v, at, n) => v.setInt8(at, n)],
  uint1: [Uint8Array, (v, at) => v.getUint8(at), (v, at, n) => v.setUint8(at, n)],
  int2: [Int16Array, (v, at) => v.getInt16(at, true), (v, at, n) => v.setInt16(at, n, true)],
  uint2: [Uint16Array, (v, at) => v.getUint16(at, true), (v, at, n) => v.setUint16(at, n, true)],
  int4: [Int32Array, (v, at) => v.getInt32(at, true), (v, at, n) => v.setInt32(at, n, true)],
  uint4: [Uint32Array, (v, at) => v.getUint32(at, true), (v, at, n) => v.setUint32(at, n, true)],
  int8: [Float64Array, (v, at) => v.getInt32(at + 4, true) * 2 ** 32 + v.getUint32(at, true), (v, at, n) => v.setBigInt64(at, BigInt(n), true)],
  uint8: [Float64Array, (v, at) => v.getUint32(at + 4, true) * 2 ** 32 + v.getUint32(at, true), (v, at, n) => v.setBigUint64(at, BigInt(n), true)],
  float4: [Float32Array, (v, at) => v.getFloat32(at, true), (v, at, n) => v.setFloat32(at, n, true)],
  float8: [Float64Array, (v, at) => v.getFloat64(at, true), (v, at, n) => v.setFloat64(at, n, true)],
};

/**
 * integer writes the nearest one that the field can hold. Wrapping would turn 200% forward into backward.
 * @param {Layout} layout
 * @returns {Codec}
 */
function integer({ kind, size, min, max }) {
  const [, read, write] = numbers[kind + size];
  const span = 2 ** Math.min(8 * size, 54); // a number is exact to 53 bits and a sign
  const lowest = kind === 'int' ? -span / 2 : 0;
  const [low, high] = max > min ? [min, max] : [lowest, lowest + span - 1];
  return { read, write: (view, at, value) => write(view, at, Math.min(Math.max(Math.round(numberOf(value)), low), high)) };
}

/**
 * @param {Layout} layout
 * @param {object} [blank] stands for what is left out.
 * @returns {Codec}
 */
function struct({ members, size: whole }, blank = {}) {
  const parts = members.map(({ name, offset, layout }) => ({ name, offset, codec: codecOf(layout) }));
  /** @param {unknown} value */
  const fields = (value) => /** @type {Record<string, unknown>} */ (value ?? {});
  return {
    read(view, at, old, size = whole) {
      const value = fields(old);
      for (const { name, offset, codec } of parts) {
        if (offset < size) value[name] = codec.read(view, at + offset, old === undefined ? undefined : value[name]);
      }
      return value;
    },
    write(view, at, value) {
      for (const { name, offset, codec } of parts) codec.write(view, at + offset, fields(value)[name] ?? fields(blank)[name]);
    },
  };
}

/**
 * sequence is an array or a list. One that is bulk is a new object whenever it crosses, by which a page knows that it has changed.
 * @param {Layout} layout
 * @returns {Codec}
 */
function sequence({ kind, length, first, item, bulk }) {
  const codec = codecOf(item);
  const typed = bulk ? numbers[item.kind + item.size]?.[0] : undefined;
  return {
    read(view, at, old) {
      const count = kind === 'array' ? length : view.getUint32(at, true);
      if (typed && item.size === 8) return new Float64Array(count).map((_, i) => Number(codec.read(view, at + first + 8 * i)));
      if (typed) return new typed(/** @type {ArrayBuffer} */ (view.buffer).slice(at + first, at + first + count * item.size));
      const items = !bulk && Array.isArray(old) ? old : [];
      for (let i = 0; i < count; i++) items[i] = codec.read(view, at + first + i * item.size, items[i]);
      return items;
    },
    write(view, at, value) {
      const given = /** @type {unknown[]} */ (value ?? []);
      const items = kind === 'array' ? given : Array.from(given);
      if (kind !== 'array') {
        if (items.length > length) throw new RangeError(`a ${kind} has ${items.length} items, and its bound is ${length}; shorten it`);
        view.setUint32(at, items.length, true);
      }
      const count = kind === 'array' ? length : items.length;
      for (let i = 0; i < count; i++) codec.write(view, at + first + i * item.size, items[i]);
    },
  };
}

/** @type {Record<string, (layout: Layout) => Codec>} */
const kinds = {
  int: integer,
  uint: integer,
  struct,
  quat: (layout) => struct(layout, { W: 1 }),
  array: sequence,
  list: sequence,
  bool: () => ({ read: (view, at) => view.getUint8(at) !== 0, write: (view, at, value) => view.setUint8(at, Number(numberOf(value) >= 0.5)) }),
  float({ size }) {
    const [, read, write] = numbers[`float${size}`];
    return { read, write: (view, at, value) => write(view, at, numberOf(value)) };
  },
  angle: () => ({ read: numbers.float4[1], write: (view, at, value) => view.setFloat32(at, numberOf(value) % (2 * Math.PI), true) }),
  entity: () => ({
    read: entityAt,
    write(view, at, value) {
      const id = Math.min(Math.max(numberOf(value), 0), 2 ** 53);
      view.setUint32(at, id % maxEntities, true);
      view.setUint32(at + 4, id / maxEntities, true);
    },
  }),
  string: ({ length, first }) => ({
    read: (view, at) => textAt(view, at + first, view.getUint32(at, true)),
    // encodeInto stops before a character that does not fit.
    write: (view, at, value) => view.setUint32(at, encoder.encodeInto(String(value ?? ''), new Uint8Array(view.buffer, at + first, length)).written, true),
  }),
  map(layout) {
    const entries = sequence(layout);
    return {
      read: (view, at) => new Map(/** @type {{Key: unknown, Value: unknown}[]} */ (entries.read(view, at)).map(({ Key, Value }) => [Key, Value])),
      write(view, at, value) {
        const pairs = value instanceof Map ? [...value] : Object.entries(value ?? {});
        entries.write(view, at, pairs.map(([Key, Value]) => ({ Key, Value })));
      },
    };
  },
};

/** @param {Layout} layout */
const codecOf = (layout) => kinds[layout.kind](layout);

// A Type is a component, an input, an event, a cue or a command.
export class Type {
  #layout;
  #codec;

  /**
   * @param {{name: string, role: string, layout: Layout}} described
   * @param {number} id
   */
  constructor({ name, role, layout }, id) {
    this.name = name;
    this.role = role;
    this.id = id;
    this.#layout = layout;
    this.#codec = codecOf(layout);
    this.read = this.#codec.read;
  }

  /**
   * write gives the bytes of a value. A field that is left out is zero.
   * @param {object} value
   */
  write(value) {
    const names = this.#layout.members.map(({ name }) => name);
    for (const key of Object.keys(value)) {
      if (!names.includes(key)) throw new TypeError(`${this.name} has no field ${key}; it has ${names.join(', ')}`);
    }
    const bytes = new Uint8Array(this.#layout.size);
    this.#codec.write(new DataView(bytes.buffer), 0, value);
    return bytes;
  }
}
