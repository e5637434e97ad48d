package tracefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Limits on a trace. They bound what a file can make the reader, and its caller, allocate.
const (
	// MaxFileBytes is the size of the largest file.
	MaxFileBytes = 128 << 20
	// MaxLineBytes is the length of the longest line, in UTF-8.
	MaxLineBytes = 64 << 10
	// MaxRows is the most rows of data.
	MaxRows = 2_000_000
	// MaxTicks is the longest span from the first tick to the last: over an hour at 60 Hz.
	MaxTicks = 250_000
	// MaxEntities is the most distinct entity ids.
	MaxEntities = 16_384
)

// Row is the state of one entity at one tick.
type Row struct {
	// Entity is dense, from 0 to Trace.Entities-1, in ascending order of the file's ids.
	Entity int
	// Position is in metres and Velocity in metres a second.
	Position, Velocity [3]float64
	// Yaw and Pitch are in degrees, as the file gives them: they are not wrapped.
	Yaw, Pitch float64
	// Health and Flags mean whatever the recorded game made them mean.
	Health, Flags uint16
}

// Trace is a whole recording.
type Trace struct {
	// Entities is the number of distinct entities.
	Entities int
	// Ticks runs from the file's first tick to its last. Each holds its rows in order of entity,
	// and is empty if the file has none for it.
	Ticks [][]Row
}

// Open reads the trace in the file at path. Its errors begin with the path.
func Open(path string) (*Trace, error) {
	trace, err := readFile(path)
	if err == nil {
		return trace, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // or the message would give the path twice
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func readFile(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a directory; name a CSV file")
	case info.Size() > MaxFileBytes:
		return nil, errTooLarge
	}
	return Read(file)
}

// Read reads a trace from r, to its end or until it has given more than MaxFileBytes.
func Read(r io.Reader) (*Trace, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	table, err := findTable(text)
	if err != nil {
		return nil, err
	}
	samples, err := readSamples(table)
	if err != nil {
		return nil, err
	}
	return assemble(samples)
}
