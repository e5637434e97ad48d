package game_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/server/servertest"
)

func TestTheSameRulesRunOnInputsAlone(t *testing.T) {
	config := session()
	config.Params, config.CheckDeterminism = map[string]string{"sync": "inputs"}, true
	s := servertest.New(t, config)
	var clients []*servertest.Client
	for range 3 {
		clients = append(clients, s.Join(servertest.ClientConfig{Bot: game.Bot, Link: poor}))
	}
	thuds := 0
	clients[0].OnFrame(func() { thuds += len(maps.Collect(client.Cues[game.Thud](clients[0].Client))) })
	s.Run(6 * time.Second)
	assert.Positive(t, thuds)
	for _, c := range clients {
		assert.Equal(t, client.Playing, c.Status())
		assert.Positive(t, c.Stats().Rollbacks)
	}
}
