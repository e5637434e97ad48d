// The game as the page sees it: the components of ../game, and the part of retick.js that is used here.

/**
 * @typedef {{X: number, Y: number}} Vec2
 * @typedef {{id: number, team: number, Body: {At: Vec2, Velocity: Vec2}, Disc: {Radius: number}}} Disc
 * @typedef {Disc & {Car: {Heading: number, Wheel: number, Fuel: number, Boosting: boolean, Wait: number}, Driver: {Name: string}}} Car
 * @typedef {{Half: Vec2, CornerRadius: number, GoalHalfWidth: number, GoalDepth: number}} Pitch
 * @typedef {{Blue: number, Orange: number, Seconds: number, Scored: number, Over: boolean}} Match
 * @typedef {{Throttle: number, Steer: number, Boost: boolean}} Input
 * @typedef {{Car: Car, Ball: Disc, Match: {Match: Match, Pitch: Pitch}}} Having
 * @typedef {{rtt: number, inputDelay: number, predictedEntities: number, rollbacks: number, bytesDown: number}} Stats
 */

/**
 * @typedef {object} Game
 * @property {Map<number, Disc>} entities
 * @property {<Name extends keyof Having>(component: Name) => Set<Having[Name]>} having
 * @property {Car | undefined} controlled
 * @property {number} team
 * @property {boolean} spectating
 * @property {(type: 'Thud') => {entity: number, value: {Speed: number}}[]} cuesOf
 * @property {{entity: number, size: number, teleport: boolean}[]} corrections
 * @property {() => Stats} stats
 * @property {(type: 'Input', value: Input) => void} setInput
 * @property {(link: {rtt: number}) => void} setLink
 * @property {(switches: {unpredicted: string[]}) => void} setSwitches
 * @property {(frame: (time: number) => void) => void} run
 */

export const blue = 1;
export const orange = 2;

/** @type {Record<number, {name: string, color: string}>} */
export const teams = { [blue]: { name: 'Blue', color: '#49a8ff' }, [orange]: { name: 'Orange', color: '#ff9838' } };

/** @param {Game} game */
export const matchOf = (game) => game.having('Match').values().next().value;

/**
 * loudness is that of a thud, from 0 to 1.
 * @param {{Speed: number}} thud
 */
export const loudness = ({ Speed }) => Math.min(Speed / 25, 1);
