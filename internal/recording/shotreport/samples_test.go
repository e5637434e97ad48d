package shotreport_test

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/store"
)

const ms = time.Millisecond

func vec(x, y, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

func entity(index uint32) ecs.Entity { return ecs.Entity(store.MakeEntity(index, 1)) }

// firingRange runs along X, with a vast floor, a long wall beside it, and a short wall at z = 10.
func firingRange() shots.Scenery {
	shapes := &rewind.Shapes{}
	shapes.Add([]rewind.Part{
		{Name: "head", Shape: geom.Sphere(vec(0, 1.65, 0), 0.15)},
		{Name: "body", Shape: geom.Capsule(vec(0, 0.3, 0), vec(0, 1.2, 0), 0.3)},
	})
	return shots.Scenery{Shapes: shapes, Cover: shots.CoverOf(geom.NewBoxes(
		geom.Box{Min: vec(-5000, -1, -5000), Max: vec(5000, 0, 5000)},
		geom.Box{Min: vec(-200, 0, -2), Max: vec(200, 4, -1.5)},
		geom.Box{Min: vec(20, 0, 9), Max: vec(20.5, 3, 11)},
		geom.Box{Min: vec(12, 0, -0.5), Max: vec(13, 0.8, 0.6)},
	))}
}

func runner(at, moved geom.Vec3) shots.Target {
	body := func(at geom.Vec3) rewind.Body {
		return rewind.Body{Entity: entity(7), Pose: schema.Pose{Position: at}, Set: 1}
	}
	return shots.Target{Past: body(at), Present: body(at.Add(moved)), Exists: true}
}

func crate(at geom.Vec3) shots.Target {
	body := rewind.Body{Entity: entity(9), Pose: schema.Pose{Position: at}, Solid: vec(0.6, 0.6, 0.6)}
	return shots.Target{Past: body, Present: body, Exists: true}
}

func predicted(target shots.Target) shots.Target {
	target.Predicted = true
	return target
}

func ray(from, towards geom.Vec3) rewind.Path {
	return rewind.Path{From: from, Move: towards.Sub(from).Normalize().Scale(100)}
}

// fire registers hits along a path on the firing range as a server at 50 Hz would, against poses 130 ms old.
func fire(path rewind.Path, targets ...shots.Target) shots.Record {
	r := shots.Record{
		ID: 42, Tick: 500, Player: 3, Account: "ada", Weapon: "rifle", Input: 480,
		Requested: 9870 * ms, Used: 9870 * ms, Arrival: 9988 * ms, Applied: 10_000 * ms, RTT: 80 * ms, Loss: 0.05,
		RenderTime: history.RenderTime{At: history.Tick(493).Instant() + history.PerTick/2, From: 492, To: 494},
		Path:       path,
	}
	r.TargetCount = copy(r.Targets[:], targets)
	var bodies []rewind.Body
	for _, target := range targets {
		bodies = append(bodies, target.Past)
	}
	scenery := firingRange()
	switch r.Hit, r.Met = scenery.Shapes.Cast(path, scenery.Cover.Boxes, bodies); {
	case !r.Met:
		r.Outcome = shots.MetNothing
	case r.Hit.Entity.IsZero():
		r.Outcome = shots.MetLevel
	}
	return r
}

func headShot() shots.Record {
	return fire(ray(vec(0, 1.65, 0), vec(30, 1.65, 0)), runner(vec(30.15, 0, 0), vec(0, 0, 1.5)))
}

func with(r shots.Record, change func(*shots.Record)) shots.Record {
	change(&r)
	return r
}

// A sample is a record and the reason that it must be given.
type sample struct {
	name   string
	record shots.Record
	reason string
}

func samples() []sample {
	level := ray(vec(0, 1, 5), vec(1, 1, 5))
	rocket := rewind.Path{From: vec(0, 1, 5), Move: vec(3.9, 0, 0), Radius: 0.1}
	swing := rewind.Path{From: vec(0, 1, 5), Move: vec(1.5, 0, 0.5), Radius: 0.4}
	tooOld := func(r *shots.Record) { r.Clamp, r.Requested = rewind.TooOld, 9600*ms }
	unfired := shots.Record{ID: 42, Tick: 500, Weapon: "rifle", Path: level, RenderTime: headShot().RenderTime,
		Requested: 9870 * ms, Used: 9870 * ms, Arrival: 9988 * ms, Applied: 10_000 * ms}
	return []sample{
		{"head shot", headShot(),
			"It hit the head of entity 7v1 at 30 m, in a pose 130 ms old; the target has since moved 1.5 m, and the path misses its present pose by 1.27 m."},
		{"hit on one who stands", fire(level, runner(vec(10.3, 0, 5), geom.Vec3{})),
			"It hit the body of entity 7v1 at 10 m, in a pose 130 ms old; the target is still in the same place."},
		{"near miss", fire(level, runner(vec(90, 0, 5.5), vec(0.4, 0, 0.8))),
			"It went its whole 100 m and missed the body of entity 7v1 by 20 cm, in a pose 130 ms old; the path misses its present pose too."},
		{"miss that led the target", fire(level, runner(vec(20, 0, 5.5), vec(0, 0, -0.6))),
			"It went its whole 100 m and missed the body of entity 7v1 by 20 cm, in a pose 130 ms old; the target has since moved 60 cm, and the path crosses its present pose."},
		{"hit on a predicted target", fire(level, predicted(runner(vec(10.3, 0, 5), vec(0.1, 0, 0)))),
			"It hit the body of entity 7v1 at 10 m; the target has since moved 10 cm and is still in the path. The shooter drew entity 7v1 by prediction, so the test used the server's pose at the predicted time, and a misprediction may have drawn another."},
		{"near miss of a predicted target", fire(level, predicted(runner(vec(90, 0, 5.5), vec(0, 0, 0.1)))),
			"It went its whole 100 m and missed the body of entity 7v1 by 20 cm; the path misses its present pose too. The shooter drew entity 7v1 by prediction, so the test used the server's pose at the predicted time, and a misprediction may have drawn another."},
		{"hit beside a predicted target", fire(level, runner(vec(10.3, 0, 5), geom.Vec3{}), predicted(crate(vec(5, 0.6, 7)))),
			"It hit the body of entity 7v1 at 10 m, in a pose 130 ms old; the target is still in the same place."},
		{"predicted crate", with(fire(level, predicted(crate(vec(15.6, 0.6, 5))), runner(vec(18, 0, 5), geom.Vec3{})), func(r *shots.Record) {
			r.Targets[0].Present.Pose.Position.Z += 2
		}),
			"It hit solid entity 9v1 at 15 m, 2.7 m short of the body of entity 7v1, which was in line; the solid has since left the path. The shooter drew entity 9v1 by prediction, so the test used the server's pose at the predicted time, and a misprediction may have drawn another."},
		{"nothing near", fire(level),
			"It went its whole 100 m and met nothing; no target was found near its path."},
		{"wall", fire(ray(vec(0, 1, 10), vec(1, 1, 10)), runner(vec(23.3, 0, 10), vec(0, 0, 0.7))),
			"It was stopped by the level at 20 m, 3 m short of the body of entity 7v1, which was in line."},
		{"floor", fire(ray(vec(0, 1.6, 5), vec(8, 0, 7))),
			"It was stopped by the level at 8.4 m; no target was found near its path."},
		{"crate", fire(level, crate(vec(15.6, 0.6, 5.2)), runner(vec(17.8, 0, 5), vec(0.3, 0, 0.5))),
			"It hit solid entity 9v1 at 15 m, 2.5 m short of the body of entity 7v1, which was in line."},
		{"despawned", with(headShot(), func(r *shots.Record) { r.Outcome, r.Targets[0].Exists = shots.TargetGone, false }),
			"It met the head of entity 7v1 at 30 m, in a pose 130 ms old, but does not count: the target has since despawned."},
		{"teleported", with(headShot(), func(r *shots.Record) {
			r.Outcome, r.Targets[0].Present.Pose.Position = shots.TargetGone, vec(-80, 0, 40)
		}),
			"It met the head of entity 7v1 at 30 m, in a pose 130 ms old, but does not count: the target has since respawned or teleported."},
		{"spared", with(fire(ray(vec(0, 1.6, 2), vec(22, 1, 9)), runner(vec(22, 0, 9), vec(0, 0, 1.2))), func(r *shots.Record) { r.Outcome = shots.TargetSpared }),
			"It met the body of entity 7v1 at 22.8 m, in a pose 130 ms old, but this weapon spares a target that has since reached cover, and this one has moved 1.2 m."},
		{"clamped", with(fire(level, runner(vec(40, 0, 6.2), vec(0, 0, 0.8))), tooOld),
			"It went its whole 100 m and missed the body of entity 7v1 by 90 cm, in a pose 130 ms old; the path misses its present pose too. Its time was clamped to 270 ms later than it asked, because a pose 400 ms old is more than this connection is allowed."},
		{"future and false origin", with(headShot(), func(r *shots.Record) { r.Clamp, r.Requested, r.OriginError = rewind.Future, time.Minute, 3.2 }),
			"It hit the head of entity 7v1 at 30 m, in a pose 130 ms old; the target has since moved 1.5 m, and the path misses its present pose by 1.27 m. Its time was clamped to 50.1 s earlier than it asked, because it named a moment that the server had not yet recorded; the origin that it claimed was 3.2 m from the shooter's trail and was replaced."},
		{"false view", with(fire(level), func(r *shots.Record) { r.Clamp = rewind.FalseView }),
			"It went its whole 100 m and met nothing; no target was found near its path. Its view was replaced by the server's own of the same moment, because it named snapshots that the player cannot have drawn that moment from."},
		{"refused", with(unfired, func(r *shots.Record) { r.Outcome, r.Refusal = shots.RefusedByGame, "the magazine was empty" }),
			"It was refused because the magazine was empty."},
		{"refused as clamped", with(with(unfired, tooOld), func(r *shots.Record) { r.Outcome = shots.RefusedAsClamped }),
			"It was refused because this weapon takes no clamped shots, and its time was clamped to 270 ms later than it asked: a pose 400 ms old is more than this connection is allowed."},
		{"melee", with(fire(swing, runner(vec(1.4, 0, 6), vec(0.5, 0, 0.4))), func(r *shots.Record) { r.Weapon = "knife" }),
			"It hit the body of entity 7v1 at 1.16 m, in a pose 130 ms old; the target has since moved 64 cm, and the path misses its present pose by 28 cm."},
		{"melee at the very end of its reach", with(fire(swing, runner(vec(1.4, 0, 6), geom.Vec3{})), func(r *shots.Record) {
			r.Hit.Distance = r.Path.Move.Length()
		}),
			"It hit the body of entity 7v1 at 1.58 m, in a pose 130 ms old; the target is still in the same place."},
		{"melee miss", with(fire(swing, runner(vec(1.5, 0, 6.5), vec(0.5, 0, 0.4))), func(r *shots.Record) { r.Weapon = "knife" }),
			"It went its whole 1.58 m and missed the body of entity 7v1 by 30 cm, in a pose 130 ms old; the path misses its present pose too."},
		{"rocket", with(fire(rocket), func(r *shots.Record) { r.Weapon, r.Outcome, r.Projectile = "rocket", shots.Launched, true }),
			"The projectile was launched, and caught up 3.9 m of missed travel without being stopped."},
		{"rocket that hits while catching up", with(fire(rocket, runner(vec(3.4, 0, 5), vec(0, 0, 0.2))), func(r *shots.Record) {
			r.Path.Move = r.Hit.Point.Sub(r.Path.From)
			r.Projectile = true
		}),
			"While catching up, the projectile hit the body of entity 7v1 at 3 m."},
		{"landing", with(fire(rocket, runner(vec(1, 0, 5), vec(0, 0, 0.1))), func(r *shots.Record) { r.Projectile, r.Launch = true, 17 }),
			"The projectile of shot 17 hit the body of entity 7v1."},
	}
}
