package gltf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The values of componentType.
const (
	int8Type    = 5120
	uint8Type   = 5121
	int16Type   = 5122
	uint16Type  = 5123
	uint32Type  = 5125
	float32Type = 5126
)

var componentSizes = map[whole]int{int8Type: 1, uint8Type: 1, int16Type: 2, uint16Type: 2, uint32Type: 4, float32Type: 4}

var errNoCount = errors.New("its count is zero or missing")

// An array is elements at even steps in a buffer, each of which is some numbers wide. Without data they are zero.
type array struct {
	data                 []byte
	count, width, stride int
	component            whole
	normalized           bool
}

func (a *array) check() error {
	switch {
	case a.count == 0:
		return errNoCount
	case componentSizes[a.component] == 0:
		return fmt.Errorf("glTF 2.0 has no componentType %d", a.component)
	case a.normalized && componentSizes[a.component] == 4:
		return fmt.Errorf("componentType %d cannot be normalized", a.component)
	}
	return nil
}

func (a *array) checkIndices() error {
	if a.normalized || a.component != uint8Type && a.component != uint16Type && a.component != uint32Type {
		return errors.New("indices need the componentType 5121, 5123 or 5125, not normalized")
	}
	return nil
}

func (a *array) read(i int, element []float64) {
	if a.data == nil {
		clear(element)
		return
	}
	data := a.data[i*a.stride:]
	for k := range element {
		var x, one float64
		switch a.component {
		case int8Type:
			x, one = float64(int8(data[k])), math.MaxInt8
		case uint8Type:
			x, one = float64(data[k]), math.MaxUint8
		case int16Type:
			x, one = float64(int16(binary.LittleEndian.Uint16(data[2*k:]))), math.MaxInt16
		case uint16Type:
			x, one = float64(binary.LittleEndian.Uint16(data[2*k:])), math.MaxUint16
		case uint32Type:
			x = float64(binary.LittleEndian.Uint32(data[4*k:]))
		case float32Type:
			x = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*k:])))
		}
		if a.normalized {
			x = max(x/one, -1)
		}
		element[k] = x
	}
}

func (a *array) scalar(i int) float64 {
	var element [1]float64
	a.read(i, element[:])
	return element[0]
}
