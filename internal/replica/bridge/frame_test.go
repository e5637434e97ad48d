package bridge

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// A page reads frames as world.js does, from a game whose fields have no strings.
type page struct {
	*Client
	t     *testing.T
	frame func() numbers

	entities map[float64]shown
	// crossed is the ids in the last frame.
	crossed []float64
	late    map[float64]bool
	// These hold all the news so far.
	events, cues, cancelled []news
	corrections             [][]float64
}

type shown struct {
	predicted  bool
	components map[string][]float64
}

type news struct {
	name   string
	entity float64
	value  []float64
}

func openRink(t *testing.T) *page {
	p := &page{t: t, entities: map[float64]shown{}, late: map[float64]bool{}}
	p.Client, p.frame = connect(t, func(g *game.Game) { rink.Setup((*netsys.Game)(g)) })
	require.NoError(t, p.Impair(netsim.Config{RTT: 150 * time.Millisecond}))
	p.run(300)
	return p
}

func take(in *numbers, count int) (list []float64) {
	for range count {
		list = append(list, in.next())
	}
	return list
}

func takeValue(in *numbers, t *schema.Type) (list []float64) {
	for _, f := range t.Fields {
		if list = append(list, in.next()); f.Kind == schema.Quat {
			list = append(list, take(in, 3)...)
		}
	}
	return list
}

func (p *page) read(in numbers) {
	take(&in, 8)
	for range int(in.next()) {
		delete(p.entities, in.next())
	}
	take(&in, 2*int(in.next()))
	p.crossed = nil
	for range int(in.next()) {
		head := take(&in, 9)
		e := shown{head[4] != 0, map[string][]float64{}}
		for range int(in.next()) {
			t := p.types().components[int(in.next())]
			e.components[t.Name] = takeValue(&in, t)
		}
		p.entities[head[0]], p.crossed = e, append(p.crossed, head[0])
	}
	for range int(in.next()) {
		t := p.types().events[int(in.next())]
		p.events = append(p.events, news{t.Name, 0, takeValue(&in, t)})
	}
	for _, list := range []*[]news{&p.cues, &p.cancelled} {
		for range int(in.next()) {
			t := p.types().cues[int(in.next())]
			*list = append(*list, news{t.Name, in.next(), takeValue(&in, t)})
		}
	}
	for range int(in.next()) {
		p.corrections = append(p.corrections, take(&in, 3))
	}
	require.Len(p.t, in, numberSize, "only an empty list of shots is left")
}

// run also holds the page's copy against the client's world after each frame. All that may lag is the
// mark of an entity that was at rest and has just entered prediction.
func (p *page) run(frames int) {
	p.t.Helper()
	for range frames {
		before := p.crossed
		frame := p.frame()
		if len(frame) == 0 {
			continue
		}
		p.read(frame)
		all := p.core.AppendEntities(nil)
		require.Len(p.t, p.entities, len(all))
		for _, e := range all {
			truth, had := p.truthOf(id(e)), p.entities[id(e)]
			require.Equal(p.t, truth.components, had.components)
			late := truth.predicted != had.predicted
			require.False(p.t, late && (p.late[id(e)] || slices.Contains(before, id(e))), "the mark of %v is out of date", e)
			p.late[id(e)] = late
		}
	}
}

func (p *page) truthOf(entity float64) shown {
	g, e := p.core.Game(), entityOf(entity)
	truth := shown{p.core.Predicted(e), map[string][]float64{}}
	for i, t := range p.types().components {
		if value := g.State().World.Pointer(store.Entity(e), g.Rules().Components[i]); value != nil {
			var out numbers
			p.values.write(&out, t, value)
			truth.components[t.Name] = takeValue(&out, t)
		}
	}
	return truth
}

// the is the id of the one entity with a component.
func (p *page) the(component string) float64 {
	for entity, e := range p.entities {
		if _, has := e.components[component]; has {
			return entity
		}
	}
	require.FailNow(p.t, "no entity has "+component)
	return 0
}

func (p *page) x(component string) float64 {
	return p.entities[p.the(component)].components["Transform"][0]
}

func (p *page) predictsThePuck() bool { return p.entities[p.the("Puck")].predicted }

func numbersOf(values ...float64) (n numbers) {
	n.add(values...)
	return n
}

func named(types []*schema.Type, name string) int {
	return slices.IndexFunc(types, func(t *schema.Type) bool { return t.Name == name })
}

