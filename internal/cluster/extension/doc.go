// Package extension is where package cli plugs into a server what only some servers need: Redis, Agones, a
// benchmark's meter. The server so imports none of those, and exports nothing for them.
//
//	config := server.Config{…}
//	seam.Of(&config).OnTick(func(t seam.Tick) { … })
package extension
