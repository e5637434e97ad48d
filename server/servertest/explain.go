package servertest

import (
	"bytes"
	"runtime/debug"

	"github.com/retick/retick/internal/game"
)

// guard makes a mistake in the use of the engine fail this test, where its panic would end all the tests.
func (s *Server) guard(run func()) {
	s.t.Helper()
	if session := s.sim.Session; session.Pipeline().Lockstep != nil {
		// What a test has written to the server's world is no part of any turn, so clients have to be sent the state.
		if state := session.Game().State(); state.Checksum() != s.left {
			session.Pipeline().Overrule()
		}
		defer func() { s.left = s.sim.Session.Game().State().Checksum() }()
	}
	if mistake := mistakeIn(run); mistake != nil {
		s.t.Fatalf("servertest: %v", mistake)
	}
}

func mistakeIn(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case game.Mistake:
			err = cause
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}

// panicking reports whether a cleanup runs because its test has panicked, as one does on a component that is
// missing. Package testing marks that test as failed only afterwards.
func panicking() bool { return bytes.Contains(debug.Stack(), []byte("\npanic(")) }

// logHints names the likely causes of a failure that the test itself could not see.
func (s *Server) logHints() {
	if why := s.sim.Session.Game().Unstepped(); why != nil {
		s.t.Logf("servertest: %v", why)
	}
	for _, c := range s.sim.Clients {
		if g := c.Game(); g != nil && g.UnseenView() != nil {
			s.t.Logf("servertest: %v", g.UnseenView())
			break
		}
	}
	for _, c := range s.sim.Clients {
		if n := c.Stats().UnexplainedCorrections; n > 0 {
			s.t.Logf("servertest: the client of %s had %d corrections with no cause; "+
				"its predicted steps differ from the server's, or are not deterministic", c.Account, n)
			break
		}
	}
}
