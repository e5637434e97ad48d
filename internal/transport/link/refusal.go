package link

import (
	"fmt"
	"strings"
	"unicode"
)

// Reason says why a connection was refused or closed. The values are part of the wire format.
type Reason uint8

// The reasons. Zero is not one: in a welcome it means that the client is admitted.
const (
	Outdated  Reason = iota + 1 // the protocol, game version or schema differs
	Full                        // there is no room for another client
	Draining                    // the server is shutting down
	Kicked                      // the game or the operator removed the client
	Expired                     // the token is too old
	NoSession                   // the token names a session that does not exist
	Replaced                    // the same account connected again
	Ended                       // the session is over
	Failed                      // the server met an error
	TooSlow                     // the client fell too far behind
	Left                        // the client said goodbye
	TimedOut                    // the other end fell silent
	Restarted                   // the session goes on in another process, which knows the player but not its streams
)

// Undecided is never sent. A hello that Admit gives it gets no answer, and the client's next is decided afresh.
const Undecided Reason = 255

// String returns the reason in a word or two.
func (r Reason) String() string {
	names := [...]string{
		Outdated: "outdated", Full: "full", Draining: "draining", Kicked: "kicked",
		Expired: "expired", NoSession: "no session", Replaced: "replaced", Ended: "ended",
		Failed: "failed", TooSlow: "too slow", Left: "left", TimedOut: "timed out", Restarted: "restarted",
	}
	if r == 0 || int(r) >= len(names) {
		return fmt.Sprintf("reason %d", uint8(r))
	}
	return names[r]
}

// MaxDetail is how many bytes of a refusal's detail are sent. The rest is cut.
const MaxDetail = 200

// Refusal is one end's statement of why it will not talk to the other.
type Refusal struct {
	Reason Reason
	Detail string // for people
}

// Error returns the reason and the detail.
func (r Refusal) Error() string {
	if r.Detail == "" {
		return r.Reason.String()
	}
	return r.Reason.String() + ": " + r.Detail
}

func appendRefusal(dst []byte, r Refusal) []byte {
	if r.Reason == 0 {
		r.Reason = Failed
	}
	dst = append(dst, byte(r.Reason))
	return append(dst, r.Detail[:min(len(r.Detail), MaxDetail)]...)
}

// parseRefusal keeps only printable text, because the detail ends up in logs and on terminals.
func parseRefusal(body []byte) (*Refusal, bool) {
	if len(body) == 0 || body[0] == 0 || len(body) > 1+MaxDetail {
		return nil, false
	}
	detail := strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, string(body[1:]))
	return &Refusal{Reason: Reason(body[0]), Detail: detail}, true
}
