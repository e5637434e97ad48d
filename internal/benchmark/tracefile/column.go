package tracefile

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// column is one of the columns that every trace has.
type column int

const (
	colTick column = iota
	colEntity
	colX
	colY
	colZ
	colVX
	colVY
	colVZ
	colYaw
	colPitch
	colHealth
	colFlags
	columnCount
)

const (
	maxMagnitude = 1e6
	// maxID keeps ticks and entity ids where a float64 holds every whole number.
	maxID = 1e15
)

func (c column) String() string {
	return [columnCount]string{
		"tick", "entity", "x", "y", "z", "vx", "vy", "vz", "yaw", "pitch", "health", "flags",
	}[c]
}

// isNamedBy allows for a header that is written as a comment, or in single quotes.
func (c column) isNamedBy(cell string) bool {
	return strings.EqualFold(strings.Trim(cell, "#'"), c.String())
}

// check says why the column cannot hold value.
func (c column) check(value float64) error {
	low, high, whole := -maxMagnitude, maxMagnitude, false
	switch c {
	case colTick, colEntity:
		low, high, whole = -maxID, maxID, true
	case colHealth, colFlags:
		low, high, whole = 0, math.MaxUint16, true
	}
	if value < low || value > high {
		return fmt.Errorf("is out of range; it must be from %.0f to %.0f", low, high)
	}
	if whole && value != math.Trunc(value) {
		return errors.New("is not a whole number")
	}
	return nil
}
