// Package inspector is the operator's page: a session or a recording from above, with what each player is sent
// and what that costs. It knows a game only by its schema. docs/testing/inspector.md describes the page.
//
//	handler.go    the routes, and page/ the files that a browser gets
//	sessions.go   the sessions on offer, and ended.go what is left of one
//	tap.go        all that runs on a session's ticking goroutine
//	live.go       a running session as a source, meters.go its timings, and traffic.go its bytes
//	recording.go  a recording as a source, and folder.go the files on offer
//	roster.go     who played when
//	shots.go      the search for shots, recorded_shots.go a recording's part in it, and owners.go who is in each
//	world.go      the entities, rebuilt from frames
//	picture.go    one moment as the page gets it, and prediction.go what a player predicts in it
//
// It shows what players must not see, and guards nothing: whoever mounts the handler does.
package inspector
