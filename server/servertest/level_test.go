package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// doorway is a wall of triangles across the firing range at a depth, with a gap from X = -1 to 1.
func doorway(z float32) *geom.Mesh {
	var wall []geom.Triangle
	for _, side := range []float32{-1, 1} {
		a, b, c, d := rangeAt(side, -1, z), rangeAt(20*side, -1, z), rangeAt(20*side, 4, z), rangeAt(side, 4, z)
		wall = append(wall, geom.Triangle{a, b, c}, geom.Triangle{a, c, d})
	}
	return geom.NewMesh(wall...)
}

// ownSurface is a game's own type of level. It counts how often it is listed.
type ownSurface struct {
	geom.Surface
	listed int
}

func (s *ownSurface) AppendTriangles(list []geom.Triangle, region geom.Box) []geom.Triangle {
	s.listed++
	return s.Surface.AppendTriangles(list, region)
}

func withLevel(level geom.Level) func(*netsys.Game) {
	return func(g *netsys.Game) { g.SetLevel(level) }
}

func TestClientWithAnotherMeshIsToldSo(t *testing.T) {
	boxes := geom.NewBoxes(rangeBox(0, 0, 0, 1, 1, 1))
	for name, c := range map[string]struct {
		server, client geom.Level
		refusal        string
	}{
		"equal meshes":              {doorway(-5), doorway(-5), ""},
		"equal surfaces":            {&ownSurface{Surface: doorway(-5)}, &ownSurface{Surface: doorway(-5)}, ""},
		"no level on the client":    {doorway(-5), nil, ""},
		"boxes on the server alone": {boxes, nil, ""},
		"other boxes":               {boxes, geom.NewBoxes(), ""},
		"another mesh":              {doorway(-5), doorway(-5.001), "and the server's is the mesh"},
		"another surface":           {&ownSurface{Surface: doorway(-5)}, &ownSurface{Surface: doorway(-6)}, "and the server's is the mesh"},
		"boxes for a mesh":          {doorway(-5), boxes, "this client's level is not a mesh"},
		"a mesh for boxes":          {boxes, doorway(-5), "the server's is not a mesh"},
		"a mesh for no level":       {nil, doorway(-5), "the server's is not a mesh"},
	} {
		t.Run(name, func(t *testing.T) {
			s := servertest.New(t, servertest.Config{Setup: withLevel(c.server), SpectatorDelay: time.Second})
			for _, spectate := range []bool{false, true} {
				joining := s.Connect(servertest.ClientConfig{Setup: withLevel(c.client), Spectate: spectate})
				if s.Run(3 * time.Second); c.refusal == "" {
					assert.Equal(t, client.Playing, joining.Status())
				} else {
					requireRefusal(t, joining, client.Outdated, c.refusal)
				}
			}
		})
	}
}

func TestSharedSurfaceIsListedOnceForAllSessionsAndClients(t *testing.T) {
	level := &ownSurface{Surface: doorway(-5)}
	for range 2 {
		servertest.New(t, servertest.Config{Setup: withLevel(level)}).Join(servertest.ClientConfig{})
	}
	assert.Equal(t, 1, level.listed)
}

func TestLevelCannotChangeDuringASession(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: withLevel(doorway(-5))})
	defer func() {
		err, _ := recover().(error)
		assert.ErrorContains(t, err, "SetLevel was called after set-up")
	}()
	s.Game().SetLevel(doorway(-6))
}

func TestMeshStopsShotsButItsGapDoesNot(t *testing.T) {
	for name, rules := range map[string]netsys.WeaponRules{
		"hitscan":                {Name: "rifle", Range: 100},
		"swept":                  {Name: "beam", Range: 100, Radius: 0.2},
		"projectile":             rangeRocket(0),
		"projectile catching up": rangeRocket(time.Second),
	} {
		t.Run(name, func(t *testing.T) {
			r := &rangeRig{t: t, config: rangeConfig{Rules: rules}}
			r.Server = servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
				r.setup(g)
				g.SetLevel(doorway(-2))
			}})
			r.onShot = func(shot netsys.Shot) { r.impacts = append(r.impacts, shot.Hit) }
			shooter := r.joinAt(200 * time.Millisecond)
			open, hidden := r.place(rangeAt(0, 0, -10), geom.Vec3{}), r.place(rangeAt(10, 0, -10), geom.Vec3{})

			for _, target := range []ecs.Entity{open, hidden} {
				shooter.fireOn(target, rangeEye)
				r.Run(time.Second)
			}
			require.Len(t, r.impacts, 2)
			assert.Equal(t, open, r.impacts[0].Entity)
			assert.Zero(t, r.impacts[1].Entity)
			assert.InDelta(t, -2, r.impacts[1].Point.Z, float64(rules.Radius)+0.01)
		})
	}
}
