package wasm

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABuiltClientMayLieInALoneFolder(t *testing.T) {
	for _, folder := range []string{"", "built/", "web/built/"} {
		files := fstest.MapFS{folder + moduleFile: {Data: []byte("module")}, folder + runtimeFile: {Data: []byte("runtime")}}
		client, err := Read(files)
		require.NoError(t, err, folder)
		assert.Equal(t, Client{[]byte("module"), []byte("runtime")}, client)
	}
	_, err := Read(fstest.MapFS{"one/" + moduleFile: {}, "two/" + moduleFile: {}})
	assert.ErrorContains(t, err, moduleFile)
}
