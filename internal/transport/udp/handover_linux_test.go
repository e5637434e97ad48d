package udp

import (
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/link"
)

func TestAFreePortIsFoundWhileTheProgramStartsOthers(t *testing.T) {
	var starting sync.WaitGroup
	t.Cleanup(starting.Wait)
	starting.Go(func() {
		for t.Context().Err() == nil {
			_ = exec.Command("true").Run() // only the fork matters
		}
	})
	for range 300 {
		s, err := Listen(Config{Addr: "127.0.0.1:0", Receive: func(link.Addr, []byte) {}})
		require.NoError(t, err)
		require.NoError(t, s.Close())
	}
}
