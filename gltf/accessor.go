package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sort"
)

type accessorJSON struct {
	BufferView    *whole `json:"bufferView"`
	ByteOffset    whole  `json:"byteOffset"`
	ComponentType whole  `json:"componentType"`
	Normalized    bool   `json:"normalized"`
	Count         whole  `json:"count"`
	Type          string `json:"type"`
	Sparse        *struct {
		Count   whole      `json:"count"`
		Indices sparseJSON `json:"indices"`
		Values  sparseJSON `json:"values"`
	} `json:"sparse"`
}

type sparseJSON struct {
	BufferView    *whole `json:"bufferView"`
	ByteOffset    whole  `json:"byteOffset"`
	ComponentType whole  `json:"componentType"`
}

var widths = map[string]int{"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}

// An accessor reads its elements where they lie, so no count in a file makes it allocate.
type accessor struct {
	array
	// The sparse values replace the elements at the sparse indices.
	sparseIndices, sparseValues array
	largest                     float64
}

// read fills one element, which is as long as the accessor is wide.
func (a *accessor) read(i int, element []float64) {
	j, replaced := sort.Find(a.sparseIndices.count, func(j int) int { return cmp.Compare(float64(i), a.sparseIndices.scalar(j)) })
	if replaced {
		a.sparseValues.read(j, element)
	} else {
		a.array.read(i, element)
	}
}

func (a *accessor) vector(i int) (v vector) {
	a.read(i, v[:])
	return v
}

// scan checks every element, so that reading one cannot fail.
func (a *accessor) scan() error {
	element, j := make([]float64, a.width), 0
	for i := range a.count {
		if j < a.sparseIndices.count && a.sparseIndices.scalar(j) == float64(i) {
			a.sparseValues.read(j, element)
			j++
		} else {
			a.array.read(i, element)
		}
		for _, x := range element {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Errorf("element %d holds %v, which is not a finite number", i, x)
			}
			a.largest = max(a.largest, x)
		}
	}
	if j < a.sparseIndices.count {
		return fmt.Errorf("sparse.indices: they must rise and stay below the count of %d, but number %d is %.0f", a.count, j, a.sparseIndices.scalar(j))
	}
	return nil
}

// accessors opens each accessor of a file once.
type accessors struct {
	doc     *document
	buffers *buffers
	spent   *budget
	opened  map[whole]*accessor
}

func newAccessors(doc *document, buffers *buffers, spent *budget) *accessors {
	return &accessors{doc, buffers, spent, map[whole]*accessor{}}
}

// get returns an accessor, which must have a type such as "VEC3".
func (s *accessors) get(i whole, kind string) (*accessor, error) {
	source, err := s.doc.accessors.get(i)
	if err != nil {
		return nil, err
	}
	if source.Type != kind {
		return nil, fmt.Errorf("accessors[%d]: its type is %.20q, where %s is needed", i, source.Type, kind)
	}
	if s.opened[i] == nil {
		if s.opened[i], err = s.open(source); err != nil {
			return nil, fmt.Errorf("accessors[%d]: %w", i, err)
		}
	}
	return s.opened[i], nil
}

func (s *accessors) open(source *accessorJSON) (*accessor, error) {
	a := &accessor{array: array{component: source.ComponentType, normalized: source.Normalized, width: widths[source.Type], count: int(source.Count)}}
	if err := a.check(); err != nil {
		return nil, err
	}
	if sparse := source.Sparse; sparse != nil {
		a.sparseIndices, a.sparseValues = array{component: sparse.Indices.ComponentType, width: 1, count: int(sparse.Count)}, a.array
		a.sparseValues.count = int(sparse.Count)
		if err := cmp.Or(a.sparseIndices.check(), a.sparseIndices.checkIndices()); err != nil {
			return nil, fmt.Errorf("sparse: %w", err)
		}
		if err := s.bind(&a.sparseIndices, sparse.Indices.BufferView, sparse.Indices.ByteOffset); err != nil {
			return nil, fmt.Errorf("sparse.indices: %w", err)
		}
		if err := s.bind(&a.sparseValues, sparse.Values.BufferView, sparse.Values.ByteOffset); err != nil {
			return nil, fmt.Errorf("sparse.values: %w", err)
		}
	}
	if source.BufferView != nil {
		if err := s.bind(&a.array, source.BufferView, source.ByteOffset); err != nil {
			return nil, err
		}
	}
	if err := s.spent.addReads(int64(a.count)); err != nil {
		return nil, err
	}
	return a, a.scan()
}

// bind gives an array its bytes.
func (s *accessors) bind(a *array, view *whole, offset whole) error {
	if view == nil {
		return errors.New("it names no bufferView")
	}
	data, stride, err := s.buffers.view(*view)
	if err != nil {
		return err
	}
	size := a.width * componentSizes[a.component]
	a.stride = cmp.Or(stride, size)
	if a.stride < size {
		return fmt.Errorf("an element takes %d bytes, but bufferViews[%d].byteStride is %d", size, *view, stride)
	}
	if end := int64(offset) + int64(a.count-1)*int64(a.stride) + int64(size); end > int64(len(data)) {
		return fmt.Errorf("with a count of %d it ends at byte %d, but bufferViews[%d] has only %d", a.count, end, *view, len(data))
	}
	a.data = data[offset:]
	return nil
}
