package servertest

import (
	"testing"

	"github.com/retick/retick/internal/testkit/sim"
)

// NewAdjusted is New with access to the settings that only the engine's own tests need.
func NewAdjusted(t testing.TB, config Config, adjust func(*sim.Config)) *Server {
	t.Helper()
	return start(t, config, adjust)
}

// Sim is the simulator underneath.
func (s *Server) Sim() *sim.Sim { return s.sim }

// Sim is the simulator's client underneath.
func (c *Client) Sim() *sim.Client { return c.sim }
