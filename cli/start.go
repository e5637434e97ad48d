package cli

import (
	"context"
	"errors"

	"github.com/retick/retick/server"
)

func (a App) start(ctx context.Context, config server.Config) (*server.Server, error) {
	if a.Start == nil {
		return server.Start(config)
	}
	host, err := a.Start(ctx, config)
	if host == nil && err == nil {
		return nil, errors.New("App.Start returned no server; return what server.Start does")
	}
	return host, err
}
