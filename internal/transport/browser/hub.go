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
	// farewell is how long the last datagrams get when the hub closes.
	farewell = 250 * time.Millisecond
)

// A Receiver takes one datagram, with scratch for link.Gate.Receive. It keeps neither, and is called from
// each connection's own goroutine.
type Receiver func(from link.Addr, datagram, scratch []byte)

// A Hub is all the browsers' connections. It is safe for concurrent use.
type Hub struct {
	receive Receiver
	origins *Origins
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

// New returns a hub with no connections.
func New(origins *Origins, receive Receiver) *Hub {
	h := &Hub{
		receive: receive, origins: origins, limit: maxConnections, idle: unanswered,
		outboxes: map[uint32]*outbox{}, byAddress: map[netip.Addr]int{},
	}
	h.closing, h.begin = context.WithCancel(context.Background())
	h.alive, h.end = context.WithCancel(context.Background())
	return h
}

// SendTo queues a datagram for a stream, and never waits.
func (h *Hub) SendTo(to link.Addr, datagram []byte) {
	h.mu.RLock()
	box := h.outboxes[to.Stream]
	h.mu.RUnlock()
	if box != nil {
		box.put(time.Now(), datagram)
	}
}

// Send queues the datagrams of a batch that are addressed to streams.
func (h *Hub) Send(batch *link.Batch) {
	for i := range batch.Len() {
		if to, datagram := batch.At(i); to.Stream != 0 {
			h.SendTo(to, datagram)
		}
	}
}

// Dropped counts the datagrams that went stale while they waited for a slow reader.
func (h *Hub) Dropped() uint64 { return h.dropped.Load() }

// Close sends what is queued, ends every connection and waits for their goroutines.
func (h *Hub) Close() {
	h.mu.Lock()
	h.begin()
	h.mu.Unlock()
	defer time.AfterFunc(farewell, h.end).Stop()
	h.running.Wait()
	h.end()
}

// enter takes a place, if there is one. The caller must leave it.
func (h *Hub) enter(remote string) (link.Addr, *outbox, bool) {
	from, _ := netip.ParseAddrPort(remote) // the zero address serves as well, since the stream tells peers apart
	h.mu.Lock()
	defer h.mu.Unlock()
	crowded := h.byAddress[from.Addr()] >= maxPerAddress && !from.Addr().IsLoopback()
	if crowded || len(h.outboxes) >= h.limit || h.closing.Err() != nil {
		return link.Addr{}, nil, false
	}
	for h.last++; h.last == 0 || h.outboxes[h.last] != nil; {
		h.last++
	}
	box := newOutbox(&h.dropped)
	h.outboxes[h.last] = box
	h.byAddress[from.Addr()]++
	h.running.Add(1)
	return link.Addr{AddrPort: from, Stream: h.last}, box, true
}

func (h *Hub) leave(addr link.Addr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.outboxes, addr.Stream)
	if h.byAddress[addr.Addr()]--; h.byAddress[addr.Addr()] == 0 {
		delete(h.byAddress, addr.Addr())
	}
	h.running.Done()
}

// carry moves datagrams both ways until either direction ends.
func (h *Hub) carry(addr link.Addr, box *outbox, c carrier) {
	ctx, cancel := context.WithCancel(h.alive)
	var reading sync.WaitGroup
	reading.Go(func() {
		defer cancel()
		h.readAll(ctx, addr, c)
	})
	h.writeAll(ctx, box, c)
	if h.closing.Err() != nil {
		<-ctx.Done() // closing at once would discard goodbyes that the carrier has yet to send
	}
	cancel()
	c.close()
	reading.Wait()
}

func (h *Hub) readAll(ctx context.Context, from link.Addr, c carrier) {
	scratch := make([]byte, 0, link.MaxDatagram)
	for {
		datagram, err := c.read(ctx)
		if err != nil {
			return
		}
		h.receive(from, datagram, scratch)
	}
}

func (h *Hub) writeAll(ctx context.Context, box *outbox, c carrier) {
	idle := time.NewTimer(h.idle)
	defer idle.Stop()
	var datagram []byte
	for c.ready(ctx) == nil {
		if box.take(time.Now(), &datagram) {
			if c.write(ctx, datagram) != nil {
				return
			}
			idle.Reset(h.idle)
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
