package servertest

import (
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/netsys"
)

// Post hands the next tick a message (see netsys.NewMessage). It fails the test if the session refuses it.
func (s *Server) Post(message any) {
	s.t.Helper()
	if err := s.sim.Session.Post(message); err != nil {
		s.t.Fatalf("servertest: %v", err)
	}
}

// Kick removes a client's player in the next tick, as an operator would. It fails the test if that has no player slot.
func (s *Server) Kick(c *Client, reason string) {
	s.t.Helper()
	if !s.sim.Session.Kick(wire.PlayerID(c.Player()), reason) {
		s.t.Fatalf("servertest: player %d cannot be kicked, since it has no player slot", c.Player())
	}
}

// Result is what the game passed to netsys.Game.End. It is there from the tick in which a real server
// would close the session and call its hook. Here the session stays, so that a test can look at it.
func (s *Server) Result() (netsys.Result, bool) {
	result, ended := s.sim.Session.Outcome()
	return netsys.Result(result), ended && s.settled()
}
