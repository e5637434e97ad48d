// Package server hosts a game: many sessions on one UDP port, and an HTTP port on which clients ask to
// join them. Most games get it through package cli; call [Start] to embed it in a program of your own.
//
// Each session has a goroutine and a world of its own, so a panic in the game's code ends that session
// alone. The session "main" always exists. Any other starts when a client names it, and ends when it has
// been empty for a minute.
//
//   - Run a server: [Start], [Config], [Server.URL], [Server.Done].
//   - Stop it: [Server.Shutdown] once its matches are over, or [Server.Close] at once.
//   - Run matches: [Server.StartSession], [Server.EndSession], [Config.OnResult].
//   - Tell a session something from another goroutine: [Server.Post].
//   - Answer the game's calls to its backend: [Config.Handlers].
//   - Keep sessions through a restart: [Config.StateDir].
//   - Serve browsers: [Web].
//   - Admit only a backend's players: [Config.TokenKeys].
//
// # HTTP routes
//
//	GET  /                             how to join
//	POST /join                         {"session", "name"}, both optional → {"addr", "token", "secret", "session"}
//	GET  /sessions                     [{"name", "tick", "players", "spectators"}]
//	GET  /leaderboard                  [{"account", "name", "score"}], the best 100 over all finished sessions
//	GET  /address                      {"addr"}, the UDP address for clients
//	GET  /healthz                      200, unless a session is stuck and no other has players
//	GET  /readyz                       200, unless it is starting or shutting down, or main is stuck
//	GET  /metrics                      for Prometheus; it needs the operator key if there is one
//
// With Config.TokenKeys there are no guests: /join is off, only the operator lists sessions and scores and
// starts sessions, and a backend issues tickets with package ticket. docs/running/operating.md has the whole story.
//
// These need Config.OperatorKey. Without one, they answer only requests made on the server's machine:
//
//	POST /sessions                     {"name", "params"}, both optional → {"name", "addr"}
//	DELETE /sessions/NAME              {"reason"}, optional
//	GET  /sessions/NAME/players        [{"player", "account", "connected", "rtt_ms", "loss", ...}]
//	POST /sessions/NAME/kick           {"account"} or {"player"}, and optionally "reason"
//	GET  /debug/pprof/                 profiles, for go tool pprof
//	GET  /sessions/NAME                the session's counts, and the datagrams that the server dropped
//	GET  /sessions/NAME/shots          {"shots": [...]}, the latest, oldest first
//	GET  /sessions/NAME/shots/ID       one shot
//	GET  /sessions/NAME/shots/ID.svg   its picture
//
// A request that is refused gets {"reason", "error"}: a word or two for programs, and a sentence for people.
package server
