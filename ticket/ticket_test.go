package ticket

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const digits = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

func ExampleIssue() {
	key, err := ParseKey("7:000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f")
	if err != nil {
		panic(err)
	}
	issued, err := Issue(key, "play.example:7777", Claims{Account: "user-1815", Session: "cup", Data: "Ada"})
	if err != nil {
		panic(err)
	}
	answer, _ := json.Marshal(issued) // for the player, over HTTPS
	fmt.Printf("%.36s…\n", answer)
	// Output: {"addr":"play.example:7777","token":…
}

func TestTicketMatchesTheDocumentedVector(t *testing.T) {
	key, err := ParseKey(" 7:" + strings.ToUpper(digits) + "\r\n")
	require.NoError(t, err)
	var random bytes.Buffer
	for b := byte(0x20); b <= 0x57; b++ {
		random.WriteByte(b)
	}
	claims := Claims{Account: "ada", Session: "arena", Spectator: true, Data: "red", Expires: time.Unix(1800000000, 0)}
	issued, err := issue(key, "", claims, &random)
	require.NoError(t, err)
	page, err := os.ReadFile("../docs/formats/link.md")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(strings.Fields(string(page)), ""), "```"+hex.EncodeToString(issued.Token)+"```")
	assert.Equal(t, byte(0x20), issued.Secret[0])
}

func TestBadKeyIsExplainedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		digits:                         "no such id",
		"one:" + digits:                "no such id",
		"1:" + digits[2:]:              "62 characters",
		"1:" + digits[1:] + "g":        "not a hexadecimal digit",
		"1:" + strings.Repeat("0", 64): "all zeros",
	} {
		_, err := ParseKey(text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), digits[8:16])
	}
}

func TestBadClaimsAreNamed(t *testing.T) {
	key := Key{Secret: [32]byte{1}}
	_, err := Issue(key, "", Claims{})
	assert.ErrorContains(t, err, "Account is empty")
	_, err = Issue(key, "", Claims{Account: "ada", Data: strings.Repeat("x", 257)})
	assert.ErrorContains(t, err, "257 bytes")
	_, err = Issue(Key{}, "", Claims{Account: "ada"})
	assert.ErrorContains(t, err, "all zeros")
}

func TestSecretsDoNotPrint(t *testing.T) {
	key := Key{ID: 7, Secret: [32]byte{201}}
	assert.Equal(t, "7:(hidden) 7:(hidden) [7:(hidden)]", fmt.Sprintf("%v %#v %x", key, &key, []Key{key}))
	assert.Equal(t, "ticket for a:1", fmt.Sprintf("%+v", Ticket{Addr: "a:1", Secret: []byte{201}}))
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "key", key)
	assert.Contains(t, log.String(), `"key":{"ID":7}`)
}
