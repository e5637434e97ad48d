// Finds the game's types by the names that they have in Go.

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
