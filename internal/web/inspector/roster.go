package inspector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

const (
	// maxStays bounds the memory that a file, or a session that never ends, can ask for.
	maxStays       = 2 * wire.MaxPlayers
	maxListedStays = 200
)

// nameOf is never empty. A guest's account is random letters, which say less than the player's number.
func nameOf(id wire.PlayerID, account, data string) string {
	if strings.HasPrefix(account, "guest-") {
		account = ""
	}
	if name := cmp.Or(data, account); name != "" {
		return clip(name, maxName)
	}
	return fmt.Sprint("player ", id)
}

// A stay is one player's time in a session. Left is zero if the player was there at the last tick that is known.
type stay struct {
	ID      wire.PlayerID `json:"id"`
	Name    string        `json:"name"`
	Account string        `json:"account"`
	Joined  history.Tick  `json:"joined"`
	Left    history.Tick  `json:"left"`
}

// A roster is who played when. It is safe for concurrent use.
type roster struct {
	mu sync.Mutex
	// stays is in order of id, which is the order of joining. Gone counts those that are over.
	stays []stay
	gone  int
}

// note takes in a tick's joins and leaves.
func (r *roster) note(tick history.Tick, changes []game.Change) {
	if len(changes) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range changes {
		if c.Kind == game.Join {
			r.add(c.Player, tick)
		}
		switch s := r.at(c.Player); {
		case s == nil:
		case c.Kind == game.Join:
			s.Name, s.Account = nameOf(c.Player, c.Account, c.Data), clip(c.Account, maxName)
		case c.Kind == game.Leave && s.Left == 0:
			s.Left = tick
			r.gone++
		}
	}
}

// meet adds the players whose joins came before a recording's first tick, or in a part of it that is damaged.
func (r *roster) meet(tick history.Tick, viewpoints []stream.Viewpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range viewpoints {
		r.add(v.Player, tick)
	}
}

// add makes room, if it must, by forgetting the first of those who have left.
func (r *roster) add(id wire.PlayerID, tick history.Tick) {
	if len(r.stays) > 0 && id <= r.stays[len(r.stays)-1].ID {
		return
	}
	if forget := maxStays / 8; len(r.stays) == maxStays && r.gone >= forget {
		r.gone -= forget
		r.stays = slices.DeleteFunc(r.stays, func(s stay) bool {
			if s.Left == 0 {
				return false
			}
			forget--
			return forget >= 0
		})
	}
	if len(r.stays) < maxStays {
		r.stays = append(r.stays, stay{ID: id, Joined: tick})
	}
}

func (r *roster) at(id wire.PlayerID) *stay {
	i, found := slices.BinarySearchFunc(r.stays, id, func(s stay, id wire.PlayerID) int { return cmp.Compare(s.ID, id) })
	if !found {
		return nil
	}
	return &r.stays[i]
}

// find gives a player that it does not know a stay with only a number for a name.
func (r *roster) find(id wire.PlayerID) stay {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.at(id); s != nil {
		return s.withName()
	}
	return stay{ID: id}.withName()
}

func (s stay) withName() stay {
	if s.Name == "" {
		s.Name = nameOf(s.ID, "", "")
	}
	return s
}

type stayList struct {
	// Stays is the latest of those that match, in order of joining, and Count is how many match.
	Stays []stay `json:"stays"`
	Count int    `json:"count"`
}

// search finds a text in names and accounts, whatever its case.
func (r *roster) search(text string) stayList {
	r.mu.Lock()
	stays := append([]stay{}, r.stays...) // so that no tick waits for the search
	r.mu.Unlock()
	text = strings.ToLower(text)
	found := stays[:0]
	for _, s := range stays {
		// An account matches only from its start, since a guest's has random letters.
		if s = s.withName(); strings.Contains(strings.ToLower(s.Name), text) || strings.HasPrefix(strings.ToLower(s.Account), text) {
			found = append(found, s)
		}
	}
	return stayList{found[max(len(found)-maxListedStays, 0):], len(found)}
}