func (p *page) skate(dx float64, frames int) {
	p.t.Helper()
	require.NoError(p.t, p.SetInput(0, numbersOf(dx)))
	p.run(frames)
}

func (p *page) command(name string, values ...float64) {
	p.t.Helper()
	require.NoError(p.t, p.SendCommand(named(p.types().commands, name), numbersOf(values...)))
	p.run(300)
}

func TestAPageKeepsUpWithEntitiesThatEnterAndLeavePrediction(t *testing.T) {
	p := openRink(t)
	require.True(t, p.predictsThePuck())
	p.skate(1, 45)
	p.skate(0, 130)
	require.False(t, p.predictsThePuck(), "it has slid out of range")
	require.NotZero(t, p.entities[p.the("Puck")].components["Puck"][0], "and is still sliding")
	p.run(400)
	require.NotContains(t, p.crossed, p.the("Puck"))
	p.skate(1, 130)
	assert.True(t, p.predictsThePuck(), "the skater has come near where it rests")
}

func TestAPageKeepsUpWithAnAttachedEntity(t *testing.T) {
	p := openRink(t)
	p.skate(-1, 100)
	assert.Less(t, p.x("Skater"), -5.0)
	assert.InDelta(t, p.x("Skater")-1, p.x("Attachment"), 0.001)
	p.command("Drop")
	assert.Greater(t, p.x("Attachment"), p.x("Skater")+5)
	assert.NotContains(t, p.crossed, p.the("Attachment"))
}

func TestAtRestOnlyPredictedAndAttachedEntitiesAreInAFrame(t *testing.T) {
	p := openRink(t)
	require.Len(t, p.entities, rink.Posts+3)
	assert.ElementsMatch(t, []float64{p.the("Skater"), p.the("Attachment"), p.the("Puck")}, p.crossed)
}

func TestUnpredictedComponentsTakeTheirEntitiesOutOfPrediction(t *testing.T) {
	p := openRink(t)
	p.SetUnpredicted(numbersOf(float64(named(p.types().components, "Puck"))))
	p.run(300)
	assert.False(t, p.predictsThePuck())
	assert.Equal(t, 1, p.Stats()["predictedEntities"])
	assert.NotContains(t, p.crossed, p.the("Puck"))
	p.SetUnpredicted(nil)
	p.run(20)
	assert.True(t, p.predictsThePuck())
}

func TestACueCrossesOnceAsTheGamesOwnValue(t *testing.T) {
	p := openRink(t)
	p.skate(1, 45)
	p.skate(0, 300)
	assert.Equal(t, []news{{"Knock", p.the("Puck"), []float64{p.the("Skater"), 12}}}, p.cues)
	assert.Empty(t, p.cancelled)
	assert.Empty(t, p.events)
}

func TestACueThatTheServerDidNotPlayIsCancelled(t *testing.T) {
	p := openRink(t)
	require.NoError(t, p.SetInput(0, numbersOf(0, 1)))
	p.run(10)
	p.skate(0, 200)
	require.Contains(t, p.cues, news{"Swish", p.the("Skater"), nil})
	assert.Equal(t, p.cues, p.cancelled)
}

func TestATeleportCrossesAsACorrectionAndItsEventUnderItsOwnName(t *testing.T) {
	p := openRink(t)
	p.command("FaceOff", rink.PuckX+2)
	assert.Equal(t, [][]float64{{p.the("Puck"), 2, 1}}, p.corrections)
	assert.Equal(t, []news{{"FaceOff", 0, []float64{rink.PuckX + 2}}}, p.events)
}

func TestAPageIsNotToldOfTheEnginesOwnTypes(t *testing.T) {
	p := openRink(t)
	require.Equal(t, 1, named(p.core.Game().Schema().Inputs, "(aim)"))
	names := map[string][]string{}
	for kind, types := range p.Describe()["schema"].(object) {
		for _, described := range types.([]any) {
			names[kind] = append(names[kind], described.(object)["name"].(string))
		}
	}
	assert.Equal(t, map[string][]string{
		"components": {"Transform", "Attachment", "Skater", "Puck", "Post"}, "inputs": {"Stick"},
		"events": {"FaceOff"}, "cues": {"Swish", "Knock"}, "commands": {"FaceOff", "Drop"},
	}, names)
	assert.NotContains(t, p.Describe()["unreplicated"], "", "the shared input's Go type has no name")
	assert.Error(t, p.SetInput(1, nil))
}
