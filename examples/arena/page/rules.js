// What the page must know of the Go side, and the schema does not say.

// components.Button
export const Button = { jump: 1, crouch: 2, reload: 4, fire: 16, altFire: 32, melee: 64 };

// components.Flag
const Flag = { alive: 1, crouching: 2, firing: 4 };

export const nameBytes = 24;
export const lineBytes = 120;
export const lineBurst = 4;
export const lineCost = 1050; // a little over the server's, since jitter can bring two lines closer
export const magazine = 30;
export const reloadTime = 1500;
export const crateStrength = 60;
export const blastRadius = 3.5;
export const headRadius = 0.17;

export const isAlive = (fighter) => (fighter.Flags.Bits & Flag.alive) !== 0;
export const isFiring = (fighter) => (fighter.Flags.Bits & Flag.firing) !== 0;
export const heightOf = (fighter) => (fighter.Flags.Bits & Flag.crouching ? 1.2 : 1.8);
export const eyeHeight = (fighter) => heightOf(fighter) - headRadius;
