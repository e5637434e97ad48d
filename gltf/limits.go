package gltf

import (
	"errors"
	"fmt"
)

// These bound the time and memory that any file can take. A later release may raise them, but not lower them.
const (
	maxBytes      = 512 << 20 // of a file and its buffers together
	maxValues     = 5_000_000 // in the JSON
	maxNodes      = 500_000
	maxPrimitives = 500_000
	maxTriangles  = 4_000_000
	maxReads      = 50_000_000 // of elements of accessors
	maxMetres     = 1e9        // from the origin
)

const simplify = "export a simpler copy of the level, with only what players collide with"

var errTooFar = errors.New("it reaches over a million kilometres from the origin; check its scale and its position, and those of its parents")

// A budget adds up what a file asks for, since a small file can name the same data any number of times.
type budget struct{ bytes, primitives, triangles, reads int64 }

func (b *budget) addBytes(n int64) error {
	if b.bytes += n; b.bytes > maxBytes {
		return fmt.Errorf("the level and its buffers pass the limit of %d MiB; export it without textures", maxBytes>>20)
	}
	return nil
}

func (b *budget) addPrimitives(n int64) error {
	if b.primitives += n; b.primitives > maxPrimitives {
		return fmt.Errorf("the scene's meshes pass the limit of %d primitives; %s", maxPrimitives, simplify)
	}
	return nil
}

func (b *budget) addTriangles(n int64) error {
	if b.triangles += n; b.triangles > maxTriangles {
		return fmt.Errorf("the scene passes the limit of %d triangles, with each instance counted; %s", maxTriangles, simplify)
	}
	return nil
}

func (b *budget) addReads(n int64) error {
	if b.reads += n; b.reads > maxReads {
		return fmt.Errorf("the scene passes the limit of %d vertices, indices and other elements to read; %s", maxReads, simplify)
	}
	return nil
}
