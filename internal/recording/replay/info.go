package replay

import (
	"fmt"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
)

// Info is what is in a recording.
type Info struct {
	FormatVersion int               `json:"format_version"`
	Session       string            `json:"session"`
	GameVersion   string            `json:"game_version"`
	Started       time.Time         `json:"started,omitzero"`
	TickRate      int               `json:"tick_rate"`
	Params        map[string]string `json:"params,omitempty"`
	// Ticks counts those that can be read, and Players all who ever joined.
	Ticks     int     `json:"ticks"`
	Seconds   float64 `json:"duration_s"`
	Players   int     `json:"players"`
	Events    int     `json:"events"`
	Shots     int     `json:"shots"`
	Truncated bool    `json:"truncated"`
	Damaged   bool    `json:"damaged"`
	Roster    []Stay  `json:"roster"`
	// Previous is the file that the session was recorded to before this one.
	Previous string `json:"previous,omitempty"`
	// Failure is why the game failed in the tick after the last, if it did.
	Failure string `json:"failure,omitempty"`
	// Mesh is nil unless the level was one.
	Mesh *MeshInfo `json:"mesh,omitempty"`
}

// MeshInfo describes a level of triangles.
type MeshInfo struct {
	Hash      string `json:"hash"`
	Triangles int    `json:"triangles"`
	// LeftOut says why the recording cannot show the triangles, if it cannot.
	LeftOut string `json:"left_out,omitempty"`
}

// A Stay is one player's time in a session.
type Stay struct {
	Player  wire.PlayerID `json:"player"`
	Account string        `json:"account"`
	// Data is the game's claims in the token, or the name given at an open join.
	Data   string       `json:"data"`
	Joined history.Tick `json:"joined_tick"`
	Left   history.Tick `json:"left_tick,omitempty"`
	// The means are over the seconds in which the player was connected.
	RTTMS       float64 `json:"rtt_ms"`
	Loss        float64 `json:"loss"`
	Disconnects int     `json:"disconnects"`

	samples int
}

// maxRoster bounds the memory that a file can ask for. Players beyond it are only counted.
const maxRoster = 100_000

// Describe reads a whole recording, entities too, so that the reader's Damage is final.
func Describe(r *recording.Reader) Info {
	info := Info{
		FormatVersion: r.FormatVersion, Session: r.Session, GameVersion: r.GameVersion, Started: r.Started,
		TickRate: r.TickRate, Params: r.Params, Truncated: r.Truncated, Roster: []Stay{}, Previous: r.Previous,
	}
	if r.Mesh != nil {
		info.Mesh = &MeshInfo{r.Mesh.Hash, r.Mesh.Triangles, r.Scenery().Cover.LeftOut}
	}
	places := map[wire.PlayerID]int{}
	for frame := range r.Frames(0, recording.WithEntities) {
		info.Ticks, info.Events, info.Shots = info.Ticks+1, info.Events+len(frame.Events), info.Shots+len(frame.Shots)
		for _, change := range frame.Turn.Changes {
			info.change(places, change, frame.Tick)
		}
		for _, link := range frame.Links {
			if i, ok := places[link.Player]; ok && link.Connected && link.RTT > 0 && link.Loss >= 0 && link.Loss <= 1 {
				s := &info.Roster[i]
				s.samples++
				s.RTTMS += (float64(link.RTT)/float64(time.Millisecond) - s.RTTMS) / float64(s.samples)
				s.Loss += (float64(link.Loss) - s.Loss) / float64(s.samples)
			}
		}
	}
	if failure := r.Failure(); failure != nil {
		info.Failure = fmt.Sprintf("in tick %d: %s", failure.Tick, failure.Reason)
	}
	info.Seconds, info.Damaged = float64(info.Ticks)/float64(r.TickRate), r.Damage() != nil
	return info
}

func (info *Info) change(places map[wire.PlayerID]int, change game.Change, tick history.Tick) {
	switch i, listed := places[change.Player]; {
	case change.Kind == game.Join:
		if info.Players++; len(info.Roster) < maxRoster {
			places[change.Player] = len(info.Roster)
			info.Roster = append(info.Roster, Stay{Player: change.Player, Account: change.Account, Data: change.Data, Joined: tick})
		}
	case listed && change.Kind == game.Disconnect:
		info.Roster[i].Disconnects++
	case listed && change.Kind == game.Leave:
		info.Roster[i].Left = tick
	}
}
