package servertest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// An ear keeps the cues of one type that a client plays and cancels.
type ear[T any] struct {
	played, cancelled []T
	at                []time.Duration
}

func listen[T any](s *servertest.Server, c *servertest.Client, about ecs.Entity) *ear[T] {
	heard := &ear[T]{}
	watch(c, func() bool {
		for e, cue := range client.Cues[T](c.Client) {
			if e == about {
				heard.played, heard.at = append(heard.played, cue), append(heard.at, s.Now())
			}
		}
		for e, cue := range client.CancelledCues[T](c.Client) {
			if e == about {
				heard.cancelled = append(heard.cancelled, cue)
			}
		}
		return true
	})
	return heard
}

// declareDashes is the rink's dash in a game that predicts only each player's own entity.
func declareDashes(g *netsys.Game) {
	netsys.Replicate[discBody](g)
	netsys.Replicate[discMotion](g)
	netsys.Replicate[engine](g)
	whooshes := netsys.NewCue[whoosh](g)
	netsys.Predict(g, func(s netsys.Step, in pedals, d driver2D) {
		if d.Engine.Wait > 0 {
			d.Engine.Wait--
		} else if in.Dash {
			d.Engine.Dashes, d.Engine.Wait = d.Engine.Dashes+1, uint8(g.TickRate()/4)
			whooshes.Play(s.Entity, whoosh{d.Engine.Dashes})
		}
	})
}

func TestEachDashThatTheServerRanIsCuedOnceOnEveryClient(t *testing.T) {
	workload.SkipUnlessFull(t, "it plays two games over every link")
	for name, setup := range map[string]func(*netsys.Game){"shared prediction": declareRink, "own entity": declareDashes} {
		t.Run(name, func(t *testing.T) {
			onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
				config.Setup, config.SpectatorDelay, over.Loss = setup, 100*ms, 0.2
				r := &rink{servertest.New(t, config), t, over}
				ann, bob := r.drive(0, 0), r.drive(10, 0)
				sue, dasher := r.Join(servertest.ClientConfig{Link: over, Spectate: true}), ann.Controlled()
				var ears []*ear[whoosh]
				for _, c := range []*servertest.Client{ann, bob, sue} {
					ears = append(ears, listen[whoosh](r.Server, c, dasher))
				}
				random := geom.NewRand(1)
				for part[engine](r.World(), dasher).Dashes < 100 {
					// A cooldown that the client did not know of moves a dash, or prevents it.
					r.Do(func(netsys.Tick) {
						part[discBody](r.World(), dasher).At.Y += 0.1
						part[engine](r.World(), dasher).Wait = uint8(random.IntN(config.TickRate / 3))
					})
					client.SetInput(ann.Client, pedals{Dash: true})
					r.Run(time.Duration(20+random.IntN(150)) * ms)
					client.SetInput(ann.Client, pedals{})
					r.Run(700 * ms)
				}
				r.Run(5 * time.Second)

				var ran []whoosh
				for number := range part[engine](r.World(), dasher).Dashes {
					ran = append(ran, whoosh{number + 1})
				}
				for i, heard := range ears {
					kept := slices.Clone(heard.played)
					for _, cue := range heard.cancelled {
						at := slices.Index(kept, cue)
						kept = slices.Delete(kept, at, at+1)
					}
					assert.ElementsMatch(t, ran, kept, "client %d", i)
				}
				assert.Empty(t, slices.Concat(ears[1].cancelled, ears[2].cancelled))
				assert.Greater(t, ann.Stats().Corrections, uint64(80))
				t.Logf("the server ran %d; the dasher played %d and cancelled %d", len(ran), len(ears[0].played), len(ears[0].cancelled))
			})
		})
	}
}

func TestAPredictedCueIsPlayedAtOnceAndNotAgainByAReplay(t *testing.T) {
	r := newRink(t, servertest.Config{TickRate: 60}, servertest.Link{RTT: 300 * ms})
	ann := r.drive(0, 0)
	heard, start := listen[whoosh](r.Server, ann, ann.Controlled()), r.Now()
	client.SetInput(ann.Client, pedals{Dash: true})
	r.Run(20 * ms)
	client.SetInput(ann.Client, pedals{})
	for range 60 {
		r.Do(func(netsys.Tick) { part[discBody](r.World(), ann.Controlled()).At.Y += 0.1 })
	}
	r.Run(time.Second)
	assert.Equal(t, []whoosh{{1}}, heard.played)
	assert.Less(t, heard.at[0]-start, 35*ms)
	assert.Empty(t, heard.cancelled)
}

