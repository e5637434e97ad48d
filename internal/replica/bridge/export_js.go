package bridge

import (
	"math"
	"slices"
	"syscall/js"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/transport/netsim"
)

// Export hands retick.js the function that opens a client, and never returns. runtime.js puts the
// receiver in place just before it starts the module. The config needs only Setup and Version.
func Export(config replica.Config) {
	receiver := js.Global().Get("retickStarted")
	if receiver.IsUndefined() {
		panic("this module is loaded by retick.js; import connect from /retick/retick.js")
	}
	receiver.Invoke(js.FuncOf(func(_ js.Value, args []js.Value) any { return open(config, args[0], args[1], args[2], args[3]) }))
	select {}
}

// A binding is a client with the memory through which it talks to JavaScript.
type binding struct {
	*browser
	in []byte
	// shared is the Uint8Array that holds the last frame.
	shared     js.Value
	sharedSize int
	functions  []js.Func
}

func open(config replica.Config, token, secret, now, send js.Value) any {
	b := &binding{}
	config.Ticket.Token = slices.Clone(b.bytes(token))
	copy(config.Ticket.Secret[:], b.bytes(secret))
	var err error
	b.browser, err = newBrowser(config, duration(now), func(datagram []byte) { send.Invoke(arrayOf(datagram)) })
	if err != nil {
		return err.Error()
	}
	exported := object{}
	for name, method := range b.methods() {
		f := js.FuncOf(func(_ js.Value, args []js.Value) any { return method(args) })
		exported[name], b.functions = f, append(b.functions, f)
	}
	return exported
}

// methods are called by game.js alone, which checks the arguments. One that fails returns a sentence.
func (b *binding) methods() map[string]func([]js.Value) any {
	return map[string]func([]js.Value) any{
		"receive":    does(func(a []js.Value) { b.Receive(duration(a[0]), b.bytes(a[1])) }),
		"flush":      func(a []js.Value) any { return b.flushAt(duration(a[0])) },
		"frame":      func(a []js.Value) any { return b.share(b.Frame(duration(a[0]))) },
		"setInput":   func(a []js.Value) any { return sentence(b.SetInput(a[0].Int(), b.bytes(a[1]))) },
		"send":       func(a []js.Value) any { return sentence(b.SendCommand(a[0].Int(), b.bytes(a[1]))) },
		"release":    does(func([]js.Value) { b.core.ReleaseControls() }),
		"follow":     does(func(a []js.Value) { b.Follow(wire.PlayerID(a[0].Int())) }),
		"describe":   func([]js.Value) any { return b.Describe() },
		"level":      func([]js.Value) any { return b.DescribeLevel() },
		"setLoading": does(func(a []js.Value) { b.SetLoading(a[0].Truthy()) }),
		"triangles":  func([]js.Value) any { return arrayOf(b.Triangles()) },
		"stats":      func([]js.Value) any { return b.DescribeStats() },
		"failure":    func([]js.Value) any { return b.Failure() },
		"ray":        func(a []js.Value) any { return b.DescribeRay(vectorOf(a), vectorOf(a[3:])) },
		"impair": func(a []js.Value) any {
			return sentence(b.Impair(netsim.Config{
				RTT: duration(a[0]), Jitter: duration(a[1]), Loss: a[2].Float(),
				DownRate: whole(a[3]), UpRate: whole(a[4]), Queue: duration(a[5]), MTU: whole(a[6]),
			}))
		},
		"setSwitches": does(func(a []js.Value) {
			s := b.core.Switches()
			s.NoPrediction, s.NoInterpolation, s.NoLagCompensation = !a[0].Truthy(), !a[1].Truthy(), !a[2].Truthy()
			b.SetUnpredicted(b.bytes(a[3]))
		}),
		"close": does(func([]js.Value) { b.free() }),
	}
}

func does(act func([]js.Value)) func([]js.Value) any {
	return func(args []js.Value) any {
		act(args)
		return nil
	}
}

func sentence(err error) any {
	if err != nil {
		return err.Error()
	}
	return nil
}

func duration(ms js.Value) time.Duration {
	return time.Duration(ms.Float() * float64(time.Millisecond))
}

// whole turns what is not a number in range into one that a link refuses.
func whole(number js.Value) int {
	if n := number.Float(); n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return -1
}

func vectorOf(a []js.Value) geom.Vec3 {
	return geom.Vec3{X: float32(a[0].Float()), Y: float32(a[1].Float()), Z: float32(a[2].Float())}
}

var uint8Array = js.Global().Get("Uint8Array")

func arrayOf(bytes []byte) js.Value {
	array := uint8Array.New(len(bytes))
	js.CopyBytesToJS(array, bytes)
	return array
}

// bytes copies a Uint8Array. The copy lasts until the next call.
func (b *binding) bytes(array js.Value) []byte {
	size := array.Length()
	b.in = slices.Grow(b.in[:0], size)[:size]
	js.CopyBytesToGo(b.in, array)
	return b.in
}

func (b *binding) share(frame []byte) any {
	if len(frame) == 0 {
		return nil
	}
	if len(frame) > b.sharedSize {
		b.sharedSize = 2 * len(frame)
		b.shared = uint8Array.New(b.sharedSize)
	}
	js.CopyBytesToJS(b.shared, frame)
	return b.shared
}

// flushAt returns the milliseconds until the next datagram is due, or nil.
func (b *binding) flushAt(now time.Duration) any {
	if next, waiting := b.Flush(now); waiting {
		return millis(next - now)
	}
	return nil
}

func (b *binding) free() {
	b.Close()
	for _, f := range b.functions {
		f.Release()
	}
}
