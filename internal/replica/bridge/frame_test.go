package bridge

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// A page keeps a copy of the world from the frames alone, as world.js and World.cs do.
type page struct {
	*browser
	t     *testing.T
	frame func() []byte

	entities map[ecs.Entity]*shown
	// crossed is the entities in the last frame.
	crossed []ecs.Entity
	late    map[ecs.Entity]bool
	// news holds all the other records so far.
	news map[kind][]news
}

type shown struct {
	predicted  bool
	components map[string][]byte
}

type news struct {
	name    string
	entity  ecs.Entity
	payload []byte
}

func openPage(t *testing.T, setup func(*netsys.Game)) *page {
	p := &page{t: t, entities: map[ecs.Entity]*shown{}, late: map[ecs.Entity]bool{}, news: map[kind][]news{}}
	p.browser, p.frame = connect(t, func(g *game.Game) { setup((*netsys.Game)(g)) }, nil)
	require.NoError(t, p.Impair(netsim.Config{RTT: 150 * time.Millisecond}))
	p.run(300)
	return p
}

func openRink(t *testing.T) *page { return openPage(t, rink.Setup) }

func (p *page) read(frame []byte) {
	require.Len(p.t, frame, int(order.Uint32(frame)))
	p.crossed = nil
	for rest := frame[HeadSize:]; len(rest) > 0; {
		size, k, e := int(order.Uint32(rest)), kind(order.Uint16(rest[4:])), ecs.Entity(order.Uint64(rest[8:]))
		name, payload := p.Catalog().Types[order.Uint16(rest[6:])].Schema.Name, slices.Clone(rest[recordSize:][:size])
		switch rest = rest[recordSize+(size+7)&^7:]; k {
		case appeared:
			require.NotContains(p.t, p.entities, e)
			p.entities[e] = &shown{components: map[string][]byte{}}
		case vanished:
			require.Contains(p.t, p.entities, e)
			delete(p.entities, e)
		case entityState:
			p.entities[e].predicted, p.crossed = payload[9] != 0, append(p.crossed, e)
		case component:
			p.entities[e].components[name] = payload
		case pose:
			copy(p.entities[e].components[name], payload)
		case removed:
			delete(p.entities[e].components, name)
		default:
			p.news[k] = append(p.news[k], news{name, e, payload})
		}
	}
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
			truth, had := p.truthOf(e), p.entities[e]
			require.Equal(p.t, truth.components, had.components)
			late := truth.predicted != had.predicted
			require.False(p.t, late && (p.late[e] || slices.Contains(before, e)), "the mark of %v is out of date", e)
			p.late[e] = late
		}
	}
}

func (p *page) truthOf(e ecs.Entity) shown {
	truth := shown{p.core.Predicted(e), map[string][]byte{}}
	for _, t := range p.Catalog().Components {
		if value := make([]byte, t.Size); p.Get(e, t.ID, value) == nil {
			truth.components[t.Schema.Name] = value
		}
	}
	return truth
}

// the is the one entity with a component.
func (p *page) the(component string) ecs.Entity {
	for entity, e := range p.entities {
		if _, has := e.components[component]; has {
			return entity
		}
	}
	require.FailNow(p.t, "no entity has "+component)
	return 0
}

func (p *page) typeOf(role flat.Role, name string) *flat.Type {
	types := p.Catalog().Of(role)
	return types[slices.IndexFunc(types, func(t *flat.Type) bool { return t.Schema.Name == name })]
}

func bytesOf[T any](t *flat.Type, value T) []byte {
	out := make([]byte, t.Size)
	t.Write(out, schema.ValueOf(&value))
	return out
}

func componentOf[T any](p *page, e ecs.Entity, name string) (value T) {
	require.NoError(p.t, p.typeOf(flat.Component, name).Read(schema.ValueOf(&value), p.entities[e].components[name]))
	return value
}

func (p *page) x(component string) float64 {
	return float64(componentOf[components.Transform](p, p.the(component), "Transform").Position.X)
}

func (p *page) predictsThePuck() bool { return p.entities[p.the("Puck")].predicted }

func (p *page) hold(stick rink.Stick, frames int) {
	p.t.Helper()
	t := p.typeOf(flat.Input, "Stick")
	require.NoError(p.t, p.SetInput(t.ID, bytesOf(t, stick)))
	p.run(frames)
}

func (p *page) skate(dx int8, frames int) { p.hold(rink.Stick{DX: dx}, frames) }

func command[T any](p *page, name string, value T) {
	p.t.Helper()
	t := p.typeOf(flat.Command, name)
	require.NoError(p.t, p.SendCommand(t.ID, bytesOf(t, value)))
	p.run(300)
}

func TestAPageKeepsUpWithEntitiesThatEnterAndLeavePrediction(t *testing.T) {
	p := openRink(t)
	require.True(t, p.predictsThePuck())
	p.skate(1, 45)
	p.skate(0, 130)
	require.False(t, p.predictsThePuck(), "it has slid out of range")
	require.NotZero(t, componentOf[rink.Puck](p, p.the("Puck"), "Puck").Speed, "and is still sliding")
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
	command(p, "Drop", rink.Drop{})
	assert.Greater(t, p.x("Attachment"), p.x("Skater")+5)
	assert.NotContains(t, p.crossed, p.the("Attachment"))
}

func TestAtRestOnlyPredictedAndAttachedEntitiesAreInAFrame(t *testing.T) {
	p := openRink(t)
	require.Len(t, p.entities, rink.Posts+3)
	assert.ElementsMatch(t, []ecs.Entity{p.the("Skater"), p.the("Attachment"), p.the("Puck")}, p.crossed)
}

