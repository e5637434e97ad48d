package shotreport_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/recording/shotreport"
)

func TestAReasonNamesAPlayersBodyAndAPlayersThings(t *testing.T) {
	r := headShot()
	for want, owner := range map[string]shotreport.Owner{
		"It hit the head of Bob at":              {Name: "Bob", Itself: true},
		"It hit the head of Bob's entity 7v1 at": {Name: "Bob"},
		`It hit the head of "a. It missed" at`:   {Name: "a. It missed", Itself: true},
	} {
		names := shotreport.Names{Owners: map[ecs.Entity]shotreport.Owner{entity(7): owner}}
		assert.Contains(t, names.Report(firingRange(), &r).Reason, want)
	}
}

func TestAPictureNamesTheShooterInPlaceOfTheAccount(t *testing.T) {
	r := headShot()
	var svg strings.Builder
	require.NoError(t, shotreport.Names{Shooter: "Lovelace"}.SVG(&svg, firingRange(), &r))
	assert.Contains(t, svg.String(), "Player 3, Lovelace ·")
}
