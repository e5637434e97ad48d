// Package systems is the stock logic of a 3D game, over the stock components. It uses netsys as any game
// does, so a game can copy a system and change it.
//
//   - Run, jump, crouch, slide and climb stairs, in a predicted step: [Movement.Walk].
//   - Ride what moves and turns: [AddPlatforms].
//   - Keep entities apart, and learn which touch: [AddCollision].
//   - Fire rockets that the shooter sees at once: [NewLauncher].
//   - Hide what is behind walls from a client: [LineOfSight].
//
// All of it gives the same bits on every platform.
package systems
