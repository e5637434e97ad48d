// Package gltf reads a level's geometry from a glTF 2.0 file, such as Blender exports.
//
//   - Read a .gltf or a .glb: [Load].
//   - Give the game its walls: pass [Level.Mesh] to Game.SetLevel.
//   - Find spawn points and other places: [Level.MarkersWithPrefix].
//   - Leave decoration out: [Options.Skip].
//
// A file gives the same bits on amd64, arm64 and WebAssembly. The page docs/writing/levels.md says what is read,
// what is ignored and what the limits are.
package gltf
