package session

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/retick/retick/internal/game"
)

// aliases keeps accounts on the server in the input-only mode, where clients know all that the game does. The game is given an
// alias in place of each account, and what it sends to the backend has the accounts put back. A nil one changes nothing.
type aliases struct {
	secret   uint64
	accounts map[string]string
	pattern  *regexp.Regexp
	// list holds the accounts too, and only grows.
	list []string
}

func newAliases(secret uint64) *aliases {
	return &aliases{secret: secret, accounts: map[string]string{}, pattern: regexp.MustCompile(`alias-[0-9a-f]{24}`)}
}

// hide returns an account's alias, which is the same for the whole session.
func (a *aliases) hide(account string) string {
	if a == nil {
		return account
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%016x%s", a.secret, account))
	alias := fmt.Sprintf("alias-%x", digest[:12])
	if _, known := a.accounts[alias]; !known {
		a.accounts[alias], a.list = account, append(a.list, account)
	}
	return alias
}

// all lists the accounts that have an alias. Another goroutine may read the list.
func (a *aliases) all() []string {
	if a == nil {
		return nil
	}
	return a.list
}

func (a *aliases) replace(text string, spell func(account string) string) string {
	if a == nil {
		return text
	}
	return a.pattern.ReplaceAllStringFunc(text, func(alias string) string {
		if account, known := a.accounts[alias]; known {
			return spell(account)
		}
		return alias
	})
}

func (a *aliases) reveal(text string) string {
	return a.replace(text, func(account string) string { return account })
}

func (a *aliases) revealCall(call game.Call) game.Call {
	if a != nil {
		call.Key, call.Request = a.reveal(call.Key), []byte(a.replace(string(call.Request), withinJSON))
	}
	return call
}

func withinJSON(account string) string {
	quoted, _ := json.Marshal(account) // any string can be
	return string(quoted[1 : len(quoted)-1])
}

// Account is the one that the game knows by a name, which in the input-only mode is an alias.
func (s *Session) Account(known string) string { return s.slots.aliases.reveal(known) }

// Result is what the game has ended with, if it has.
func (s *Session) Result() (game.Result, bool) {
	result, _, ended := s.game.Ended()
	if s.slots.aliases == nil {
		return result, ended
	}
	revealed := game.Result{Data: s.Account(result.Data)}
	if result.Scores != nil {
		revealed.Scores = map[string]int64{}
	}
	for known, score := range result.Scores {
		revealed.Scores[s.Account(known)] = score
	}
	return revealed, ended
}
