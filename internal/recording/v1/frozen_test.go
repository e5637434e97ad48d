package v1

import (
	"encoding/binary"
	"fmt"
	"go/build"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

func TestLiveSnapshotCoderIsNotImported(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	require.NotEmpty(t, pkg.Imports)
	assert.NotContains(t, pkg.Imports, "github.com/retick/retick/internal/protocol/snapshot")
}

// No match uses all 1,024 codes, so this reads every rank in each. The decoder of commit 4afb71d gave the sum.
func TestEveryCodeReadsAsItDidAtItsRelease(t *testing.T) {
	var sum uint32
	for shape := range 1 << 10 {
		c := newCode(shape)
		for zeros := range 15 {
			for tail := range uint64(64) {
				next := (0xA5C396E1<<6 | tail) << zeros
				if c.flagged {
					next |= 1
				}
				r := bitio.NewReader(binary.LittleEndian.AppendUint64(nil, next))
				value := c.read(&r)
				sum = crc32.Update(sum, crc32.IEEETable, fmt.Appendln(nil, value, r.Left()))
			}
		}
	}
	assert.Equal(t, uint32(0x5f3611a5), sum)
}
