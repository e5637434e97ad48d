package cli

import (
	"context"
	"crypto/rand"

	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/ticket"
)

// useKeys has the bots issue their own tickets, as a backend would, with the first key if there is one.
func (s *swarm) useKeys(texts []string) error {
	if len(texts) == 0 {
		return nil
	}
	key, err := ticket.ParseKey(texts[0])
	if err != nil {
		return usageError{err}
	}
	s.key = &key
	return nil
}

func (s *swarm) joinWithTicket(ctx context.Context, config dial.Config) (_ *dial.Conn, err error) {
	if config.Addr == "" {
		if config.Addr, err = dial.Address(ctx, s.server); err != nil {
			return nil, err
		}
	}
	issued, err := ticket.Issue(*s.key, config.Addr, ticket.Claims{
		Account: "bot-" + rand.Text(), Session: config.Session, Spectator: config.Spectate, Data: config.Name,
	})
	if err != nil {
		return nil, err
	}
	return dial.WithTicket(ctx, issued.Token, issued.Secret, config)
}
