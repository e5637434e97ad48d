package link

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The hello was made by a client of version 1, with a ticket under the rig's key.
func TestVersion1HelloIsAnsweredInTheFormOfVersion1(t *testing.T) {
	hello, err := os.ReadFile("testdata/hello-v1.bin")
	require.NoError(t, err)
	require.Equal(t, []byte{1, 1, 0}, hello[:3])

	r := newRig(t)
	assert.Equal(t, slices.Concat([]byte{3}, hello[992:], []byte{2, 0}), r.receive(r.home, hello).Reply)
	assert.Equal(t, Drops{DropOtherVersion: 1}, r.gate.Drops())
	assert.Empty(t, r.hellos)
}
