// Package extension is where package cli plugs into a server what only some servers need: Redis, Agones, a
// benchmark's meter. The server so imports none of those, and exports nothing for them.
//
//	config := server.Config{…}
//	extension.Of(&config).OnTick(func(t extension.Tick) { … })
package extension
