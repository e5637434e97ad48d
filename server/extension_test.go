package server

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/cluster/extension"
)

func TestPublicAddressesMayBeToldAfterTheStart(t *testing.T) {
	config := Config{Web: Web{Built: fstest.MapFS{}}}
	var public atomic.Pointer[extension.Public]
	public.Store(&extension.Public{})
	extension.Of(&config).Addresses = func() extension.Public { return *public.Load() }
	r := newRig(t, config)
	assert.Equal(t, r.UDPAddr().String(), fetch[extension.Invitation](r, http.MethodPost, "/join", "").Addr)
	public.Store(&extension.Public{UDP: "node.invalid:7001", WebTransport: "node.invalid:7002"})
	assert.Equal(t, "node.invalid:7001", fetch[extension.Invitation](r, http.MethodPost, "/join", "").Addr)
	assert.Contains(t, fetch[extension.Sockets](r, http.MethodPost, "/retick/sockets", "").WebTransport, "https://node.invalid:7002/")
}

func TestTickHookSeesWhatEachSessionSent(t *testing.T) {
	var config Config
	var datagrams atomic.Int64
	extension.Of(&config).OnTick(func(tick extension.Tick) {
		assert.Equal(t, time.Second/60, tick.Period)
		assert.GreaterOrEqual(t, min(tick.Late, tick.Work, tick.Send), time.Duration(0))
		if tick.Session == "cup" {
			datagrams.Add(int64(tick.Batch.Len()))
		} else {
			assert.Zero(t, tick.Batch.Len())
		}
	})
	r := newRig(t, config)
	r.stillPlays(r.join("cup", "Ada"))
	assert.GreaterOrEqual(t, datagrams.Load(), int64(10))
}
