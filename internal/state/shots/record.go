package shots

import (
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// Outcome is how a shot ended.
type Outcome uint8

// The outcomes. Recordings store the numbers, so new ones go at the end.
const (
	Struck           Outcome = iota // it hit an entity
	MetNothing                      // it went its whole range
	MetLevel                        // the level stopped it
	TargetGone                      // it met an entity that has since despawned or teleported
	TargetSpared                    // it met an entity that has since reached cover
	Launched                        // a projectile is on its way
	RefusedByGame                   // the game's rules did not let it be fired
	RefusedAsClamped                // its time was clamped, and the weapon refuses such shots
	Outcomes                        // how many there are
)

// MaxTargets is how many bodies a record keeps: those nearest to the shot's path.
const MaxTargets = 4

// A Record is one shot. It is a plain value of fixed size, so keeping it allocates nothing.
type Record struct {
	ID      uint64
	Tick    history.Tick
	Player  uint32
	Account string
	Weapon  string
	// Level is the place of the one that was being played.
	Level int
	// Input is the number of the input that fired.
	Input int64
	// Projectile is set in the records of a weapon whose shots fly. Launch is set in the record of a
	// landing, to the id of the record of its launch.
	Projectile bool
	Launch     uint64

	// The times count from the session's tick zero.
	Arrival, Applied, Requested, Used time.Duration
	Clamp                             rewind.Clamp
	// RenderTime is how the tested poses were sampled.
	RenderTime history.RenderTime
	// RTT and Loss are the server's own measurements of the link.
	RTT  time.Duration
	Loss float32

	// Path is what was tested. Its From is the origin that the client claimed, unless OriginError is
	// how far that was from anywhere that the shooter had been.
	Path        rewind.Path
	OriginError float32
	// Excused says that an OriginError is no sign of a lie: the server had lately moved the shooter in a
	// way that its client could not foresee, or the client made several inputs in one slow frame.
	Excused bool
	// Heading is the direction of a launch, whose Path is only as much of the flight as was caught up.
	Heading geom.Vec3

	Outcome Outcome
	// Refusal is the game's reason.
	Refusal string
	// Met says whether the path met anything, whatever the outcome, and Hit what.
	Met bool
	Hit rewind.Hit

	Targets     [MaxTargets]Target
	TargetCount int
}

// A Target is a body as it was tested, and as it is when the shot is applied.
type Target struct {
	Past, Present rewind.Body
	// Exists is false if the entity has since despawned.
	Exists bool
	// Predicted says that the shooter drew it ahead of the render time, by prediction. Past is then the server's pose at
	// that moment, which a misprediction may have put elsewhere on the shooter's screen.
	Predicted bool
}
