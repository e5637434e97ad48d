package turns_test

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/netsys"
)

type controls struct {
	X    int8 `net:"min=-1,max=1"`
	Look geom.Angle
}

type body struct{ X float32 }

type chat struct {
	Lines []string `net:"max=4"`
}

func newGame(t testing.TB) *game.Game {
	g, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, func(core *game.Game) {
		g := (*netsys.Game)(core)
		g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
		netsys.Replicate[body](g)
		netsys.Predict(g, func(netsys.Step, controls, struct{ Body *body }) {})
		netsys.NewCommand[chat](g)
		netsys.NewMessage[body](g)
	})
	require.NoError(t, err)
	return g
}

func move(player wire.PlayerID, madeUp bool, words ...int32) game.Move {
	return game.Move{Player: player, Number: 7, Input: words, MadeUp: madeUp, Aim: game.AimAfter(6)}
}

func someTurns(g *game.Game) []game.Turn {
	said, _ := g.Schema().Commands[0].Pack(nil, reflect.ValueOf(&chat{[]string{"good", "game"}}).UnsafePointer())
	return []game.Turn{
		{Changes: []game.Change{{Kind: game.Join, Player: 1, Account: "alias", Data: "Ann"}}, Moves: []game.Move{move(1, true, 0, 0)}},
		{Moves: []game.Move{move(1, false, -1, -32768), move(900, false, 1, 5)}},
		{Moves: []game.Move{move(1, false, -1, -32768), move(900, true, 0, 5)}, Commands: []game.Message{{Player: 900, Words: said}}},
		{Messages: []game.Message{{Words: []int32{-4}}}, Replies: []game.Reply{{ID: 1 << 40, Status: game.CallFailed, Body: []byte("no")}}},
		{Changes: []game.Change{{Kind: game.Leave, Player: 1, Kicked: true, Data: "bye"}}, End: game.EndedEmpty},
	}
}

func TestTurnsAreReadAsTheyWereWritten(t *testing.T) {
	g := newGame(t)
	writer, reader := turns.NewCoder(g.Rules()), turns.NewCoder(g.Rules())
	for i, turn := range someTurns(g) {
		verification := turns.Verification{Checksum: uint16(60_000 + i), Overruled: i == 2}
		read, readSeal, err := reader.Read(writer.Write(&turn, verification), 7)
		require.NoError(t, err)
		assert.Equal(t, verification, readSeal)
		assert.Equal(t, fmt.Sprint(turn), fmt.Sprint(*read))
	}
}

func TestInputsThatStayTakeABitEach(t *testing.T) {
	writer, turn := turns.NewCoder(newGame(t).Rules()), game.Turn{}
	for player := range wire.PlayerID(8) {
		turn.Moves = append(turn.Moves, move(player+1, false, 1, 99))
	}
	writer.Write(&turn, turns.Verification{})
	assert.Len(t, writer.Write(&turn, turns.Verification{}), 4)
}

func TestAReportIsReadAsItWasWritten(t *testing.T) {
	for _, report := range []turns.Report{{}, {Receipt: 1 << 63}, {Loads: 300, Held: 1<<33 - 9, Confirmed: 1<<33 - 500, Diverged: 1<<33 - 500, Finding: "é"}} {
		read, rest, ok := turns.ParseReport(append(report.Append(nil), 7), 1<<33)
		require.True(t, ok)
		assert.Equal(t, report, read)
		assert.Equal(t, []byte{7}, rest)
	}
}

func TestAReceiptCoversTheLatestDatagrams(t *testing.T) {
	receipt := turns.Receipt(65_500)
	take := func(number int64) bool {
		var w bitio.Writer
		turns.WriteStreamHead(&w, number)
		r := bitio.NewReader(w.Bytes())
		return r.Bool() && receipt.Take(&r)
	}
	came := []int64{65_530, 65_577, 65_531, 65_540}
	for _, number := range came {
		assert.True(t, take(number))
	}
	assert.False(t, take(65_529))
	for number := int64(65_400); number < 65_700; number++ {
		assert.Equal(t, slices.Contains(came, number), receipt.Has(number), number)
	}
}

func FuzzTurn(f *testing.F) {
	g := newGame(f)
	for _, turn := range someTurns(g) {
		f.Add(turns.NewCoder(g.Rules()).Write(&turn, turns.Verification{}))
	}
	f.Fuzz(func(t *testing.T, coded []byte) {
		g := newGame(t)
		if turn, _, err := turns.NewCoder(g.Rules()).Read(coded, 1); err == nil {
			tick.NewSimulation(g).Run(turn, 0)
		}
	})
}

func FuzzPackets(f *testing.F) {
	f.Add((&turns.Report{Loads: 1, Held: 9, Confirmed: 5, Diverged: 3, Finding: "a"}).Append(nil))
	f.Add(turns.AppendTurn(turns.AppendTurn(nil, []byte{1, 2}), []byte{3}))
	f.Fuzz(func(t *testing.T, packet []byte) {
		if report, _, ok := turns.ParseReport(packet, 1000); ok {
			require.LessOrEqual(t, max(report.Held, report.Confirmed, report.Diverged), history.Tick(1000))
			require.NotContains(t, report.Finding, "\n")
		}
		size := 0
		for _, coded := range turns.InUpdate(packet, 1000) {
			size += 1 + len(coded)
		}
		require.LessOrEqual(t, size, len(packet))
		if piece, ok := turns.ParsePiece(packet); ok {
			require.GreaterOrEqual(t, piece.Tick, history.Tick(0))
		}
	})
}

// FuzzState compresses what it is given, to get past the decompressor.
func FuzzState(f *testing.F) {
	g := newGame(f)
	ecs.NewView[struct{ Body *body }](g.World()).Spawn()
	tick.NewSimulation(g).Run(&someTurns(g)[0], 0)
	var saved game.SavedState
	g.State().Save(&saved)
	packed, err := turns.PackState(&saved, g.Rules(), "main", turns.Baseline{Players: []wire.PlayerID{1}, Inputs: []int32{1, 2}})
	require.NoError(f, err)
	stream, err := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	require.NoError(f, err)
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.HuffmanOnly)
		_, err := w.Write(stream)
		require.NoError(t, errors.Join(err, w.Close()))
		g := newGame(t)
		if coder := turns.NewCoder(g.Rules()); coder.UnpackState(packed.Bytes(), g) == nil {
			if turn, _, err := coder.Read([]byte{0, 0, 0xF8}, g.Now()+1); err == nil {
				tick.NewSimulation(g).Run(turn, 0)
			}
		}
	})
}
