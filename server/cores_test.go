package server

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASessionGetsTheCoresThatItMayUse(t *testing.T) {
	r := newRig(t, Config{SessionCores: 2})
	assert.Equal(t, 2, r.sessions.find(mainSession).core.Config().Cores)
	r.join("main", "Ada")
	r.stillPlays(r.join("main", "Bob"))
	assert.ErrorContains(t, Config{Setup: walkers, SessionCores: 65}.Validate(), "from 1 to 64 cores")
}
