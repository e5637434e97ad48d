package benchmark

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
)

// A Capture lets a tick benchmark do without its bots, which take ten times as long as the server. One run saves the
// datagrams that reach the server, and later ones replay them. The server's keys follow from the seed, so it opens them
// as before. The file is scratch data, with no promise that another release reads it. At most one of the two is set.
type Capture struct {
	Save   io.Writer
	Replay io.Reader
}

// A capturedTick is the datagrams that the server opened since the tick before.
type capturedTick struct {
	Datagrams []capturedDatagram
}

type capturedDatagram struct {
	Arrival time.Duration
	From    [4]byte
	Port    uint16
	Bytes   []byte
}

// A captureWriter saves what a simulated server opens.
type captureWriter struct {
	file *gob.Encoder
	tick capturedTick
}

func newCaptureWriter(file io.Writer, s *sim.Sim, match string) (*captureWriter, error) {
	w := &captureWriter{file: gob.NewEncoder(file)}
	s.OnArrive = func(arrival time.Duration, from link.Addr, datagram []byte) {
		w.tick.Datagrams = append(w.tick.Datagrams, capturedDatagram{arrival, from.Addr().As4(), from.Port(), append([]byte(nil), datagram...)})
	}
	return w, w.file.Encode(match)
}

func (w *captureWriter) endTick() error {
	err := w.file.Encode(&w.tick)
	w.tick.Datagrams = w.tick.Datagrams[:0]
	return err
}

// evictionBytes is far more than a core's own caches hold. Sweeping it does to them what the bots would.
const evictionBytes = 64 << 20

// A captureReader hands a simulated server what was saved.
type captureReader struct {
	file     *gob.Decoder
	sim      *sim.Sim
	eviction []uint64
	ticks    int
}

func newCaptureReader(file io.Reader, s *sim.Sim, match string) (*captureReader, error) {
	r, saved := &captureReader{file: gob.NewDecoder(file), sim: s, eviction: make([]uint64, evictionBytes/8)}, ""
	if r.file.Decode(&saved) != nil {
		return nil, errors.New("the file holds no saved inputs; make it with --save-inputs")
	}
	if saved != match {
		return nil, fmt.Errorf("the inputs were saved for %.200q, and this run has %q", saved, match)
	}
	return r, nil
}

func (r *captureReader) beginTick() error {
	var tick capturedTick
	if err := r.file.Decode(&tick); errors.Is(err, io.EOF) {
		return fmt.Errorf("the saved inputs end after %d ticks, the warm-up included; ask for fewer", r.ticks)
	} else if err != nil {
		return fmt.Errorf("the saved inputs are damaged after %d ticks: %w", r.ticks, err)
	}
	r.ticks++
	for _, d := range tick.Datagrams {
		r.sim.Arrive(d.Arrival, link.Addr{AddrPort: netip.AddrPortFrom(netip.AddrFrom4(d.From), d.Port)}, d.Bytes)
	}
	for line := 0; line < len(r.eviction); line += 8 {
		r.eviction[line]++
	}
	return nil
}
