package link

import (
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
)

// Bounds on a token, in bytes.
const (
	MaxAccount   = 128
	MaxSession   = 64
	MaxClaimData = 256
	MaxToken     = minToken + MaxAccount + MaxSession + MaxClaimData
)

const (
	tokenFormat     = 1
	tokenClearSize  = 1 + 4 // format, key id
	tokenHeaderSize = tokenClearSize + chacha20poly1305.NonceSizeX
	claimsFixedSize = secretSize + 8 + 1 // secret, expiry, role
	minToken        = tokenHeaderSize + claimsFixedSize + 3*2 + tagSize
	secretSize      = 32
)

// Key seals tokens. The server and whoever issues tokens share it; clients never see it.
type Key struct {
	ID     uint32
	Secret [32]byte
}

// Role is what a token's holder may do in a session.
type Role uint8

// The roles. The values are part of the token format.
const (
	Player Role = iota
	Spectator
)

// Claims is what a token says about its holder, who can neither read nor change it.
type Claims struct {
	Account string // at most MaxAccount bytes; a gate refuses an empty one
	Session string // at most MaxSession bytes
	Role    Role
	Data    []byte    // the game's own claims, at most MaxClaimData bytes
	Expires time.Time // rounded down to a second
}

// Ticket is what a client needs to connect. The token crosses the network in the clear and is
// useless without the secret, which must reach the client over a private channel.
type Ticket struct {
	Token  []byte
	Secret [32]byte
}

// Issue seals claims into a ticket. It reads the secret and then the nonce from rand.
func Issue(key Key, claims Claims, rand io.Reader) (Ticket, error) {
	if err := claims.validate(); err != nil {
		return Ticket{}, fmt.Errorf("issue a token: %w", err)
	}
	var random [secretSize + chacha20poly1305.NonceSizeX]byte
	if _, err := io.ReadFull(rand, random[:]); err != nil {
		return Ticket{}, fmt.Errorf("issue a token: read random bytes: %w", err)
	}
	aead, err := chacha20poly1305.NewX(key.Secret[:])
	if err != nil {
		return Ticket{}, fmt.Errorf("issue a token: %w", err)
	}
	secret, nonce := [secretSize]byte(random[:]), random[secretSize:]
	visible := binary.LittleEndian.AppendUint32([]byte{tokenFormat}, key.ID)
	token := aead.Seal(slices.Concat(visible, nonce), nonce, encodeClaims(secret, claims), visible)
	return Ticket{Token: token, Secret: secret}, nil
}

func (c Claims) validate() error {
	switch {
	case len(c.Account) > MaxAccount:
		return fmt.Errorf("the account has %d bytes, and the limit is %d", len(c.Account), MaxAccount)
	case len(c.Session) > MaxSession:
		return fmt.Errorf("the session name has %d bytes, and the limit is %d", len(c.Session), MaxSession)
	case len(c.Data) > MaxClaimData:
		return fmt.Errorf("the game's claims have %d bytes, and the limit is %d", len(c.Data), MaxClaimData)
	case c.Role > Spectator:
		return fmt.Errorf("role %d is neither player (0) nor spectator (1)", c.Role)
	}
	return nil
}

func encodeClaims(secret [secretSize]byte, c Claims) []byte {
	b := binary.LittleEndian.AppendUint64(secret[:], uint64(c.Expires.Unix()))
	b = append(b, byte(c.Role))
	b = appendField(b, []byte(c.Account))
	b = appendField(b, []byte(c.Session))
	return appendField(b, c.Data)
}

// credential is an opened token.
type credential struct {
	id     tokenID
	secret [secretSize]byte
	claims Claims
}

// tokenID is a token's authentication tag, which no other token shares.
type tokenID [tagSize]byte

func parseClaims(b []byte) (credential, bool) {
	if len(b) < claimsFixedSize {
		return credential{}, false
	}
	account, rest, _ := cutField(b[claimsFixedSize:])
	session, rest, _ := cutField(rest)
	data, rest, ok := cutField(rest) // a failed cut leaves nothing, so the last one fails too
	claims := Claims{
		Account: string(account),
		Session: string(session),
		Role:    Role(b[claimsFixedSize-1]),
		Expires: time.Unix(int64(binary.LittleEndian.Uint64(b[secretSize:])), 0).UTC(),
	}
	if len(data) > 0 {
		claims.Data = data
	}
	ok = ok && len(rest) == 0 && claims.validate() == nil
	return credential{secret: [secretSize]byte(b), claims: claims}, ok
}

// keyring opens tokens. It does not change once it is made.
type keyring map[uint32]cipher.AEAD

func newKeyring(keys []Key) (keyring, error) {
	ring := make(keyring, len(keys))
	for _, key := range keys {
		if ring[key.ID] != nil {
			return nil, fmt.Errorf("two keys have the id %d", key.ID)
		}
		if key.Secret == [secretSize]byte{} {
			return nil, fmt.Errorf("key %d is all zeros: give it 32 random bytes", key.ID)
		}
		aead, err := chacha20poly1305.NewX(key.Secret[:])
		if err != nil {
			return nil, fmt.Errorf("key %d: %w", key.ID, err)
		}
		ring[key.ID] = aead
	}
	return ring, nil
}

func (k keyring) open(token []byte) (credential, bool) {
	if len(token) < minToken || len(token) > MaxToken || token[0] != tokenFormat {
		return credential{}, false
	}
	aead := k[binary.LittleEndian.Uint32(token[1:])]
	if aead == nil {
		return credential{}, false
	}
	plain, err := aead.Open(nil, token[tokenClearSize:tokenHeaderSize], token[tokenHeaderSize:], token[:tokenClearSize])
	if err != nil {
		return credential{}, false
	}
	cred, ok := parseClaims(plain)
	cred.id = tokenID(token[len(token)-tagSize:])
	return cred, ok
}
