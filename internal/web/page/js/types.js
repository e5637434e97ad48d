// Turns the game's types into objects with the names that they have in Go, and back. The client writes each
// field as one number, a quaternion as four, and a string as its length and then its bytes.

const decoder = new TextDecoder();
const encoder = new TextEncoder();

export class Reader {
  #numbers;
  #at = 0;

  constructor(numbers) {
    this.#numbers = numbers;
  }

  number() {
    return this.#numbers[this.#at++];
  }

  string() {
    const length = this.number();
    return decoder.decode(Uint8Array.from(this.#numbers.subarray(this.#at, (this.#at += length))));
  }

  vector(into = {}) {
    into.X = this.number();
    into.Y = this.number();
    into.Z = this.number();
    return into;
  }
}

export class Type {
  #fields;
  #keys;

  // A field's name is a path, such as Rows[0].Score.Kills.
  constructor({ name, fields }, index) {
    this.name = name;
    this.index = index;
    this.#fields = fields.map(({ name, kind, max }) => {
      const steps = name.match(/\[\d+\]|[^.[\]]+/g).map((step) => (step[0] === '[' ? Number(step.slice(1, -1)) : step));
      return { kind, max, steps, parents: steps.slice(0, -1), key: steps.at(-1) };
    });
    this.#keys = new Set(this.#fields.map((field) => field.steps[0]));
  }

  #blank() {
    const value = {};
    for (const { steps, parents } of this.#fields) {
      parents.reduce((holder, step, i) => (holder[step] ??= typeof steps[i + 1] === 'number' ? [] : {}), value);
    }
    return value;
  }

  // read fills a value in place, so that an entity that moves makes no garbage.
  read(reader, value = this.#blank()) {
    for (const { kind, parents, key } of this.#fields) {
      let holder = value;
      for (const step of parents) holder = holder[step];
      holder[key] = readField(reader, kind, holder[key]);
    }
    return value;
  }

  // write gives the bytes of a value's numbers. A field that is left out is zero.
  write(value) {
    for (const key of Object.keys(value)) {
      if (!this.#keys.has(key)) throw new TypeError(`${this.name} has no field ${key}; it has ${[...this.#keys].join(', ')}`);
    }
    const numbers = [];
    for (const field of this.#fields) {
      writeField(numbers, field, field.steps.reduce((holder, step) => holder?.[step], value));
    }
    return new Uint8Array(Float64Array.from(numbers).buffer);
  }
}

function readField(reader, kind, old) {
  switch (kind) {
    case 'bool':
      return reader.number() !== 0;
    case 'string':
      return reader.string();
    case 'quat': {
      const quat = reader.vector(old);
      quat.W = reader.number();
      return quat;
    }
    default:
      return reader.number();
  }
}

function writeField(numbers, { kind, max }, value) {
  if (kind === 'string') {
    const bytes = new Uint8Array(max);
    const { written } = encoder.encodeInto(String(value ?? ''), bytes); // it stops before a character that does not fit
    numbers.push(written, ...bytes.subarray(0, written));
  } else if (kind === 'quat') {
    numbers.push(value?.X ?? 0, value?.Y ?? 0, value?.Z ?? 0, value?.W ?? 1);
  } else {
    numbers.push(Number(value ?? 0));
  }
}

const remedies = {
  'replicated component': (name) => `to send it, add netsys.Replicate[${name}](g) to Setup`,
  input: (name) => `to declare it, pass netsys.Predict a step that takes a ${name}`,
  event: (name) => `to declare it, add netsys.NewEvent[${name}](g) to Setup`,
  cue: (name) => `to declare it, add netsys.NewCue[${name}](g) to Setup`,
  command: (name) => `to declare it, add netsys.NewCommand[${name}](g) to Setup`,
};

// find looks a type up by name. If it is missing, it says what there is and what to do.
export function find(types, name, kind) {
  const type = types.find((candidate) => candidate.name === name);
  if (type) return type;
  const known = types.map((t) => t.name).join(', ') || 'none';
  throw new TypeError(`the game has no ${kind} called ${name}; it has ${known}; ${remedies[kind](name)} and restart the server`);
}
