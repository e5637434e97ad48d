package replica

import "slices"

// noticeable is the smallest error of position that counts as a correction.
const noticeable = 0.001

// reconcile checks the prediction against the server's state after the last input that it applied. Mostly they are equal
// bit for bit, and there is nothing to do. Otherwise it takes the server's state and replays the later inputs.
func (p *predictor) reconcile(f frame) {
	h, g := &p.inputs, p.game
	// The server overtakes a client that has stalled, which then has predicted nothing to compare.
	predicted, overtaken := &h.at(min(h.applied, h.present)).scene, h.applied > h.present
	p.unreconciled, p.report.Compared = false, !overtaken
	p.assumeLateBlobs(predicted)
	if !overtaken && !p.news.changed && predicted.equal(&p.confirmed) {
		return
	}
	shown := p.stride()
	p.shown[0].set(g, shown.from)
	p.shown[1].set(g, shown.to)
	shown.from, shown.to = &p.shown[0], &p.shown[1]
	p.overlay.enter(&p.confirmed, shown.to)

	p.confirmed.load(g)
	p.confirmed.save(g)
	counted := p.clock.started && (!overtaken || !g.Rules().Rollback.On)
	if counted && p.compare(predicted) && p.switches.NoReconciliation {
		p.count()
		return
	}
	p.rollBack(shown, overtaken)
	if counted {
		p.measure(shown)
		p.count()
	}
	// Each entity goes on from where it is on the screen.
	p.overlay.correct(shown, p.stride(), float32(min(f.dt, maxFrame))/float32(p.rate.Period()))
}

// assumeLateBlobs takes the prediction's word for the blobs that have yet to come, as long as the last one that did come is one
// that it foresaw. Otherwise the server has made a change of its own, which must not wait for the bulk to stop changing.
func (p *predictor) assumeLateBlobs(predicted *scene) {
	for i := range p.confirmed.entities {
		is := &p.confirmed.entities[i]
		for place := range is.late.All() {
			foresaw := func(at prediction) bool {
				then := at.scene.find(is.entity)
				return then != nil && then.blobs[place].Equal(is.blobs[place])
			}
			if was := predicted.find(is.entity); was != nil && was.blobs[place] != nil && slices.ContainsFunc(p.inputs.ring, foresaw) {
				is.blobs[place] = was.blobs[place]
			}
		}
	}
}

// compare starts a correction for each entity that was predicted, with how far off it was in the confirmed tick. It reports
// whether they are all the entities, and none has jumped.
func (p *predictor) compare(predicted *scene) (continues bool) {
	continues = len(predicted.entities) == len(p.confirmed.entities)
	for i := range p.confirmed.entities {
		is := &p.confirmed.entities[i]
		was := predicted.find(is.entity)
		continues = continues && was != nil && was.jumps == is.jumps
		if was == nil || is.attached {
			continue
		}
		// The server does not tell when a system has changed a bulk, so any difference may be that.
		p.news.explained = p.news.explained || was.components != is.components || !was.sameBulk(is)
		p.report.Mispredicted = p.report.Mispredicted || was.jumps == is.jumps && !was.equal(is)
		p.report.Corrections = append(p.report.Corrections, Correction{is.entity, was.position.Distance(is.position), was.jumps != is.jumps})
	}
	return continues
}

// rollBack starts from the confirmed scene, which the world holds.
func (p *predictor) rollBack(shown stride, overtaken bool) {
	h, g := &p.inputs, p.game
	h.present = max(h.present, h.applied)
	h.at(h.applied).scene.set(g, &p.confirmed)
	h.at(h.applied).unsure = false
	if before := &h.at(h.applied - 1).scene; overtaken {
		before.set(g, &p.confirmed)
	} else if h.present == h.applied {
		p.shift(before, shown.to)
	}
	p.cues.rollBack()
	for number := h.applied + 1; number <= h.present; number++ {
		p.step(number, true)
	}
	p.rollbacks++
	p.report.RolledBack, p.report.Replayed = true, int(h.present-h.applied)
}

// shift moves the scene before the confirmed one by the error that was found. The picture is still between the two, and
// would otherwise make up all of the error within a tick.
func (p *predictor) shift(before, predicted *scene) {
	for i := range before.entities {
		b := &before.entities[i]
		if was, is := predicted.find(b.entity), p.confirmed.find(b.entity); was != nil && is != nil {
			p.game.Rules().Predicted.AddDifference(b.exact, is.exact, was.exact, 1)
			b.position, b.attached = b.position.Add(is.position.Sub(was.position)), is.attached
		}
	}
}

// measure gives each correction its size, which is how far the rollback has moved the entity's present position. One that
// has come out the same there keeps the error of the confirmed tick.
func (p *predictor) measure(shown stride) {
	now := p.stride()
	for i := range p.report.Corrections {
		c := &p.report.Corrections[i]
		if was := shown.to.find(c.Entity); was != nil {
			if size := was.position.Distance(now.to.find(c.Entity).position); !(size <= noticeable) {
				c.Distance = size
			}
		}
	}
}

// count keeps the corrections that can be noticed.
func (p *predictor) count() {
	r := &p.report
	r.Corrections = slices.DeleteFunc(r.Corrections, func(c Correction) bool { return c.Distance <= noticeable })
	if p.corrections += uint64(len(r.Corrections)); !p.news.explained {
		p.unexplained += uint64(len(r.Corrections))
	}
}
