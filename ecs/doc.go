// Package ecs stores a game's entities. A component is a value of any Go type,
// and entities with the same set of components share a table that keeps each
// component contiguous.
//
// # Tasks
//
//   - Create entities: [View.Spawn]. Destroy them: [World.Despawn].
//   - Do that to many at once: [Columns.Spawn], [View.DespawnAll].
//   - Loop over entities: [View.All], or [Columns.All] for whole slices.
//   - Look one up: [View.Get], [Component.Get], [World.Alive].
//   - Add or remove a component: [Component.Set], [Component.Remove].
//   - Keep one value for the whole world: [Singleton].
//   - Match with or without a component: the tags described at [View].
//   - Roll back: [World.Save], [World.Restore].
//
// # Pointers
//
// A structural change is a spawn, a despawn, or a component added or removed.
// It can move other entities, so component pointers and slices last only until
// the next such change is applied, or the next Restore. Keep the [Entity]
// instead, and look it up again.
//
// # Changes inside a loop
//
// Structural changes made inside a loop wait for the outermost loop to end,
// then apply in order. Until then a despawned entity is still alive and still
// visited, a removed component is still there, and an added one is not. A
// spawned entity is alive at once and can be filled in and looked up, but no
// loop visits it yet.
//
// Leaving a loop by break or return ends it. A panic does not: discard a world
// after recovering from a panic in one of its loops.
//
// # Order
//
// The same operations give the same ids and the same loop order, on every
// platform and after a Restore. It is not the order of spawning.
//
// A world and its views belong to one goroutine at a time.
package ecs