func TestACueThatACorrectionMovesStaysOneAndOneThatItPreventsIsCancelled(t *testing.T) {
	for shift, cancelled := range map[geom.Vec2]int{{X: 1}: 0, {X: -1}: 0, {Y: 4}: 1} {
		t.Run(fmt.Sprint(shift), func(t *testing.T) {
			r := newRink(t, servertest.Config{TickRate: 60}, servertest.Link{RTT: 300 * ms})
			target, ann := put[ball](r, 12, 0), r.drive(0, 0)
			heard := listen[thud](r.Server, ann, target)
			client.SetInput(ann.Client, pedals{X: 1})
			r.RunUntil(3*time.Second, func() bool { return len(heard.played) > 0 })
			r.Do(func(netsys.Tick) { part[discBody](r.World(), target).At = geom.Vec2{X: 12}.Add(shift) })
			client.SetInput(ann.Client, pedals{})
			r.Run(2 * time.Second)
			assert.Len(t, heard.played, 1)
			assert.Len(t, heard.cancelled, cancelled)
		})
	}
}

func TestCuesInQuickSuccessionAreAllPlayed(t *testing.T) {
	r := newRink(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
		notes := netsys.NewCue[notice](g)
		netsys.Predict(g, func(s netsys.Step, in pedals, _ driver2D) {
			for i := range uint32(in.Plan) {
				notes.Play(s.Entity, notice{Serial: 2*uint32(s.Number) + i})
			}
		})
	}}, servertest.Link{RTT: 200 * ms})
	ann, bob := r.drive(0, 0), r.drive(10, 0)
	own, other := listen[notice](r.Server, ann, ann.Controlled()), listen[notice](r.Server, bob, ann.Controlled())
	client.SetInput(ann.Client, pedals{Plan: 2})
	for range 120 {
		r.Do(func(netsys.Tick) { part[discBody](r.World(), ann.Controlled()).At.Y += 0.1 })
	}
	client.SetInput(ann.Client, pedals{})
	r.Run(2 * time.Second)
	assert.InDelta(t, 240, len(other.played), 2)
	assert.Equal(t, other.played, own.played)
	assert.Empty(t, own.cancelled)
}

func TestANewCueIsNotTakenForOneThatTheSameFrameConfirms(t *testing.T) {
	for gap := netsys.InputNumber(1); gap < 10; gap++ {
		r := newRink(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
			notes := netsys.NewCue[notice](g)
			netsys.Predict(g, func(s netsys.Step, _ pedals, _ driver2D) {
				if s.Number == 200 || s.Number == 200+gap {
					notes.Play(s.Entity, notice{Serial: uint32(s.Number)})
				}
			})
		}}, servertest.Link{RTT: 60 * ms})
		ann := r.drive(0, 0)
		heard := listen[notice](r.Server, ann, ann.Controlled())
		for range 120 {
			r.Do(func(netsys.Tick) { part[discBody](r.World(), ann.Controlled()).At.Y += 0.1 })
		}
		require.Equal(t, []notice{{Serial: 200}, {Serial: 200 + uint32(gap)}}, heard.played)
	}
}

func TestACueThatOnlyTheServerPlaysIsNotTakenForAPredictedOneJustAfterIt(t *testing.T) {
	for _, every := range []int{1, 6} {
		for before := 1; before < 8; before++ {
			r := newRink(t, servertest.Config{TickRate: 60, SnapshotEvery: every, Setup: func(g *netsys.Game) {
				notes := netsys.NewCue[notice](g)
				netsys.Predict(g, func(s netsys.Step, _ pedals, _ driver2D) {
					if s.Number == 300 {
						notes.Play(s.Entity, notice{Serial: 1})
					}
				})
				g.AddSystem(netsys.Gameplay, "hurt", func(t netsys.Tick) {
					for p := range g.Players() {
						if int(t.Number) == 300-before {
							notes.Play(p.Controlled(), notice{Serial: 2})
						}
					}
				})
			}}, servertest.Link{RTT: 200 * ms})
			ann := r.drive(0, 0)
			heard := listen[notice](r.Server, ann, ann.Controlled())
			r.Run(4 * time.Second)
			require.ElementsMatch(t, []notice{{Serial: 1}, {Serial: 2}}, heard.played, "%d ticks before, with a snapshot every %d", before, every)
			require.Empty(t, heard.cancelled)
		}
	}
}

func TestACueOfAnEntityThatIsNotPredictedWaitsForItsPicture(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 200 * ms})
	post, ann := put[pillar](r, 12, 0), r.drive(0, 10)
	var at []geom.Vec2
	ann.OnFrame(func() {
		for range client.Cues[thud](ann.Client) {
			at = append(at, discAt(ann.World(), post))
		}
	})
	r.push(put[pillar](r, 20, 0), -10, 0)
	r.Run(2 * time.Second)
	require.Len(t, at, 1)
	assert.InDelta(t, 11.7, at[0].X, 0.3, "the frame shows it just struck")
}

func TestTheFrameThatClosesPlaysTheCuesThatStillWait(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	post, ann := put[pillar](r, 12, 0), r.drive(0, 10)
	heard := listen[thud](r.Server, ann, post)
	r.push(put[pillar](r, 14.1, 0), -10, 0)
	r.RunTicks(1)
	r.Kick(ann, "the match is over")
	r.RunUntil(time.Second, func() bool { return ann.Status() == client.Closed })
	assert.Len(t, heard.played, 1)
}
