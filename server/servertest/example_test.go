package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/server/servertest"
)

// exampleT stands in for a test's *testing.T.
type exampleT struct{ testing.TB }

func (exampleT) Helper()        {}
func (exampleT) Cleanup(func()) {}

// A bot plays over a poor link, loses it for three seconds, and keeps its player slot.
func Example() {
	s := servertest.New(exampleT{}, servertest.Config{Setup: game.Setup})
	c := s.Join(servertest.ClientConfig{Bot: game.Bot, Link: servertest.Link{RTT: 200 * time.Millisecond, Loss: 0.05}})
	scores := ecs.NewComponent[game.Score](s.World())
	s.RunUntil(time.Minute, func() bool { return scores.Get(c.Controlled()).Coins >= 3 })

	c.Outage(3 * time.Second)
	s.Run(2 * time.Second)
	fmt.Println(c.Status())
	s.RunUntil(10*time.Second, func() bool { return c.Status() == client.Playing })
	fmt.Println(c.Status(), "as player", c.Player())
	// Output:
	// lost
	// playing as player 1
}
