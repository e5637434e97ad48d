package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// recordFlags are those of serve that concern recordings.
type recordFlags struct {
	Record      string `placeholder:"DIR" help:"Record each session into this folder."`
	RecordLimit size   `placeholder:"SIZE" help:"The most that the folder's recordings may take, as in 20GB. The oldest are deleted to make room."`
}

// A size is a number of bytes. It is typed as 500MB or 2GiB.
type size int64

// leastSize catches a number whose unit was left out, which would have every older recording deleted.
const leastSize = 100_000

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(string(text)))
	// The library takes a comma to set off thousands, so it would read 1,5GB as 15GB.
	if err != nil || strings.Contains(string(text), ",") || bytes > math.MaxInt64 || bytes != 0 && bytes < leastSize {
		return fmt.Errorf("%q is not a size of 100kB or more; write it as 500MB or 1.5GB, or 0 for no limit", text)
	}
	*s = size(bytes)
	return nil
}
