package history

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A BlobKey names one component of one entity.
type BlobKey struct {
	Entity    ecs.Entity
	Component int
}

// KeyOf is the key of a component of the entity with an index and a generation.
func KeyOf(index, generation uint32, component int) BlobKey {
	return BlobKey{ecs.Entity(store.MakeEntity(index, generation)), component}
}

// A Version is a component's bulk from some tick on. The zero value is none.
type Version struct {
	Tick Tick
	Blob *schema.Blob
}

// Reaches reports whether the version is the one that a state's word names, or a later one.
func (v Version) Reaches(word int32) bool { return v.Blob != nil && int32(v.Tick)-word >= 0 }

// Blobs is the recent versions of each component's bulk. The zero value is empty.
type Blobs struct {
	// Size is the bytes of all versions.
	Size int

	timelines map[BlobKey]*timeline
	// aging lists those that have something to forget.
	aging []*timeline
}

type timeline struct {
	key      BlobKey
	versions []Version // in order, and never empty
	// ended is when the component lost its bulk, or zero.
	ended Tick
	aging bool
}

// Newest returns the last version, unless it has ended.
func (b *Blobs) Newest(key BlobKey) Version {
	if t := b.timelines[key]; t != nil && t.ended == 0 {
		return t.versions[len(t.versions)-1]
	}
	return Version{}
}

// At returns the version in force at a tick, or else the earliest that is held.
func (b *Blobs) At(key BlobKey, tick Tick) Version {
	t := b.timelines[key]
	if t == nil {
		return Version{}
	}
	return t.versions[t.find(tick)]
}

func (t *timeline) find(tick Tick) (i int) {
	for i = len(t.versions) - 1; i > 0 && t.versions[i].Tick > tick; {
		i--
	}
	return i
}

// Put adds a version, in place of any that are as late.
func (b *Blobs) Put(key BlobKey, v Version) {
	t := b.timelines[key]
	if t == nil {
		if t = (&timeline{key: key}); b.timelines == nil {
			b.timelines = map[BlobKey]*timeline{}
		}
		b.timelines[key] = t
	}
	if late := slices.IndexFunc(t.versions, func(held Version) bool { return held.Tick >= v.Tick }); late >= 0 {
		b.drop(t, late, len(t.versions))
	}
	t.versions, t.ended, b.Size = append(t.versions, v), 0, b.Size+len(v.Blob.Bytes)
	b.age(t)
}

// End says that there are no more versions from a tick on.
func (b *Blobs) End(key BlobKey, tick Tick) {
	if t := b.timelines[key]; t != nil && t.ended == 0 {
		t.ended = tick
		b.age(t)
	}
}

func (b *Blobs) age(t *timeline) {
	if !t.aging {
		t.aging, b.aging = true, append(b.aging, t)
	}
}

func (b *Blobs) drop(t *timeline, from, to int) {
	for _, v := range t.versions[from:to] {
		b.Size -= len(v.Blob.Bytes)
	}
	t.versions = slices.Delete(t.versions, from, to)
}

// Forget drops the versions that are no longer in force at any tick from keep onward.
func (b *Blobs) Forget(keep Tick) {
	b.aging = slices.DeleteFunc(b.aging, func(t *timeline) bool {
		if t.ended != 0 && t.ended <= keep {
			b.drop(t, 0, len(t.versions))
			delete(b.timelines, t.key)
			return true
		}
		b.drop(t, 0, t.find(keep))
		t.aging = t.ended != 0 || len(t.versions) > 1
		return !t.aging
	})
}
