package cli

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/browser"
)

// writeCertificate puts cert.pem and key.pem in the working folder.
func writeCertificate(t *testing.T) {
	made, err := (&browser.SelfSigned{}).Current(time.Now())
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(made.PrivateKey)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: made.Certificate[0]}), 0o600))
	require.NoError(t, os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func TestUnusableFilesFailTheCheckAndTheStartAlike(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("plain", []byte("text"), 0o600))
	for flags, want := range map[string]string{
		"--cert-file gone.pem --key-file plain":    "cannot use the certificate gone.pem",
		"--cert-file plain --key-file plain":       "PEM",
		"--record plain":                           "plain as the folder for recordings: ",
		"--record plain/a/b":                       "plain/a/b as the folder for recordings: ",
		"--record new/" + strings.Repeat("a", 300): "aaa as the folder for recordings: ",
		writeConfig(t, "bots=1\nrecord='plain'"):   "line 2: cannot use plain",
	} {
		for _, command := range []string{"serve --check ", serveLocally} {
			in := invoke(t, paddles(), command+flags)
			assert.Equal(t, exitUsage, in.wait(), command+flags)
			assert.Contains(t, in.stderr.String(), want)
			assert.NotContains(t, in.stderr.String(), "retick-check")
		}
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestCheckLeavesNoFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{".", "new/deeper/"} {
		in := invoke(t, paddles(), "serve --check --record "+dir)
		assert.Equal(t, exitOK, in.wait(), in.stderr.String())
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}
