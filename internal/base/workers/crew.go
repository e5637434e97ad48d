// Package workers spreads one step of a tick over several cores.
package workers

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ShareSize is the number of items that a hand takes at a time, and the least that is worth waking a core for.
const ShareSize = 64

// A Crew runs a job in shares, each of which goes to the first hand that is free, since items differ in cost.
// It keeps no goroutine between jobs, and allocates nothing once each hand has had a turn. The zero value uses
// one core.
type Crew struct {
	// Cores is the most that it uses.
	Cores int

	helpers []*helper
	job     Job
	items   int
	taken   atomic.Int64
	busy    sync.WaitGroup
}

// A Job does the items from one up to another. The hands are numbered from zero, which is the caller's goroutine.
// A single hand gets all the items at once; several get ShareSize at a time.
type Job func(hand, from, to int)

type helper struct {
	crew    *Crew
	hand    int
	run     func() // help, bound once
	failure error
}

// Hands is how many Run uses for that many items.
func (c *Crew) Hands(items int) int { return max(min(c.Cores, items/ShareSize), 1) }

// Run returns when all the items are done. A panic in any hand is raised on the caller's goroutine.
func (c *Crew) Run(items int, job Job) {
	hands := c.Hands(items)
	if hands == 1 {
		job(0, 0, items)
		return
	}
	for len(c.helpers) < hands-1 {
		h := &helper{crew: c, hand: len(c.helpers) + 1}
		h.run, c.helpers = h.help, append(c.helpers, h)
	}
	c.job, c.items = job, items
	c.taken.Store(0)
	for _, h := range c.helpers[:hands-1] {
		h.failure = nil
		c.busy.Add(1)
		go h.run()
	}
	defer c.finish(hands)
	c.work(0)
}

func (c *Crew) work(hand int) {
	for {
		from := int(c.taken.Add(ShareSize)) - ShareSize
		if from >= c.items {
			return
		}
		c.job(hand, from, min(from+ShareSize, c.items))
	}
}

func (c *Crew) finish(hands int) {
	c.busy.Wait()
	for _, h := range c.helpers[:hands-1] {
		if h.failure != nil {
			panic(h.failure)
		}
	}
}

func (h *helper) help() {
	defer h.crew.busy.Done()
	defer func() {
		if cause := recover(); cause != nil {
			h.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	h.crew.work(h.hand)
}
