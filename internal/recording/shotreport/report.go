package shotreport

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// A Report is a record for people and programs. Lengths are in metres, and every number is finite.
// Names are as their users gave them, so quote them before printing; Reason is safe as it is.
type Report struct {
	ID      uint64 `json:"id"`
	Tick    int64  `json:"tick"`
	Player  uint32 `json:"player"`
	Account string `json:"account"`
	Weapon  string `json:"weapon"`
	Input   int64  `json:"input"`
	// Projectile marks a shot that flies, and Launch is the id of the shot that this is the landing of.
	Projectile bool   `json:"projectile,omitempty"`
	Launch     uint64 `json:"launch,omitempty"`

	// Result and Outcome are the words of [shots.Outcome.Result] and [shots.Outcome.String].
	Result  string `json:"verdict"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`
	Refusal string `json:"refusal,omitempty"`
	// Damaged says that the record held impossible values, which were brought into range.
	Damaged bool `json:"damaged,omitempty"`

	// The times count from the session's tick zero. The age is from the time used to the time applied.
	RequestedMS float64    `json:"requested_ms"`
	UsedMS      float64    `json:"used_ms"`
	ArrivalMS   float64    `json:"arrival_ms"`
	AppliedMS   float64    `json:"applied_ms"`
	AgeMS       float64    `json:"age_ms"`
	Clamp       string     `json:"clamp"`
	View        ViewReport `json:"view"`
	RTTMS       float64    `json:"rtt_ms"`
	Loss        float64    `json:"loss"`

	Origin      [3]float64 `json:"origin"`
	Direction   [3]float64 `json:"direction"`
	Range       float64    `json:"range"`
	Radius      float64    `json:"radius"`
	OriginError float64    `json:"origin_error"`

	// Hit is what the path met, whether or not that counted, or nil.
	Hit     *HitReport     `json:"hit"`
	Targets []TargetReport `json:"targets"`
}

// A ViewReport is a [history.View], in ticks.
type ViewReport struct {
	At   float64 `json:"at"`
	From int64   `json:"from"`
	To   int64   `json:"to"`
	// FadeWeight, from 0 to 1, is how much of each pose was reckoned onward from the snapshot Fade.
	Fade       int64   `json:"fade,omitempty"`
	FadeWeight float64 `json:"fade_weight,omitempty"`
}

// A HitReport is where a path stopped. Entity and Part are empty for the level.
type HitReport struct {
	Entity   string     `json:"entity,omitempty"`
	Part     string     `json:"part,omitempty"`
	Distance float64    `json:"distance"`
	Point    [3]float64 `json:"point"`
	Normal   [3]float64 `json:"normal"`
}

// A TargetReport is a body near the path. Present is nil if it has since despawned.
type TargetReport struct {
	Entity string `json:"entity"`
	// Predicted says that the shooter drew it by prediction. Past is then later than the time used, and younger than the age.
	Predicted bool        `json:"predicted,omitempty"`
	Past      BodyReport  `json:"past"`
	Present   *BodyReport `json:"present"`
}

// A BodyReport is a target at one moment.
type BodyReport struct {
	Position [3]float64   `json:"position"`
	Parts    []PartReport `json:"parts"`
}

// A PartReport is a hitbox as it lay in the world. [geom.Shape] explains the fields.
type PartReport struct {
	Name string `json:"name"`
	// Shape is sphere, capsule or box.
	Shape  string     `json:"shape"`
	Center [3]float64 `json:"center"`
	Half   [3]float64 `json:"half"`
	Radius float64    `json:"radius"`
	// Rotation is a quaternion: x, y, z, w.
	Rotation [4]float64 `json:"rotation"`
	// Gap is by how much the whole path misses it, cover aside, or 0 if it is in line.
	Gap float64 `json:"gap"`
}

// New explains a record.
func New(s shots.Scenery, r *shots.Record) Report { return Names{}.Report(s, r) }

