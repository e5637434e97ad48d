package inspector

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

const hostileName = `<img src=x onerror="window.broken=1"><b>Eve</b>`

type (
	Spot struct {
		At  geom.Vec2  `net:"position"`
		Yaw geom.Angle `net:"yaw"`
	}
	Label struct {
		Text string `net:"max=64"`
	}
	Purse struct{ Coins uint16 }
	stick struct {
		DX   int8 `net:"min=-1,max=1"`
		Fire bool
	}
	post   struct{ Spot *Spot }
	walker struct {
		Spot  *Spot
		Label *Label
		Purse *Purse
	}
)

// The posts, as seen by the first player, who starts at the origin and looks toward negative Z.
const (
	nearPost    = 5
	aheadPost   = -25
	behindPost  = 25
	distantPost = -60
)

// flatland is a 2D game with no level.
func flatland(g *netsys.Game) {
	netsys.Replicate[Spot](g)
	netsys.Replicate[Label](g)
	netsys.ReplicateToOwner[Purse](g)
	g.SetRelevance(netsys.Relevance{Radius: 10, Far: 40, FieldOfView: 90})
	gun := netsys.NewWeapon(g, netsys.WeaponRules{Name: "<i>gun</i>", Range: 10})
	netsys.Predict(g, func(s netsys.Step, in stick, p post) {
		if p.Spot.At.X += 4 * s.Dt * float32(in.DX); in.Fire {
			gun.Fire(s, geom.Vec3{}, geom.Vec3{X: 1})
		}
	})
	posts, walkers := ecs.NewView[post](g.World()), ecs.NewView[walker](g.World())
	g.OnStart(func(netsys.Tick) {
		for _, z := range []float32{nearPost, aheadPost, behindPost, distantPost} {
			_, p := posts.Spawn()
			p.Spot.At.Y = z
		}
	})
	g.OnJoin(func(p *netsys.Player) {
		e, w := walkers.Spawn()
		w.Spot.At.X, w.Label.Text, w.Purse.Coins = 30*float32(p.ID()-1), p.Data(), 7
		p.Control(e)
	})
}

func setUpFlatland(g *game.Game) { flatland((*netsys.Game)(g)) }

// A rig is a session on the virtual clock, with the inspector on it as "main".
type rig struct {
	*sim.Sim
	t       testing.TB
	tap     *Tap
	ended   chan struct{}
	handler http.Handler
}

func newRig(t testing.TB, setup func(*game.Game)) *rig {
	var clock time.Duration
	s, err := sim.New(sim.Config{Seed: 1, Session: session.Config{Setup: setup, Clock: func() time.Duration {
		clock += 100 * time.Microsecond
		return clock
	}}})
	require.NoError(t, err)
	r := &rig{Sim: s, t: t, ended: make(chan struct{})}
	r.tap = NewTap(s.Session, r.ended)
	s.AroundTick = func(tick func()) {
		tick()
		r.tap.AfterTick()
	}
	r.handler = New(Config{Sessions: func() []Session { return []Session{{"main", r.tap}} }})
	return r
}

func (r *rig) join(name string) *sim.Client {
	c, err := r.Join(sim.ClientConfig{Data: name, Link: netsim.Config{RTT: 80 * time.Millisecond}})
	require.NoError(r.t, err)
	r.Run(time.Second)
	return c
}

func press(c *sim.Client, in stick) { client.SetInput((*client.Client)(c.Client), in) }

// get ticks for as long as the handler waits. It needs a synctest bubble.
func (r *rig) get(path string) *httptest.ResponseRecorder {
	var w *httptest.ResponseRecorder
	done := make(chan struct{})
	go func() {
		defer close(done)
		w = get(r.handler, "/inspect/api/sessions/main"+path)
	}()
	for {
		synctest.Wait()
		select {
		case <-done:
			return w
		default:
			r.RunTicks(1)
		}
	}
}

func get(h http.Handler, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func decode[T any](t testing.TB, w *httptest.ResponseRecorder) (v T) {
	t.Helper()
	require.Equal(t, http.StatusOK, w.Code, w.Body.String())
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &v))
	return v
}

type dot struct {
	x, z  float32
	index uint32
	mark  mark
}

func decodePicture(t testing.TB, w *httptest.ResponseRecorder) (p picture, dots []dot) {
	t.Helper()
	require.Equal(t, http.StatusOK, w.Code, "%.200s", w.Body.String())
	word, body := binary.LittleEndian.Uint32, w.Body.Bytes()
	end := 4 + word(body)
	require.NoError(t, json.Unmarshal(body[4:end], &p))
	for d := body[end:]; len(d) > 0; d = d[dotBytes:] {
		dots = append(dots, dot{math.Float32frombits(word(d)), math.Float32frombits(word(d[4:])), word(d[8:]), mark(word(d[16:]) >> 16)})
	}
	return p, dots
}

// record makes six seconds in which Ada joins and then Eve, after which Ada walks right and fires.
func record(t testing.TB) []byte {
	r := newRig(t, setUpFlatland)
	finish := r.record()
	ada := r.join("Ada")
	r.join(hostileName)
	press(ada, stick{DX: 1, Fire: true})
	r.Run(4 * time.Second)
	return finish()
}

// record starts a recording. The function ends it, and returns the file.
func (r *rig) record() (finish func() []byte) {
	var file bytes.Buffer
	w, err := recording.NewWriter(&file, recording.HeaderOf("main", r.Session.Config().Version, r.Session.Game()))
	require.NoError(r.t, err)
	r.Session.Record(w)
	return func() []byte {
		r.Session.Record(nil)
		require.NoError(r.t, w.Close())
		return file.Bytes()
	}
}

// shelve puts a file in a new folder, as match.retick.
func shelve(t testing.TB, file []byte) (dir string) {
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "match.retick"), file, 0o600))
	return dir
}
