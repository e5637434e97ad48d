// Package fleet joins servers through one Redis: a directory of their sessions, the streams that relays show,
// and the leaderboard. Servers never talk to each other but through Redis, and no tick ever waits for it.
// docs/running/fleet.md lists the keys.
package fleet