// Report is New with players' names in the reason.
func (n Names) Report(s shots.Scenery, r *shots.Record) Report {
	sc := newScene(s, r, n)
	return Report{
		ID: r.ID, Tick: int64(r.Tick), Player: r.Player, Account: r.Account, Weapon: r.Weapon, Input: r.Input,
		Projectile: r.Projectile, Launch: r.Launch,
		Result: r.Outcome.Result(), Outcome: r.Outcome.String(), Reason: sc.reason(), Refusal: r.Refusal, Damaged: sc.damaged,

		RequestedMS: rounded(millis(r.Requested), 3), UsedMS: rounded(millis(r.Used), 3),
		ArrivalMS: rounded(millis(r.Arrival), 3), AppliedMS: rounded(millis(r.Applied), 3), AgeMS: rounded(sc.age(), 3),
		Clamp: string(r.Clamp), View: reportView(r.RenderTime), RTTMS: rounded(millis(r.RTT), 3), Loss: tidy(sc.Loss),

		Origin: triple(sc.Path.From, places), Direction: triple(sc.direction(), unitPlaces),
		Range: tidy(sc.Path.Move.Length()), Radius: tidy(sc.Path.Radius), OriginError: tidy(sc.OriginError),
		Hit: sc.reportHit(), Targets: sc.reportTargets(),
	}
}

func reportView(v history.RenderTime) ViewReport {
	report := ViewReport{At: rounded(float64(v.At)/float64(history.PerTick), places), From: int64(v.From), To: int64(v.To)}
	if v.FadeWeight > 0 {
		report.Fade, report.FadeWeight = int64(v.Fade), tidy(float32(v.FadeWeight)/255)
	}
	return report
}

func (s *scene) reportHit() *HitReport {
	if !s.Met {
		return nil
	}
	hit := &HitReport{Distance: tidy(s.Hit.Distance), Point: triple(s.Hit.Point, places), Normal: triple(s.Hit.Normal, places)}
	if !s.Hit.Entity.IsZero() {
		hit.Entity, hit.Part = s.Hit.Entity.String(), s.Hit.Part
	}
	return hit
}

func (s *scene) reportTargets() []TargetReport {
	targets := make([]TargetReport, len(s.figures))
	for i, f := range s.figures {
		targets[i] = TargetReport{Entity: f.Past.Entity.String(), Predicted: f.Predicted, Past: *s.reportBody(f.Past, f.past.parts)}
		if f.Exists {
			targets[i].Present = s.reportBody(f.Present, f.present.parts)
		}
	}
	return targets
}

func (s *scene) reportBody(b rewind.Body, parts []rewind.Part) *BodyReport {
	body := &BodyReport{Position: triple(b.Pose.Position, places), Parts: make([]PartReport, len(parts))}
	for i, part := range parts {
		shape, q := part.Shape, part.Shape.Rotation
		if q == (geom.Quat{}) {
			q.W = 1
		}
		body.Parts[i] = PartReport{
			Name: part.Name, Shape: shapeWord(shape.Kind), Center: triple(shape.Center, places), Half: triple(shape.Half, places),
			Radius: tidy(shape.Radius), Rotation: [4]float64{tidy(q.X), tidy(q.Y), tidy(q.Z), tidy(q.W)},
			Gap: tidy(max(shape.Gap(s.Path.From, s.Path.Move)-s.Path.Radius, 0)),
		}
	}
	return body
}

func shapeWord(kind geom.ShapeKind) string {
	switch kind {
	case geom.CapsuleShape:
		return "capsule"
	case geom.BoxShape:
		return "box"
	default:
		return "sphere"
	}
}

// Lengths are given to a tenth of a millimetre. A direction needs more places to be as good at 100 m.
const (
	places     = 4
	unitPlaces = 6
)

func tidy(v float32) float64 { return rounded(float64(v), places) }

func triple(v geom.Vec3, places int) [3]float64 {
	return [3]float64{rounded(float64(v.X), places), rounded(float64(v.Y), places), rounded(float64(v.Z), places)}
}
