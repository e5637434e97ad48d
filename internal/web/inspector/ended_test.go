package inspector

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	transport "github.com/retick/retick/internal/transport/link"
)

func offeredBy(t *testing.T, h http.Handler) []identity {
	return decode[struct{ Sessions []identity }](t, get(h, "/inspect/api/sources")).Sessions
}

func TestAnEndedSessionKeepsItsReasonAndShotsApartFromTheNextOfItsName(t *testing.T) {
	r := newRig(t, setUpFlatland)
	h := New(Config{Sessions: func() []Session { return []Session{{"main", r.tap}} }})
	first := "/inspect/api/sessions/main~" + offeredBy(t, h)[0].ID
	press(r.join("Ada"), stick{Fire: true})
	r.Run(time.Second)
	r.tap.End(transport.Refusal{Reason: transport.Ended, Detail: "the match is over"})
	require.Len(t, offeredBy(t, h), 1, "it is not listed as running too")
	old := weak.Make(r.Session.Game())

	r = newRig(t, setUpFlatland)
	press(r.join("Bob"), stick{Fire: true})
	r.Run(time.Second)
	p, _ := decodePicture(t, get(h, first+"/picture?player=1"))
	assert.Equal(t, "the match is over", p.Ended)
	assert.Equal(t, "Ada", decode[shotList](t, get(h, first+"/shots?player=1")).Shots[0].Shooter)
	assert.Contains(t, get(h, first+"/shot.svg?shot=11").Body.String(), "Ada")
	assert.Contains(t, get(h, "/inspect/api/sessions/main/shot.svg?shot=11").Body.String(), "Bob")
	runtime.GC()
	assert.Nil(t, old.Value(), "the ended game is still in memory")

	for i := range keptEnded {
		offeredBy(t, h)
		r.tap.End(fmt.Errorf("failure %d", i))
		r = newRig(t, setUpFlatland)
	}
	assert.Len(t, offeredBy(t, h), 1+keptEnded)
	assert.Equal(t, http.StatusNotFound, get(h, first).Code)
}

func TestAWaitingPageIsToldTheCauseOfAFailure(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		answered := make(chan *httptest.ResponseRecorder)
		go func() { answered <- get(r.handler, "/inspect/api/sessions/main/picture") }()
		synctest.Wait()
		r.tap.End(errors.New("the game panicked: no floor\n\ngoroutine 7"))
		close(r.ended)
		p, _ := decodePicture(t, <-answered)
		assert.Equal(t, "the game panicked: no floor", p.Ended)
	})
}
