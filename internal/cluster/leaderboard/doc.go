// Package leaderboard adds up the scores of finished sessions by account. [Memory] does so for one server, and
// package fleet for many.
package leaderboard
