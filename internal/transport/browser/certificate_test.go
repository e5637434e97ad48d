package browser

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASelfSignedCertificateIsAlwaysOneThatABrowserTakes(t *testing.T) {
	const day = 24 * time.Hour
	var source SelfSigned
	now := time.Now()
	for _, step := range []time.Duration{day, day, 3 * day, 4 * day, day, 100 * day, -50 * day, day} {
		told, err := source.Hashes(now)
		require.NoError(t, err)
		now = now.Add(step)
		current, err := source.Current(now)
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(current.Certificate[0])
		require.NoError(t, err)
		assert.Equal(t, x509.ECDSA, leaf.PublicKeyAlgorithm)
		assert.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), 14*day)
		assert.WithinRange(t, now, leaf.NotBefore.Add(day), leaf.NotAfter.Add(-day))
		if hash := sha256.Sum256(leaf.Raw); step.Abs() < term {
			assert.Contains(t, told, hash[:], "a page that asked before the renewal can still connect")
		}
	}
}

func TestReplacedFilesAreReadAgainAndBrokenOnesIgnored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "both.pem")
	write := func() []byte {
		made, err := sign(time.Now())
		require.NoError(t, err)
		key, err := x509.MarshalPKCS8PrivateKey(made.PrivateKey)
		require.NoError(t, err)
		text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: made.Certificate[0]}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
		require.NoError(t, os.WriteFile(path, text, 0o600))
		return made.Certificate[0]
	}
	_, err := LoadFiles(path, path)
	require.ErrorContains(t, err, path)
	write()
	files, err := LoadFiles(path, path)
	require.NoError(t, err)

	renewed := write()
	for hour := range 2 {
		current, err := files.Current(time.Now().Add(time.Duration(hour+1) * time.Hour))
		require.NoError(t, err)
		assert.Equal(t, renewed, current.Certificate[0])
		require.NoError(t, os.WriteFile(path, []byte("half"), 0o600))
	}
}
