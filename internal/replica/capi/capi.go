// Package capi exports the functions of retick.h, and is the only package that needs cgo. Package client imports it under the build
// tag retick_library, so a game's main package that calls client.Main becomes its C library with -buildmode=c-shared.
//
// It uses unsafe to see C's memory as slices. That is safe as far as the caller keeps to the header, since no pointer is followed
// before it is checked for null, and none is kept.
package capi

/*
#include "capi.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica/bridge"
	"github.com/retick/retick/internal/replica/native"
	"github.com/retick/retick/internal/state/schema"
)

// A C function has no receiver, so these have to be global.
var (
	library native.Library
	// Go does not run a library's main function, and that is where the game names itself.
	runMain = sync.OnceFunc(gameMain)
)

//go:linkname gameMain main.main
func gameMain()

// Register is called by client.Main.
func Register(setup func(*game.Game), version string) {
	library.Setup, library.Version = setup, version
}

// guard is the body of every function that can fail.
func guard(act func() error) (result C.retick_result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = report(native.Panicked(cause))
		}
	}()
	if err := act(); err != nil {
		return report(native.FailureOf(err))
	}
	return C.RETICK_OK
}

// report runs on the caller's thread, as all of an exported function does.
func report(f *native.Failure) C.retick_result {
	C.capi_set_error(chars(f.Reason), C.size_t(len(f.Reason)), chars(f.Message), C.size_t(len(f.Message)))
	return C.retick_result(f.Code)
}

func chars(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s))) }

func with(client C.retick_client, use func(*native.Client) error) C.retick_result {
	return guard(func() error { return library.Use(native.Handle(client), use) })
}

func playing(client C.retick_client, use func(*bridge.Client) error) C.retick_result {
	return with(client, func(c *native.Client) error {
		flat, err := c.Flat()
		if err != nil {
			return err
		}
		return use(flat)
	})
}

func null(names string) error { return fmt.Errorf("%s must not be a null pointer", names) }

// bounded keeps a size that is nonsense from overflowing. No type is that large, so it is then refused as a wrong one.
func bounded(size C.size_t) int { return int(min(size, math.MaxInt32)) }

func bytesAt(p unsafe.Pointer, size C.size_t) []byte { return unsafe.Slice((*byte)(p), bounded(size)) }

//export capiConnect
func capiConnect(o *C.const_options, client *C.retick_client) C.retick_result {
	return guard(func() error {
		if o == nil || client == nil {
			return null("options and client")
		}
		*client = 0
		if runMain(); library.Setup == nil {
			return errors.New("the library's main function did not call client.Main")
		}
		handle, err := library.Connect(native.Options{
			Version: uint32(o.version), Bindings: uint64(o.bindings),
			URL: C.GoString(o.url), Ticket: C.GoString(o.ticket), Name: C.GoString(o.name), Session: C.GoString(o.session),
			RTTMs: float64(o.rtt_ms), JitterMs: float64(o.jitter_ms), Loss: float64(o.loss),
			Spectate: bool(o.spectate),
		})
		*client = C.retick_client(handle)
		return err
	})
}

//export capiClose
func capiClose(client C.retick_client) C.retick_result {
	return guard(func() error { return library.Close(native.Handle(client)) })
}

//export capiUpdate
func capiUpdate(client C.retick_client, frame **C.const_frame) C.retick_result {
	// The caller's variable may hold anything, and Go would look at the old value of a pointer that it overwrites.
	address := (*uintptr)(unsafe.Pointer(frame))
	if frame != nil {
		*address = 0
	}
	return with(client, func(c *native.Client) error {
		if frame == nil {
			return null("frame")
		}
		pinned, err := c.Update()
		*address = uintptr(unsafe.Pointer(unsafe.SliceData(pinned)))
		return err
	})
}

//export capiSetInput
func capiSetInput(client C.retick_client, input C.retick_type, value unsafe.Pointer, size C.size_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		if value == nil {
			return null("value")
		}
		return flat.SetInput(int(input), bytesAt(value, size))
	})
}

//export capiSend
func capiSend(client C.retick_client, command C.retick_type, value unsafe.Pointer, size C.size_t) C.retick_result {
	return with(client, func(c *native.Client) error {
		if value == nil {
			return null("value")
		}
		return c.Send(int(command), bytesAt(value, size))
	})
}

//export capiFollow
func capiFollow(client C.retick_client, player C.uint32_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		flat.Follow(wire.PlayerID(player))
		return nil
	})
}

//export capiSetLoading
func capiSetLoading(client C.retick_client, loading C.bool) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		flat.SetLoading(bool(loading))
		return nil
	})
}

//export capiGet
func capiGet(client C.retick_client, entity C.retick_entity, component C.retick_type, value unsafe.Pointer, size C.size_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		if value == nil {
			return null("value")
		}
		return flat.Get(ecs.Entity(entity), int(component), bytesAt(value, size))
	})
}

//export capiQuery
func capiQuery(client C.retick_client, component C.retick_type, entities *C.retick_entity, values unsafe.Pointer, size, capacity C.size_t,
	count *C.size_t,
) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		if count == nil || entities == nil && capacity > 0 {
			return null("entities and count")
		}
		room := int(min(capacity, schema.MaxEntities))
		var out []byte
		if values != nil {
			out = unsafe.Slice((*byte)(values), room*bounded(size))
		}
		found, err := flat.Query(int(component), bounded(size), unsafe.Slice((*ecs.Entity)(unsafe.Pointer(entities)), room), out)
		*count = C.size_t(found)
		return err
	})
}

//export capiRay
func capiRay(client C.retick_client, from, move *C.const_vec3, out *C.retick_hit) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		if from == nil || move == nil || out == nil {
			return null("from, move and hit")
		}
		hit, met := flat.Ray(*(*geom.Vec3)(unsafe.Pointer(from)), *(*geom.Vec3)(unsafe.Pointer(move)))
		if !met {
			return bridge.ErrNotFound
		}
		*out = C.retick_hit{entity: C.retick_entity(hit.Entity), point: vector(hit.Point), normal: vector(hit.Normal), distance: C.float(hit.Distance)}
		copy(bytesAt(unsafe.Pointer(&out.part), C.size_t(len(out.part)-1)), hit.Part)
		return nil
	})
}

func vector(v geom.Vec3) C.retick_vec3 {
	return C.retick_vec3{C.float(v.X), C.float(v.Y), C.float(v.Z)}
}

//export capiTriangles
func capiTriangles(client C.retick_client, corners *C.retick_vec3, capacity C.size_t, count *C.size_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error { return copyCorners(flat.Triangles(), corners, capacity, count) })
}

//export capiBoxes
func capiBoxes(client C.retick_client, corners *C.retick_vec3, capacity C.size_t, count *C.size_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error { return copyCorners(flat.Boxes(), corners, capacity, count) })
}

func copyCorners(all []byte, corners *C.retick_vec3, capacity C.size_t, count *C.size_t) error {
	if count == nil || corners == nil && capacity > 0 {
		return null("corners and count")
	}
	if *count = C.size_t(len(all) / C.sizeof_retick_vec3); *count > capacity {
		return fmt.Errorf("%w: the level has %d corners, and there is room for %d", bridge.ErrShortBuffer, *count, capacity)
	}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(corners)), len(all)), all)
	return nil
}

//export capiStats
func capiStats(client C.retick_client, stats *C.retick_stats, size C.size_t) C.retick_result {
	return playing(client, func(flat *bridge.Client) error {
		if stats == nil {
			return null("stats")
		}
		if size < C.sizeof_retick_stats {
			return fmt.Errorf("%w: retick_stats takes %d bytes, and not %d", bridge.ErrShortBuffer, C.sizeof_retick_stats, size)
		}
		figures := (*[C.sizeof_retick_stats / C.sizeof_double]float64)(unsafe.Pointer(stats))
		for i, stat := range flat.Stats() {
			figures[i] = stat.Value
		}
		return nil
	})
}
