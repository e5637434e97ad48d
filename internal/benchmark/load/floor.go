package load

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/retick/retick/internal/benchmark/cputime"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/polled"
	"github.com/retick/retick/internal/transport/udp"
)

// A floor does the least that any server must: it seals a tick's datagrams, each under its receiver's key,
// and sends them as the real server does. The receivers are sockets like the bots', which are not disturbed.
type floor struct {
	socket    *udp.Socket
	sender    *udp.Sender
	receivers []receiver
	batch     link.Batch

	nonce         [chacha20poly1305.NonceSize]byte
	plain, sealed [link.MaxDatagram]byte
}

type receiver struct {
	socket *polled.Socket
	key    cipher.AEAD
}

// headerSize is the part of a datagram that is authenticated but not encrypted.
const headerSize = link.Overhead - chacha20poly1305.Overhead

func newFloor(receivers int) (*floor, error) {
	socket, err := udp.Listen(udp.Config{Addr: "127.0.0.1:0", Receive: func(link.Addr, []byte) {}})
	if err != nil {
		return nil, err
	}
	f := &floor{socket: socket, sender: socket.NewSender()}
	for range receivers {
		var r receiver
		var key [chacha20poly1305.KeySize]byte
		_, _ = rand.Read(key[:])                // it never fails
		r.key, _ = chacha20poly1305.New(key[:]) // nor does this, with a key of that size
		if r.socket, err = polled.Open(socket.Addr()); err != nil {
			f.close()
			return nil, fmt.Errorf("cannot open %d sockets for the floor to send to: %w", receivers, err)
		}
		f.receivers = append(f.receivers, r)
	}
	return f, nil
}

// repeat sends datagrams of these sizes, and returns the CPU time of that alone and with its own upkeep.
func (f *floor) repeat(sizes []int) (bare, total time.Duration) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := cputime.Thread()
	f.send(sizes)
	bare = cputime.Thread() - start
	// A full socket drops what comes, which costs the sender less.
	for i := range sizes {
		f.receivers[i%len(f.receivers)].socket.Read(f.sealed[:])
	}
	return bare, cputime.Thread() - start
}

func (f *floor) send(sizes []int) {
	f.batch.Reset()
	for i, size := range sizes {
		to := &f.receivers[i%len(f.receivers)]
		binary.LittleEndian.PutUint64(f.nonce[:], binary.LittleEndian.Uint64(f.nonce[:])+1)
		header := f.sealed[:headerSize]
		f.batch.Add(link.Addr{AddrPort: to.socket.Addr}, to.key.Seal(header, f.nonce[:], f.plain[:size-link.Overhead], header))
	}
	f.sender.Send(&f.batch)
}

func (f *floor) close() {
	for _, r := range f.receivers {
		_ = r.socket.Close()
	}
	_ = f.socket.Close()
}
