// Package workers spreads one step of a tick over several cores.
package workers

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// BatchSize is the number of items that a worker takes at a time, and the least that is worth waking a core for.
const BatchSize = 64

// A Pool runs a job in batches, each of which goes to the first worker that is free, since items differ in cost.
// It keeps no goroutine between jobs, and allocates nothing once each worker has had a turn. The zero value uses
// one core.
type Pool struct {
	// Cores is the most that it uses.
	Cores int

	others []*worker
	job    Job
	items  int
	taken  atomic.Int64
	busy   sync.WaitGroup
}

// A Job does the items from one up to another. The workers are numbered from zero, which is the caller's goroutine.
// A single worker gets all the items at once; several get BatchSize at a time.
type Job func(worker, from, to int)

type worker struct {
	pool    *Pool
	number  int
	run     func() // work, bound once
	failure error
}

// Workers is how many Run uses for that many items.
func (p *Pool) Workers(items int) int { return max(min(p.Cores, items/BatchSize), 1) }

// Run returns when all the items are done. A panic in any worker is raised on the caller's goroutine.
func (p *Pool) Run(items int, job Job) {
	workers := p.Workers(items)
	if workers == 1 {
		job(0, 0, items)
		return
	}
	for len(p.others) < workers-1 {
		w := &worker{pool: p, number: len(p.others) + 1}
		w.run, p.others = w.work, append(p.others, w)
	}
	p.job, p.items = job, items
	p.taken.Store(0)
	for _, w := range p.others[:workers-1] {
		w.failure = nil
		p.busy.Add(1)
		go w.run()
	}
	defer p.finish(workers)
	p.work(0)
}

func (p *Pool) work(number int) {
	for {
		from := int(p.taken.Add(BatchSize)) - BatchSize
		if from >= p.items {
			return
		}
		p.job(number, from, min(from+BatchSize, p.items))
	}
}

func (p *Pool) finish(workers int) {
	p.busy.Wait()
	for _, w := range p.others[:workers-1] {
		if w.failure != nil {
			panic(w.failure)
		}
	}
}

func (w *worker) work() {
	defer w.pool.busy.Done()
	defer func() {
		if cause := recover(); cause != nil {
			w.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	w.pool.work(w.number)
}
