// The game as the page sees it: the components of ../game, and the part of retick.js that is used here.

/**
 * @typedef {{X: number, Y: number}} Vec2
 * @typedef {{team: number, Body: {At: Vec2}, Unit: {Number: number, Health: number, Reload: number, Target: number}}} Unit
 * @typedef {{team: number, Army: {Camp: Vec2, Kills: number, Player: number, Name: string}}} Army
 * @typedef {{Unit: Unit, Army: Army, Field: {Field: {Half: number}}}} Having
 * @typedef {{To: Vec2, First: number, Units: number[]}} Order
 */

/**
 * @typedef {object} Game
 * @property {<Name extends keyof Having>(component: Name) => Set<Having[Name]>} having
 * @property {Map<number, Unit>} entities
 * @property {number} team
 * @property {boolean} spectating
 * @property {() => {bytesDown: number, inputDelay: number, checksumMismatches: number}} stats
 * @property {(type: 'Order', value: Order) => boolean} send
 * @property {(frame: (time: number) => void) => void} run
 */

// As in ../game.
export const maxOrdered = 200;
export const reloadTicks = 10;

/**
 * reachOf is how far the picture goes from the middle of the field, in metres.
 * @param {Game} game
 */
export const reachOf = (game) => (game.having('Field').values().next().value?.Field.Half ?? 0) + 2;

/**
 * @param {Game} game
 * @param {number} team
 */
export const colorOf = (game, team) => (team === game.team ? 'white' : `hsl(${team * 45} 85% 62%)`);
