package bridge

import (
	"crypto/rand"
	"time"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/transport/netsim"
)

// A browser is a client whose clock and socket are JavaScript's, behind a simulated link that starts out perfect.
type browser struct {
	*Client
	link *netsim.Link
	send func(datagram []byte)
	now  time.Duration
}

// newBrowser needs the config's Setup, Version and Ticket.
func newBrowser(config replica.Config, now time.Duration, send func([]byte)) (*browser, error) {
	b := &browser{link: netsim.NewLink(netsim.Config{}, uint64(now)), send: send, now: now}
	config.Rand, config.Send = rand.Reader, func(datagram []byte) { b.link.Up.Send(b.now, datagram) }
	core, err := replica.New(config, now)
	b.Client = New(core)
	return b, err
}

// Receive takes a datagram from the socket.
func (b *browser) Receive(arrival time.Duration, datagram []byte) {
	b.link.Down.Send(arrival, datagram)
}

// Flush sends what has come through the simulated link, and says when to call it again.
func (b *browser) Flush(now time.Duration) (next time.Duration, waiting bool) {
	driver.Drain(b.link.Up, now, func(_ time.Duration, datagram []byte) { b.send(datagram) })
	return b.link.Up.Next()
}

// Frame first gives the core what has come through the simulated link.
func (b *browser) Frame(now time.Duration) []byte {
	b.now = now
	driver.Drain(b.link.Down, now, b.core.Receive)
	return b.Client.Frame(now)
}

// SetUnpredicted takes the ids of the components that are no longer to have their entities predicted.
func (b *browser) SetUnpredicted(components []byte) {
	var set schema.Mask
	for _, id := range components {
		set |= 1 << id
	}
	b.core.Switches().Unpredicted = set
}

// Impair changes the simulated link.
func (b *browser) Impair(config netsim.Config) error {
	if err := config.Validate(); err != nil {
		return err
	}
	b.link.Set(config)
	return nil
}

// Close says goodbye.
func (b *browser) Close() {
	b.core.Close()
	b.Flush(1<<63 - 1) // a page that is closing cannot wait for the simulated link
}

// Failure is a reason in a word and a sentence for people, or nil while all is well.
func (b *browser) Failure() any {
	if b.core.Err() == nil {
		return nil
	}
	reason, detail := Explain(b.core.Err())
	return object{"reason": reason, "detail": detail}
}
