package ticket

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// defaultLife leaves a client time to connect, and a thief little.
const defaultLife = time.Minute

// Claims are what a ticket says of its holder, who can neither read nor change them.
type Claims struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Account names the player, in 1 to 128 bytes. An account has one player slot in a session: a second client with
	// the same account replaces the first.
	Account string
	// Session is the one to join. It must be running, since a ticket starts none. Empty means "main".
	Session string
	// Spectator admits the holder to watch and not to play.
	Spectator bool
	// Data is the game's own, such as a name or a team, in at most 256 bytes. It is netsys.Player.Data.
	Data string
	// Expires is when the ticket stops giving a player slot, by the server's clock. The default is in a minute. A
	// player who has one can reconnect after that.
	Expires time.Time
}

// A Ticket is all that a client needs to connect. As JSON it has the form of a server's answer to POST /join.
type Ticket struct {
	// Addr is the server's UDP address, as HOST:PORT.
	Addr string `json:"addr"`
	// Token holds the sealed claims. It crosses the network in the clear, and is useless without Secret.
	Token []byte `json:"token"`
	// Secret must reach only the player.
	Secret []byte `json:"secret"`
}

// Issue makes a ticket for the server at a UDP address. It does not talk to the server. The address only tells
// the client where to go: any server with the key and a session of that name takes the ticket.
func Issue(key Key, addr string, claims Claims) (Ticket, error) {
	return issue(key, addr, claims, rand.Reader)
}

func issue(key Key, addr string, claims Claims, random io.Reader) (Ticket, error) {
	if claims.Account == "" {
		return Ticket{}, errors.New("ticket.Claims.Account is empty; players without one would replace each other")
	}
	if err := key.validate(); err != nil {
		return Ticket{}, err
	}
	sealed, err := link.Issue(link.Key(key), claims.onLink(), random)
	if err != nil {
		return Ticket{}, err
	}
	return Ticket{Addr: addr, Token: sealed.Token, Secret: sealed.Secret[:]}, nil
}

func (c Claims) onLink() link.Claims {
	claims := link.Claims{Account: c.Account, Session: cmp.Or(c.Session, "main"), Data: []byte(c.Data), Expires: c.Expires}
	if c.Spectator {
		claims.Role = link.Spectator
	}
	if c.Expires.IsZero() {
		claims.Expires = time.Now().Add(defaultLife)
	}
	return claims
}

// Format prints the ticket's address, whatever the verb, so that a message cannot give the secret away.
func (t Ticket) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "ticket for %s", t.Addr) }
