// Package components is the stock data of a 3D game. The stock systems work on it, and a game may
// use all, some or none of it beside components of its own.
//
//   - Where things are: [Transform], [Rotation].
//   - How they move, which also steers dead reckoning: [Velocity], [Acceleration], [Spin].
//   - What state they are in: [Health], [Flags].
//   - What they touch: [Collider], [Solid], [Hitboxes].
//   - What they are fixed to or ride on: [Attachment], [Rider], [Platform].
//   - What flies: [Projectile].
//   - What a player asks for: [Input].
//
// Units are metres and seconds, and Y is up. A component reaches clients only once the game names
// it in netsys.Replicate.
package components