func TestUnpredictedComponentsTakeTheirEntitiesOutOfPrediction(t *testing.T) {
	p := openRink(t)
	p.SetUnpredicted([]byte{byte(p.typeOf(flat.Component, "Puck").ID)})
	p.run(300)
	assert.False(t, p.predictsThePuck())
	assert.EqualValues(t, 1, p.DescribeStats()["predictedEntities"])
	assert.NotContains(t, p.crossed, p.the("Puck"))
	p.SetUnpredicted(nil)
	p.run(20)
	assert.True(t, p.predictsThePuck())
}

func TestACueCrossesOnceAsTheGamesOwnValue(t *testing.T) {
	p := openRink(t)
	p.skate(1, 45)
	p.skate(0, 300)
	knock := bytesOf(p.typeOf(flat.Cue, "Knock"), rink.Knock{By: p.the("Skater"), Speed: 12})
	assert.Equal(t, []news{{"Knock", p.the("Puck"), knock}}, p.news[cue])
	assert.Empty(t, p.news[cancelledCue])
	assert.Empty(t, p.news[event])
}

func TestACueThatTheServerDidNotPlayIsCancelled(t *testing.T) {
	p := openRink(t)
	p.hold(rink.Stick{Feint: true}, 10)
	p.skate(0, 200)
	require.Contains(t, p.news[cue], news{"Swish", p.the("Skater"), []byte{0}})
	assert.Equal(t, p.news[cue], p.news[cancelledCue])
}

func TestATeleportCrossesAsACorrectionAndItsEventUnderItsOwnName(t *testing.T) {
	p := openRink(t)
	faceOff := rink.FaceOff{X: rink.PuckX + 2}
	command(p, "FaceOff", faceOff)
	require.Len(t, p.news[correction], 1)
	assert.Equal(t, p.the("Puck"), p.news[correction][0].entity)
	distance, _ := binary.Append(nil, order, float32(2))
	assert.Equal(t, append(distance, 1, 0, 0, 0), p.news[correction][0].payload)
	assert.Equal(t, []news{{"FaceOff", 0, bytesOf(p.typeOf(flat.Event, "FaceOff"), faceOff)}}, p.news[event])
}

func TestAPageIsNotToldOfTheEnginesOwnTypes(t *testing.T) {
	p := openRink(t)
	require.Equal(t, "(aim)", p.core.Game().Schema().Inputs[1].Name)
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
	assert.ErrorIs(t, p.SetInput(p.typeOf(flat.Input, "Stick").ID+1, nil), ErrWrongType)
}

func TestAComponentComesAndGoes(t *testing.T) {
	p := openPage(t, sampler.Setup)
	command(p, "Toggle", sampler.Toggle{})
	assert.Equal(t, sampler.Lamp{Watts: 60}, componentOf[sampler.Lamp](p, p.core.Controlled(), "Lamp"))
	command(p, "Toggle", sampler.Toggle{})
	assert.NotContains(t, p.entities[p.core.Controlled()].components, "Lamp")
}

func TestABulkCrossesOnlyWhenItHasChanged(t *testing.T) {
	p := openPage(t, sampler.Setup)
	p.run(300)
	require.Len(t, componentOf[sampler.Raft](p, p.the("Raft"), "Raft").Deck, sampler.Tiles)
	paint, large := p.typeOf(flat.Command, "Paint"), 0
	require.NoError(t, p.SendCommand(paint.ID, bytesOf(paint, sampler.Paint{Index: 9, Tile: 3})))
	for range 100 {
		frame := p.frame()
		if p.read(frame); len(frame) > sampler.Tiles {
			large++
		}
		require.Contains(t, p.crossed, p.the("Raft"), "it drifts")
	}
	assert.Equal(t, 1, large)
	assert.EqualValues(t, 3, componentOf[sampler.Raft](p, p.the("Raft"), "Raft").Deck[9])
}

func TestAPageKeepsUpWithCollectionsThatChangeAtRandom(t *testing.T) {
	p := openPage(t, depot.Setup(func(netsys.Tick) bool { return true }))
	p.run(2000)
	assert.Greater(t, len(p.news[level]), 1)
}

func TestALevelIsAnnouncedAndBeginsEachTime(t *testing.T) {
	p := openPage(t, sampler.Setup)
	for range 2 {
		command(p, "Travel", sampler.Travel{Level: "cellar"})
	}
	names := func(k kind) (all string) {
		for _, n := range p.news[k] {
			all += string(n.payload)
		}
		return all
	}
	assert.Equal(t, "shore\x00cellar\x00cellar\x00", names(level))
	assert.Equal(t, "cellar\x00cellar\x00", names(nextLevel))
	assert.Empty(t, p.Triangles())
	assert.Len(t, p.Boxes(), 2*vectorSize)
	assert.NotContains(t, fmt.Sprint(p.Describe()), "(loaded)")
}

func TestAFrameAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs under -short, allocates")
	}
	p := openPage(t, sampler.Setup)
	p.run(300)
	stick, place := p.typeOf(flat.Input, "Stick"), p.typeOf(flat.Component, "Transform")
	input, value, entities := bytesOf(stick, sampler.Stick{DX: 1}), make([]byte, place.Size), make([]ecs.Entity, 1)
	assert.Zero(t, testing.AllocsPerRun(500, func() {
		_, err := p.Query(place.ID, place.Size, entities, value)
		if err != nil || p.SetInput(stick.ID, input) != nil || len(p.frame()) == HeadSize || p.Get(entities[0], place.ID, value) != nil {
			t.Fail()
		}
		p.Stats()
	}))
}
