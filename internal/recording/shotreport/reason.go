package shotreport

import (
	"fmt"
	"strings"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// still is the least movement that is worth a mention, in metres.
const still = 0.005

// reason is a sentence on how the shot ended, and another on what was predicted or the server overruled, if anything.
func (s *scene) reason() string {
	reason := s.ending() + "."
	var notes []string
	if predicted := s.predictedSubjects(); predicted != "" {
		notes = append(notes, "the shooter drew "+predicted+" by prediction, so the test used the server's pose at the predicted time, "+
			"and a misprediction may have drawn another")
	}
	if s.Clamp != rewind.NotClamped && s.Outcome != shots.RefusedAsClamped {
		notes = append(notes, s.clamping()+", because "+s.clampCause())
	}
	if s.OriginError > 0 {
		note := "the origin that it claimed was " + length(s.OriginError) + " from the shooter's trail and was replaced"
		if s.Excused {
			note += ", which a correction or a slow frame explains"
		}
		notes = append(notes, note)
	}
	if s.damaged {
		notes = append(notes, "the record holds impossible values, so its numbers cannot be trusted")
	}
	if note := strings.Join(notes, "; "); note != "" {
		reason += " " + strings.ToUpper(note[:1]) + note[1:] + "."
	}
	return reason
}

// predictedSubjects names those of the sentence's targets that the shooter predicted.
func (s *scene) predictedSubjects() string {
	var names []string
	for _, f := range []*figure{s.struck(), s.shielded(), s.missed()} {
		if f != nil && f.Predicted {
			names = append(names, s.names.of("entity", f.Past.Entity))
		}
	}
	return strings.Join(names, " and ")
}

func (s *scene) ending() string {
	switch s.Outcome {
	case shots.Struck:
		return s.it() + " hit " + s.contact() + s.shortfall() + s.hitPose()
	case shots.MetNothing:
		return s.flight() + s.nearMiss()
	case shots.MetLevel:
		return s.blocked()
	case shots.TargetGone:
		return s.it() + " met " + s.contact() + s.poseAge(s.struck()) + ", but does not count: the target has since " + s.fate()
	case shots.TargetSpared:
		return s.it() + " met " + s.contact() + s.poseAge(s.struck()) + ", but this weapon spares a target that has since " + s.escape()
	case shots.Launched:
		return s.launch()
	case shots.RefusedByGame:
		return "It was refused because " + s.refusal()
	case shots.RefusedAsClamped:
		return "It was refused because this weapon takes no clamped shots, and " + s.clamping() + ": " + s.clampCause()
	}
	return fmt.Sprintf("Its outcome, number %d, is unknown", s.Outcome)
}

func (s *scene) it() string {
	switch {
	case s.Launch != 0:
		return fmt.Sprintf("The projectile of shot %d", s.Launch)
	case s.caughtUp():
		return "While catching up, the projectile"
	}
	return "It"
}

func (s *scene) contact() string { return s.partOf(s.Hit.Part, s.Hit.Entity) + s.distance() }

// distance is left out of a landing, whose path is only the last tick of the flight.
func (s *scene) distance() string {
	if s.Launch != 0 {
		return ""
	}
	return " at " + length(s.Hit.Distance)
}

func (s *scene) partOf(part string, e ecs.Entity) string {
	if part == rewind.SolidPart {
		return s.names.of("solid entity", e)
	}
	return "the " + named(part) + " of " + s.names.of("entity", e)
}

// rewound reports whether the poses in the record are those of the time used.
func (s *scene) rewound() bool { return s.Launch == 0 && !s.caughtUp() }

// poseAge says nothing of a predicted target, since a record does not hold the time at which that was tested.
func (s *scene) poseAge(f *figure) string {
	if !s.rewound() || f != nil && f.Predicted {
		return ""
	}
	return ", in a pose " + span(s.age()) + " old"
}

func (s *scene) shortfall() string {
	f := s.shielded()
	if f == nil {
		return ""
	}
	return ", " + length(f.past.entry-s.Hit.Distance) + " short of " + s.partOf(f.past.nearest.Name, f.Past.Entity) + ", which was in line"
}

func (s *scene) hitPose() string {
	f := s.struck()
	switch {
	case !s.rewound():
		return ""
	case f == nil || !f.Exists || len(f.present.parts) == 0:
		return s.poseAge(f)
	case s.shielded() != nil && f.present.inLine:
		return ""
	case s.shielded() != nil && f.Predicted:
		return "; the solid has since left the path"
	case s.shielded() != nil:
		return "; the solid was tested as it stood " + span(s.age()) + " earlier, and has since left the path"
	case !f.present.inLine:
		return s.poseAge(f) + "; " + f.movement() + ", and the path misses its present pose by " + length(f.present.gap)
	case f.moved() < still:
		return s.poseAge(f) + "; " + f.movement()
	}
	return s.poseAge(f) + "; " + f.movement() + " and is still in the path"
}

func (f *figure) movement() string {
	if f.moved() < still {
		return "the target is still in the same place"
	}
	return "the target has since moved " + length(f.moved())
}

func (s *scene) flight() string {
	if s.Launch != 0 {
		return s.it() + " reached the end of its range"
	}
	return "It went its whole " + length(s.travelled())
}

func (s *scene) nearMiss() string {
	switch f := s.missed(); {
	case f == nil:
		return " and met nothing" + s.emptiness()
	case s.Launch != 0:
		return ", and its last stretch missed " + s.margin(f)
	default:
		return " and missed " + s.margin(f)
	}
}

func (s *scene) margin(f *figure) string {
	return s.partOf(f.past.nearest.Name, f.Past.Entity) + " by " + length(f.past.gap) + s.poseAge(f) + s.missPose(f)
}

// emptiness is not claimed for a projectile, whose record has the bodies near only its last stretch.
func (s *scene) emptiness() string {
	if len(s.figures) > 0 || !s.rewound() {
		return ""
	}
	return "; no target was found near its path"
}

// missPose says whether the shot would have fared better with no rewinding.
func (s *scene) missPose(f *figure) string {
	switch {
	case !s.rewound() || len(f.present.parts) == 0:
		return ""
	case f.present.inLine && f.present.entry <= s.travelled():
		return "; " + f.movement() + ", and the path crosses its present pose"
	case f.present.inLine:
		return ""
	}
	return "; the path misses its present pose too"
}

func (s *scene) blocked() string {
	stopped := s.it() + " was stopped by the level" + s.distance()
	if f := s.missed(); f != nil {
		return stopped + ", and its line misses " + s.margin(f)
	}
	return stopped + s.shortfall() + s.emptiness()
}

func (s *scene) fate() string {
	switch f := s.struck(); {
	case f == nil:
		return "despawned or teleported"
	case f.Exists:
		return "respawned or teleported"
	}
	return "despawned"
}

func (s *scene) escape() string {
	if f := s.struck(); f != nil && f.Exists && f.moved() >= still {
		return "reached cover, and this one has moved " + length(f.moved())
	}
	return "reached cover"
}

func (s *scene) launch() string {
	if s.travelled() == 0 {
		return "The projectile was launched from its origin, with no catching up"
	}
	return "The projectile was launched, and caught up " + length(s.travelled()) + " of missed travel without being stopped"
}

func (s *scene) refusal() string {
	if text := strings.TrimRight(printable(s.Refusal, maxRefusal), ". "); text != "" {
		return text
	}
	return "of the game's rules"
}

func (s *scene) clamping() string {
	switch shift := s.shift(); {
	case shift > 0:
		return "its time was clamped to " + span(shift) + " later than it asked"
	case shift < 0:
		return "its time was clamped to " + span(-shift) + " earlier than it asked"
	}
	return "its view was replaced by the server's own of the same moment"
}

func (s *scene) clampCause() string {
	switch s.Clamp {
	case rewind.Future:
		return "it named a moment that the server had not yet recorded"
	case rewind.TooOld:
		return "a pose " + span(s.age()+s.shift()) + " old is more than this connection is allowed"
	case rewind.Backward:
		return "it named a moment before one that the player had already seen"
	case rewind.FalseView:
		return "it named snapshots that the player cannot have drawn that moment from"
	}
	return "the server gave the unknown cause " + named(string(s.Clamp))
}
