// Package store is the untyped archetype store behind package ecs. Entities
// with the same set of components share a [Table], which keeps each component
// in a contiguous column.
//
//   - Name a component type or a table: [World.Register], [World.Table].
//   - Create and destroy entities: [World.Spawn], [World.Despawn].
//   - Do that to many at once: [SpawnColumns], [Query.DespawnAll].
//   - Mirror another world's ids: [World.Reserve], [World.SpawnAt].
//   - Change an entity's components: [World.Add], [World.Remove], [World.Move].
//   - Reach the data: [World.Pointer], [World.Locate], [Table.Bytes].
//   - Loop safely: [World.Lock], [World.Tables], [Query].
//   - Read a view's struct type: [ParseView].
//   - Roll back: [World.Save], [World.Restore].
//
// A structural change is one that adds, removes or moves a row. Pointers and
// slices into a table last until the next such change is applied.
//
// A World belongs to one goroutine at a time.
package store
