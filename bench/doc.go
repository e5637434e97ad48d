// Package bench times a game's server tick against its budget, from go test -bench.
//
//	func BenchmarkTick(b *testing.B) {
//		bench.Tick(b, bench.Config{Setup: Setup, Bot: Bot, Players: 100})
//	}
//
// The session and the bots are the production ones, with sealed packets, as in the command "bench tick". Only
// the sockets are left out, and game time is virtual, so nothing sleeps and every run plays the same match.
// [Tick] lists the metrics.
package bench
