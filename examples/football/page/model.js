// The game as the page sees it: the components of ../game, and the part of retick.js that is used here.

/**
 * @typedef {{X: number, Y: number, Z: number}} Vec3
 * @typedef {{Transform: {Position: Vec3}, Rotation: {Value: Vec3 & {W: number}}, Velocity: {Linear: Vec3}}} Rigid
 * @typedef {Rigid & {Body: {Radius: number}}} Ball
 * @typedef {Rigid & {team: number, Car: {Wheel: number, Fuel: number, Boosting: boolean, Flip: number, Wait: number}, Driver: {Name: string}}} Car
 * @typedef {{Blue: number, Orange: number, Seconds: number, Scored: number, Over: boolean}} Match
 * @typedef {{Throttle: number, Steer: number, Jump: boolean, Boost: boolean}} Input
 * @typedef {{At: Vec3, Speed: number}} Thud
 * @typedef {{Car: Car, Ball: Ball, Match: {Match: Match}}} Having
 * @typedef {{rtt: number, inputDelay: number, predictedEntities: number, rollbacks: number, bytesDown: number}} Stats
 */

/**
 * @typedef {object} Game
 * @property {Float32Array} triangles
 * @property {<Name extends keyof Having>(component: Name) => Set<Having[Name]>} having
 * @property {Car | undefined} controlled
 * @property {boolean} spectating
 * @property {(type: 'Thud') => {entity: number, value: Thud}[]} cuesOf
 * @property {{entity: number, distance: number, teleport: boolean}[]} corrections
 * @property {() => Stats} stats
 * @property {(type: 'Input', value: Input) => void} setInput
 * @property {(link: {rtt: number}) => void} setLink
 * @property {(switches: {unpredicted: string[]}) => void} setSwitches
 * @property {(frame: (time: number) => void) => void} run
 */

export const blue = 1;
export const orange = 2;

/** @type {Record<number, {name: string, color: string, rgb: number[]}>} */
export const teams = {
  [blue]: { name: 'Blue', color: '#49a8ff', rgb: [0.16, 0.52, 1] },
  [orange]: { name: 'Orange', color: '#ff9838', rgb: [1, 0.5, 0.12] },
};

// Where to paint the lines and the posts, as in ../pitch/shape.go.
export const goal = { line: 42, halfWidth: 8.5, height: 7 };

/** @param {Game} game */
export const matchOf = (game) => game.having('Match').values().next().value?.Match;

/** @param {Rigid} body */
export const placeOf = ({ Transform: { Position: { X, Y, Z } } }) => [X, Y, Z];

/**
 * loudness is that of a thud, from 0 to 1.
 * @param {Thud} thud
 */
export const loudness = ({ Speed }) => Math.min(Speed / 25, 1);
