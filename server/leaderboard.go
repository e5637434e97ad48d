package server

import (
	"net/http"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/transport/link"
)

// maxPastNames bounds the names kept of guests who have left, since a session may never end.
const maxPastNames = 4096

// noteNames keeps what guests call themselves, for a result that scores one who has left. A backend's data
// need not be a name, or fit to show.
func (m *match) noteNames() {
	for _, change := range m.core.Turn().Changes {
		if change.Kind == game.Join && !m.server.keyed() && len(m.names) < maxPastNames {
			m.names[change.Account] = change.Data
		}
	}
}

// rank follows the session's last tick.
func (m *match) rank(scores map[string]int64) {
	if !m.server.keyed() {
		for _, p := range m.core.Game().Players() {
			m.names[p.Account()] = p.Data()
		}
	}
	var rows []leaderboard.Row
	for account, score := range scores {
		if account != "" && len(account) <= link.MaxAccount {
			rows = append(rows, leaderboard.Row{Account: account, Name: m.names[account], Score: score})
		}
	}
	if len(rows) < len(scores) {
		m.log.Warn("the leaderboard leaves out scores whose keys cannot be accounts", "count", len(scores)-len(rows))
	}
	if len(rows) > 0 {
		m.server.plugs().Board.Add(rows)
	}
}

func (s *Server) serveLeaderboard(w http.ResponseWriter, _ *http.Request) {
	rows, err := s.plugs().Board.Top()
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, "unavailable", "the leaderboard cannot be read just now; ask again later")
		return
	}
	writeJSON(w, http.StatusOK, rows)
}
