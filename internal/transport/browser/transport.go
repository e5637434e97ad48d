package browser

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

const (
	maxConnections = 4096
	// maxPerAddress leaves room for a school behind one address. Loopback is exempt, since a proxy on this
	// machine speaks for everyone.
	maxPerAddress = 128
	// unanswered ends a connection to which the server has had nothing to say. The gate answers only those
	// who hold a ticket, so nobody else can keep a place.
	unanswered = 10 * time.Second
	// farewell is how long the last datagrams get when the transport closes.
	farewell = 250 * time.Millisecond
)

// A Receiver takes one datagram, with scratch for link.Gate.Receive. It keeps neither, and is called from
// each connection's own goroutine.
type Receiver func(from link.Addr, datagram, scratch []byte)

// A Transport is all the browsers' connections. It is safe for concurrent use.
type Transport struct {
	receive Receiver
	origins *Origins
	proxies Proxies
	limit   int
	idle    time.Duration
	dropped atomic.Uint64
	running sync.WaitGroup
	// closing ends when Close begins, and alive when the farewell is over.
	closing, alive context.Context
	begin, end     context.CancelFunc

	mu        sync.RWMutex
	outboxes  map[uint32]*outbox
	byAddress map[netip.Addr]int
	last      uint32
}

// A carrier is one open connection.
type carrier interface {
	// read returns the next datagram, which lasts until the next call.
	read(ctx context.Context) ([]byte, error)
	// ready waits until the other end can take more.
	ready(ctx context.Context) error
	write(ctx context.Context, datagram []byte) error
	close()
}

// New returns a transport with no connections.
func New(origins *Origins, proxies Proxies, receive Receiver) *Transport {
	t := &Transport{
		receive: receive, origins: origins, proxies: proxies, limit: maxConnections, idle: unanswered,
		outboxes: map[uint32]*outbox{}, byAddress: map[netip.Addr]int{},
	}
	t.closing, t.begin = context.WithCancel(context.Background())
	t.alive, t.end = context.WithCancel(context.Background())
	return t
}

// SendTo queues a datagram for a stream, and never waits.
func (t *Transport) SendTo(to link.Addr, datagram []byte) {
	t.mu.RLock()
	box := t.outboxes[to.Stream]
	t.mu.RUnlock()
	if box != nil {
		box.put(time.Now(), datagram)
	}
}

// Send queues the datagrams of a batch that are addressed to streams.
func (t *Transport) Send(batch *link.Batch) {
	for i := range batch.Len() {
		if to, datagram := batch.At(i); to.Stream != 0 {
			t.SendTo(to, datagram)
		}
	}
}

// Dropped counts the datagrams that went stale while they waited for a slow reader.
func (t *Transport) Dropped() uint64 { return t.dropped.Load() }

// Close sends what is queued, ends every connection and waits for their goroutines.
func (t *Transport) Close() {
	t.mu.Lock()
	t.begin()
	t.mu.Unlock()
	defer time.AfterFunc(farewell, t.end).Stop()
	t.running.Wait()
	t.end()
}

// enter takes a place, if there is one. The caller must leave it. It needs no port, since the stream tells peers apart.
func (t *Transport) enter(from netip.Addr) (link.Addr, *outbox, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	crowded := t.byAddress[from] >= maxPerAddress && !from.IsLoopback()
	if crowded || len(t.outboxes) >= t.limit || t.closing.Err() != nil {
		return link.Addr{}, nil, false
	}
	for t.last++; t.last == 0 || t.outboxes[t.last] != nil; {
		t.last++
	}
	box := newOutbox(&t.dropped)
	t.outboxes[t.last] = box
	t.byAddress[from]++
	t.running.Add(1)
	return link.Addr{AddrPort: netip.AddrPortFrom(from, 0), Stream: t.last}, box, true
}

func (t *Transport) leave(addr link.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.outboxes, addr.Stream)
	if t.byAddress[addr.Addr()]--; t.byAddress[addr.Addr()] == 0 {
		delete(t.byAddress, addr.Addr())
	}
	t.running.Done()
}

// carry moves datagrams both ways until either direction ends.
func (t *Transport) carry(addr link.Addr, box *outbox, c carrier) {
	ctx, cancel := context.WithCancel(t.alive)
	var reading sync.WaitGroup
	reading.Go(func() {
		defer cancel()
		t.readAll(ctx, addr, c)
	})
	t.writeAll(ctx, box, c)
	if t.closing.Err() != nil {
		<-ctx.Done() // closing at once would discard goodbyes that the carrier has yet to send
	}
	cancel()
	c.close()
	reading.Wait()
}

func (t *Transport) readAll(ctx context.Context, from link.Addr, c carrier) {
	scratch := make([]byte, 0, link.MaxDatagram)
	for {
		datagram, err := c.read(ctx)
		if err != nil {
			return
		}
		t.receive(from, datagram, scratch)
	}
}

func (t *Transport) writeAll(ctx context.Context, box *outbox, c carrier) {
	idle := time.NewTimer(t.idle)
	defer idle.Stop()
	var datagram []byte
	for c.ready(ctx) == nil {
		if box.take(time.Now(), &datagram) {
			if c.write(ctx, datagram) != nil {
				return
			}
			idle.Reset(t.idle)
			continue
		}
		select {
		case <-box.filled:
		case <-idle.C:
			return
		case <-ctx.Done():
			return
		}
	}
}
