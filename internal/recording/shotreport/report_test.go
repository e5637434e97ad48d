package shotreport_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/shots"
)

func TestReasonGivesTheNumbersThatSettleIt(t *testing.T) {
	for _, s := range samples() {
		assert.Equal(t, s.reason, shotreport.New(firingRange(), &s.record).Reason, s.name)
	}
}

func TestReportKeepsItsKeysAndUnits(t *testing.T) {
	r := headShot()
	report := shotreport.New(firingRange(), &r)
	report.Reason, report.Targets[0].Past.Parts, report.Targets[0].Present.Parts = "", report.Targets[0].Past.Parts[:1], report.Targets[0].Present.Parts[1:]
	text, err := json.Marshal(report)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"id": 42, "tick": 500, "player": 3, "account": "ada", "weapon": "rifle", "input": 480,
		"verdict": "hit", "outcome": "struck", "reason": "",
		"requested_ms": 9870, "used_ms": 9870, "arrival_ms": 9988, "applied_ms": 10000, "age_ms": 130,
		"clamp": "", "view": {"at": 493.5, "from": 492, "to": 494}, "rtt_ms": 80, "loss": 0.05,
		"origin": [0, 1.65, 0], "direction": [1, 0, 0], "range": 100, "radius": 0, "origin_error": 0,
		"hit": {"entity": "7v1", "part": "head", "distance": 30, "point": [30, 1.65, 0], "normal": [-1, 0, 0]},
		"targets": [{
			"entity": "7v1",
			"past": {"position": [30.15, 0, 0], "parts": [{"name": "head", "shape": "sphere",
				"center": [30.15, 1.65, 0], "half": [0, 0, 0], "radius": 0.15, "rotation": [0, 0, 0, 1], "gap": 0}]},
			"present": {"position": [30.15, 0, 1.5], "parts": [{"name": "body", "shape": "capsule",
				"center": [30.15, 0.75, 1.5], "half": [0, 0.45, 0], "radius": 0.3, "rotation": [0, 0, 0, 1], "gap": 1.266}]}
		}]
	}`, string(text))
}

func TestEveryOutcomeHasAWordAndAVerdict(t *testing.T) {
	var words []string
	for outcome := range shots.Outcomes + 1 {
		words = append(words, outcome.String()+" "+outcome.Result())
	}
	assert.Equal(t, []string{
		"struck hit", "met_nothing miss", "met_level miss", "target_gone miss", "target_spared miss",
		"launched launched", "refused_by_game refused", "refused_as_clamped refused", "unknown unknown",
	}, words)
}

func TestDespawnedTargetHasNoPresent(t *testing.T) {
	r := with(headShot(), func(r *shots.Record) { r.Targets[0].Exists = false })
	assert.Nil(t, shotreport.New(firingRange(), &r).Targets[0].Present)
}

func TestMissIsMeasuredToABodyRatherThanANearerCrate(t *testing.T) {
	r := fire(ray(vec(0, 1, 5), vec(1, 1, 5)), crate(vec(10, 0.6, 5.7)), runner(vec(20, 0, 5.8), geom.Vec3{}))
	assert.Contains(t, shotreport.New(firingRange(), &r).Reason, "missed the body of entity 7v1 by 50 cm")
}

func TestPresentPoseBehindAWallIsNotSaidToBeCrossed(t *testing.T) {
	r := fire(ray(vec(0, 1, 10), vec(1, 1, 10)), runner(vec(25, 0, 11), vec(0, 0, -1)))
	assert.Equal(t, "It was stopped by the level at 20 m, and its line misses the body of entity 7v1 by 70 cm, in a pose 130 ms old.",
		shotreport.New(firingRange(), &r).Reason)
}

func TestDoorThatHasSinceOpenedIsExplained(t *testing.T) {
	door := crate(vec(15.6, 0.6, 5))
	door.Present.Pose.Position.Z += 2
	r := fire(ray(vec(0, 1, 5), vec(1, 1, 5)), door, runner(vec(18, 0, 5), geom.Vec3{}))
	assert.Contains(t, shotreport.New(firingRange(), &r).Reason, "the solid was tested as it stood 130 ms earlier, and has since left the path")
}

func TestUsersTextCannotForgeALine(t *testing.T) {
	r := with(headShot(), func(r *shots.Record) { r.Hit.Part = "a\". It\n\x1b[2J" })
	assert.Contains(t, shotreport.New(firingRange(), &r).Reason, "It hit the \"a\\\". It\uFFFD\uFFFD[2J\" of entity")

	r.Outcome, r.Refusal = shots.RefusedByGame, "no\r\n\u2028\u202e\xff"+strings.Repeat("x", 1<<20)
	assert.Equal(t, "It was refused because no"+strings.Repeat("\uFFFD", 5)+strings.Repeat("x", 112)+"….", shotreport.New(firingRange(), &r).Reason)
}
