package inspector

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick"
)

func inFlatland(t *testing.T, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, setUpFlatland)) })
}

func TestAChosenPlayerShowsExactlyWhatItIsSent(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		r.join("Ada")
		p, dots := decodePicture(t, r.get("/picture?player=1"))
		marks := map[float32]mark{}
		for _, d := range dots {
			marks[d.z] = d.mark
		}
		assert.Equal(t, map[float32]mark{0: sentNear, nearPost: sentNear, aheadPost: sentFar, behindPost: unsent, distantPost: unsent}, marks)
		assert.Equal(t, &relevanceArea{Eye: &body{Forward: [2]float32{0, -1}}, Radius: 10, Far: 40, FieldOfView: 90, Relevant: 3}, p.Relevance)

		p, _ = decodePicture(t, r.get("/picture?player=99"))
		assert.Nil(t, p.Relevance, "there is no such player")
	})
}

func TestAChosenEntityShowsItsFields(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		r.join("Ada")
		p, _ := decodePicture(t, r.get("/picture"))
		p, _ = decodePicture(t, r.get(choosing(p.Players[0].Body)))
		require.NotNil(t, p.Entity)
		assert.EqualValues(t, 1, p.Entity.Owner)
		assert.Contains(t, p.Entity.Components, component{"Label", schema.Everyone, [][2]string{{"Text", `"Ada"`}}})
		assert.Contains(t, p.Entity.Components, component{"Purse", schema.Owner, [][2]string{{"Coins", "7"}}})

		p, _ = decodePicture(t, r.get("/picture?entity=4294967295&generation=1"))
		assert.Nil(t, p.Entity)
	})
}

func choosing(b *body) string {
	return fmt.Sprintf("/picture?entity=%d&generation=%d", b.Index, b.Generation)
}

func TestAChosenEntityIsNotTheNextAtItsIndex(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		ada := r.join("Ada")
		before, _ := decodePicture(t, r.get("/picture"))
		require.NoError(t, ada.Close())
		r.Run(5 * time.Second)
		r.join("Bob")
		after, _ := decodePicture(t, r.get(choosing(before.Players[0].Body)))
		require.Equal(t, before.Players[0].Body.Index, after.Players[0].Body.Index)
		assert.Nil(t, after.Entity)
	})
}

func TestPicturesFollowTheWorldHoweverLongThePause(t *testing.T) {
	// The pauses are within the history, beyond it, and beyond the life of the tap's copy.
	for _, pause := range []time.Duration{time.Second, 3 * time.Second, 2 * lingerFor} {
		inFlatland(t, func(t *testing.T, r *rig) {
			ada, bob := r.join("Ada"), r.join("Bob")
			r.get("/picture")
			press(ada, stick{DX: 1})
			require.NoError(t, bob.Close())
			r.Run(pause)
			p, dots := decodePicture(t, r.get("/picture"))
			require.Len(t, p.Players, 1)
			g := r.Session.Game()
			pose, _ := g.Space().Pose(g.State().Player(1).Controlled())
			assert.InDelta(t, pose.Position.X, p.Players[0].Body.At[0], 0.01)
			assert.Len(t, dots, 5)
		})
	}
}

func TestTimingsAndLinksAreShown(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		r.join("Ada")
		r.get("/picture")
		r.Run(3 * time.Second)
		p, _ := decodePicture(t, r.get("/picture"))
		assert.Equal(t, 8.0, p.Timing.BudgetMS)
		require.Len(t, p.Timing.Systems, len(r.Session.Laps()))
		assert.InDelta(t, 0.1, p.Timing.Systems[0].MeanMS, 1e-9)
		assert.Len(t, p.Timing.TicksMS, 62)
		assert.InDelta(t, 80, p.Players[0].Link.RTTMS, 20)
	})
}

func TestTheSlowestSystemIsListedFirst(t *testing.T) {
	var m meters
	m.addLaps([]tick.Lap{{Name: "input", Spent: 1}, {Name: "combat", Spent: 3}, {Name: "chat", Spent: 2}})
	systems := m.timing().Systems
	assert.Equal(t, []string{"combat", "chat", "input"}, []string{systems[0].Name, systems[1].Name, systems[2].Name})
}

