package cli

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/server"
)

func TestOnlyServeCallsStart(t *testing.T) {
	app := paddles()
	app.Start = func(context.Context, server.Config) (*server.Server, error) { return nil, errors.New("no database") }
	for _, line := range []string{"schema", serveLocally + "--check"} {
		assert.Equal(t, exitOK, invoke(t, app, line).wait(), line)
	}
	serve := invoke(t, app, serveLocally)
	assert.Equal(t, exitFailed, serve.wait())
	assert.Contains(t, serve.stderr.String(), "no database")
}

func TestStartMustReturnAServer(t *testing.T) {
	app := paddles()
	app.Start = func(context.Context, server.Config) (none *server.Server, err error) { return none, nil }
	serve := invoke(t, app, serveLocally)
	assert.Equal(t, exitFailed, serve.wait())
	assert.Contains(t, serve.stderr.String(), "App.Start returned no server")
}
