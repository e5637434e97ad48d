package link

import (
	"bytes"
	"encoding/hex"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func counting(from byte, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = from + byte(i)
	}
	return b
}

func TestTokenMatchesTheDocumentedVector(t *testing.T) {
	key := Key{ID: 7, Secret: [32]byte(counting(0, 32))}
	claims := Claims{Account: "ada", Session: "arena", Role: Spectator, Data: []byte("red"), Expires: time.Unix(1_800_000_000, 0).UTC()}
	ticket, err := Issue(key, claims, bytes.NewReader(counting(0x20, 56)))
	require.NoError(t, err)

	doc, err := os.ReadFile("../../../docs/formats/link.md")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(strings.Fields(string(doc)), ""), "```"+hex.EncodeToString(ticket.Token)+"```")

	ring, err := newKeyring([]Key{{ID: 1, Secret: [32]byte{9}}, key})
	require.NoError(t, err)
	cred, ok := ring.open(ticket.Token)
	require.True(t, ok)
	assert.Equal(t, claims, cred.claims)
	assert.Equal(t, ticket.Secret, cred.secret)
}

func TestChangedOrCutTokenDoesNotOpen(t *testing.T) {
	r := newRig(t)
	token := r.ticket().Token
	for i := range token {
		_, ok := r.gate.keys.open(flipped(token, i))
		assert.False(t, ok, "byte %d changed", i)
		_, ok = r.gate.keys.open(token[:i])
		assert.False(t, ok, "cut at %d", i)
	}
}

func TestIssueNamesWhatIsWrong(t *testing.T) {
	for want, claims := range map[string]Claims{
		"account":       {Account: strings.Repeat("a", MaxAccount+1)},
		"session":       {Session: strings.Repeat("s", MaxSession+1)},
		"game's claims": {Data: make([]byte, MaxClaimData+1)},
		"role":          {Role: 2},
		"random":        {},
	} {
		_, err := Issue(testKey(), claims, bytes.NewReader(nil))
		assert.ErrorContains(t, err, want)
	}
}