func TestComponentsAndOverheadsAddUpToWhatIsSent(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		press(r.join("Ada"), stick{DX: 1})
		r.join("Bob")
		r.get("/picture?player=1")
		r.Run(2 * time.Second)
		p, _ := decodePicture(t, r.get("/picture?player=1"))
		assert.EqualValues(t, 1, p.Traffic.Player)
		assert.InEpsilon(t, p.Players[0].Link.BytesPerSecond, p.Traffic.total(), 0.03)
		assert.Equal(t, "Spot", p.Traffic.Components[0].Name)
		assert.Positive(t, p.Traffic.Components[0].BytesPerSecond)
		assert.Contains(t, p.Traffic.Components, cost{"Label", 0}, "it is the largest, but never changes")
	})
}

func TestShotsAreListedNewestFirstAndDrawn(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		press(r.join("Ada"), stick{Fire: true})
		r.Run(3 * time.Second)
		reports := decode[shotList](t, r.get("/shots")).Shots
		require.Len(t, reports, maxShots)
		assert.Greater(t, reports[0].ID, reports[1].ID)
		assert.NotEmpty(t, reports[0].Reason)
		assert.Empty(t, decode[shotList](t, r.get("/shots?player=2")).Shots)

		w := r.get(fmt.Sprint("/shot.svg?shot=", reports[0].ID))
		assert.Equal(t, shotPolicy, w.Header().Get("Content-Security-Policy"))
		assert.Contains(t, w.Body.String(), "<svg")
		assert.NotContains(t, w.Body.String(), "<i>")
		assert.Equal(t, http.StatusNotFound, r.get("/shot.svg?shot=99999").Code)
		assert.Equal(t, http.StatusNotFound, r.get("/shot.svg").Code)
	})
}

func TestATapHoldsNothingOnceNobodyLooks(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		r.join("Ada")
		assert.Nil(t, r.tap.meters)
		r.get("/picture")
		assert.NotNil(t, r.tap.meters)
		r.Run(lingerFor + time.Second)
		assert.Nil(t, r.tap.meters)
		assert.Nil(t, <-r.tap.turn)
	})
}

func TestATickAnswersOneHandlerHoweverManyWait(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		statuses := make(chan int, maxRequests+3)
		for range cap(statuses) {
			go func() { statuses <- get(r.handler, "/inspect/api/sessions/main/picture").Code }()
		}
		synctest.Wait()
		require.Len(t, statuses, 3, "those beyond the limit are refused at once")
		r.RunTicks(1)
		synctest.Wait()
		assert.Len(t, statuses, 4)
		close(r.ended)
	})
}

func TestAStalledOrEndedSessionIsReported(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		w := get(r.handler, "/inspect/api/sessions/main/picture")
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Contains(t, w.Body.String(), "stalled")
		assert.Equal(t, http.StatusOK, r.get("/picture").Code, "it recovers")
		close(r.ended)
		assert.Equal(t, http.StatusNotFound, r.get("/picture").Code)
	})
}

func TestALargeWorldIsCopiedInBatchesAndThenOnlyWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const props = 50_000
		r := newRig(t, benchmark.WithProps(arena.Setup, props))
		p, dots := decodePicture(t, r.get("/picture"))
		assert.Greater(t, int(p.Tick), props/batch)
		assert.Greater(t, len(dots), props)
		h := r.Session.Game().History()
		for _, d := range dots {
			state := h.Track(d.index).Newest()
			if at := h.Schema.Layout(state.LayoutID()).Position.Vector(state.Words()); at.X != d.x || at.Z != d.z {
				require.Fail(t, "an entity is not where it is in the last tick", "index %d", d.index)
			}
		}
		r.get("/picture")
		assert.NotEmpty(t, p.Solids)
		assert.Less(t, len((<-r.tap.turn).frame.Entities), props/9, "a tenth of them move")
	})
}

// BenchmarkLook is what a look costs the ticking goroutine, among 50,000 entities of which a tenth move.
func BenchmarkLook(b *testing.B) {
	r := newRig(b, benchmark.WithProps(arena.Setup, 50_000))
	r.RunTicks(5)
	for name, next := range map[string]func(last *look) *look{
		"first": func(*look) *look { return &look{} },
		"later": func(last *look) *look { return last },
	} {
		b.Run(name, func(b *testing.B) {
			l := &look{}
			for b.Loop() {
				l = next(l)
				l.frame.Tick, l.filled = r.Session.Game().Now()-history.Tick(1), make(chan struct{})
				r.tap.fill(l)
			}
		})
	}
}
