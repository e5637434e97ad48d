package cli

import (
	"sync"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/replica/driver"
)

const (
	// hintFrames is the time between two looks at a bot, and lets it make its views and components first.
	hintFrames = 60
	// hintCorrections is more than a rare accident, and about a second's worth of a step that differs.
	hintCorrections = 10
)

// withHints has a bot warn, once for all of its kind, of the mistakes that would otherwise pass in silence.
func (e *environment) withHints(bot client.Bot) client.Bot {
	if bot == nil {
		return nil
	}
	var unseen, mispredicted sync.Once
	return func(c *client.Client, seed uint64) func() {
		think, frames := bot(c, seed), 0
		return func() {
			think()
			if frames++; frames%hintFrames != 0 {
				return
			}
			// Only one bot is asked, since they all run the same code and the benchmarks count allocations.
			unseen.Do(func() {
				if err := (*driver.Client)(c).Core().Game().UnseenView(); err != nil {
					e.log.Warn(err.Error())
				}
			})
			if c.Stats().UnexplainedCorrections >= hintCorrections {
				mispredicted.Do(func() {
					e.log.Warn("the server keeps correcting a bot for no known cause, so their predicted steps differ; " +
						"build both from the same code, and let a step depend on nothing but its arguments")
				})
			}
		}
	}
}
