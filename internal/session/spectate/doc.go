// Package spectate is the world as spectators get it: a [Delay] holds a session's frames back, and a [View]
// rebuilds a history from those that come out.
package spectate
