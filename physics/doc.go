// Package physics simulates rigid spheres, capsules and boxes, against each other and the level. It is a predicted system that
// keeps nothing outside components, and gives the same bits on every machine. So a client can simulate from any snapshot, and
// what nobody disturbs is never corrected.
//
//   - Add it to a game: [Add]. Choose the bodies that clients predict with netsys.PredictAll or netsys.PredictWithin.
//   - Spawn a body: the view [Rigid], with a [Body] from [Sphere], [Capsule] or [Box].
//   - Push one, in a step or a predicted system: [Rigid.ApplyImpulse], [Rigid.ApplyAngularImpulse].
//   - Learn what touched: [World.Contacts].
//   - Let the stock walker stand on bodies and push them: [Walker], [World.Level].
//
// There are no joints, convex hulls, compound shapes or soft bodies.
package physics
