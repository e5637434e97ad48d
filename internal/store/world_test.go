package store

import (
	"math"
	"reflect"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSpawnLeavesReservedIndexesAlone(t *testing.T) {
	w := NewWorld()
	w.Reserve(8)
	w.SpawnAt(MakeEntity(3, 1), w.Table())
	w.Despawn(MakeEntity(3, 1))
	assert.Equal(t, MakeEntity(8, 1), w.Spawn(w.Table()))
	assert.Panics(t, func() { w.Reserve(16) })
}

func TestGenerationSkipsZeroWhenItWraps(t *testing.T) {
	w := NewWorld()
	old := MakeEntity(0, math.MaxUint32)
	w.SpawnAt(old, w.Table())
	w.Despawn(old)
	assert.Equal(t, MakeEntity(0, 1), w.Spawn(w.Table()))
}

func TestSpawnAtReplacesTheOccupant(t *testing.T) {
	w := NewWorld()
	id := w.Register(reflect.TypeFor[int32]())
	old := w.Spawn(w.Table(id))
	*(*int32)(w.Pointer(old, id)) = 7

	mirrored := MakeEntity(old.Index(), 9)
	w.SpawnAt(mirrored, w.Table(id))
	assert.False(t, w.Alive(old))
	assert.Equal(t, []Entity{mirrored}, w.Table(id).Entities())
	assert.Zero(t, *(*int32)(w.Pointer(mirrored, id)))
}

func TestSpawnNeverTakesALiveIndex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, live := NewWorld(), map[uint32]Entity{}
		w.Reserve(2)
		index := rapid.Uint32Range(0, 12)
		t.Repeat(map[string]func(*rapid.T){
			"spawn": func(t *rapid.T) {
				e := w.Spawn(w.Table())
				require.NotContains(t, live, e.Index())
				require.GreaterOrEqual(t, e.Index(), uint32(2))
				live[e.Index()] = e
			},
			"spawn at": func(t *rapid.T) {
				e := MakeEntity(index.Draw(t, "index"), rapid.Uint32Min(1).Draw(t, "generation"))
				w.SpawnAt(e, w.Table())
				live[e.Index()] = e
			},
			"despawn": func(t *rapid.T) {
				i := index.Draw(t, "index")
				w.Despawn(live[i])
				delete(live, i)
			},
			"": func(t *rapid.T) {
				require.Equal(t, len(live), w.Len())
				for _, e := range live {
					table, row, ok := w.Locate(e)
					require.True(t, ok)
					require.Equal(t, e, table.Entities()[row])
				}
			},
		})
	})
}

func TestMirroringForeverKeepsTheFreeListBounded(t *testing.T) {
	w := NewWorld()
	for generation := range uint32(100) {
		w.SpawnAt(MakeEntity(5, generation+1), w.Table())
	}
	assert.Len(t, w.entities.free, 1)
}

func TestMoveKeepsSharedComponentsAndZeroesNewOnes(t *testing.T) {
	w := NewWorld()
	kept, dropped := w.Register(reflect.TypeFor[[2]byte]()), w.Register(reflect.TypeFor[byte]())
	both := w.Table(dropped, kept)
	e := w.Spawn(both)
	copy(both.Bytes(kept), []byte{1, 2})
	*(*byte)(both.Pointer(dropped, 0)) = 3

	w.Move(e, w.Table(kept))
	assert.Empty(t, both.Bytes(kept))
	assert.Nil(t, w.Table(kept).Bytes(dropped))
	w.Move(e, both)
	assert.Equal(t, []byte{1, 2}, both.Bytes(kept))
	assert.Equal(t, []byte{0}, both.Bytes(dropped))
}

func TestFindingATableDoesNotAllocate(t *testing.T) {
	w := NewWorld()
	a, b := w.Register(reflect.TypeFor[int]()), w.Register(reflect.TypeFor[bool]())
	assert.Same(t, w.Table(a, b), w.Table(b, a))
	assert.Equal(t, []ComponentID{a, b}, w.Table(b, a).Components())
	assert.Zero(t, testing.AllocsPerRun(10, func() { w.Table(a, b) }))
}

func TestStagingTablesAreNotListed(t *testing.T) {
	w := NewWorld()
	w.Table()
	home := w.Table(w.Register(reflect.TypeFor[int]()))
	w.Lock()
	e := w.Spawn(home)
	scenery, _, _ := w.Locate(e)
	assert.Len(t, w.Tables(), 2)
	assert.Equal(t, home.Index(), scenery.Index())
	assert.Zero(t, home.Len())
	w.Unlock()
	assert.Equal(t, []Entity{e}, home.Entities())
}

func TestMisuseIsRefused(t *testing.T) {
	w := NewWorld()
	e := w.Spawn(w.Table())
	assert.Panics(t, w.Unlock)
	assert.Panics(t, func() { w.SpawnAt(MakeEntity(1, 0), w.Table()) })
	w.Lock()
	assert.Panics(t, func() { w.SpawnAt(e, w.Table()) })
	assert.Panics(t, func() { w.Move(e, w.Table()) })
}

func TestComponentKeepsItsPointeeOnlyWhileAlive(t *testing.T) {
	type payload [64]byte
	type holder struct{ nested [1]*payload }
	w := NewWorld()
	id := w.Register(reflect.TypeFor[holder]())
	e := w.Spawn(w.Table())
	p := new(payload)
	watch := weak.Make(p)
	w.Lock()
	(*holder)(w.Add(e, id)).nested[0] = p
	w.Unlock()

	runtime.GC()
	require.NotNil(t, watch.Value())
	w.Despawn(e)
	runtime.GC()
	assert.Nil(t, watch.Value())
	runtime.KeepAlive(w)
}
