package turns

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Verification is what the server says of the tick that a turn entered.
type Verification struct {
	// Checksum is that of the state after it.
	Checksum uint16
	// Overruled says that a test has changed the server's state by hand, so that no client is to blame for another checksum.
	Overruled bool
}

// A Baseline is the moves of one turn, which those of the next are coded against. It is sent with the state, by these names.
type Baseline struct {
	Players []wire.PlayerID
	// Inputs is the words of each player in turn.
	Inputs []int32
}

// Set copies another baseline.
func (b *Baseline) Set(other *Baseline) {
	b.Players, b.Inputs = append(b.Players[:0], other.Players...), append(b.Inputs[:0], other.Inputs...)
}

// A Coder writes or reads a session's turns, in order.
type Coder struct {
	Baseline
	schema *schema.Schema
	// plan is the words of one input.
	plan []schema.Word

	bits  bitio.Writer
	turn  game.Turn
	words []int32
}

// NewCoder returns the coder of a game.
func NewCoder(rules *game.Rules) *Coder {
	c := &Coder{schema: &rules.Schema}
	for _, word := range rules.Inputs.Words {
		c.plan = append(c.plan, word.Word)
	}
	return c
}

// Input is that of the baseline's player at a place.
func (c *Coder) Input(place int) []int32 { return c.Inputs[place*len(c.plan):][:len(c.plan)] }

func (c *Coder) clearInputs() {
	c.Inputs = append(c.Inputs[:0], make([]int32, len(c.Players)*len(c.plan))...)
}

const (
	playerOrder = 2
	callIDBits  = 48
)

// Write returns a turn's bytes, which last until the next call.
func (c *Coder) Write(turn *game.Turn, verification Verification) []byte {
	w := &c.bits
	w.Reset()
	w.Write(uint64(verification.Checksum), 16)
	w.Bool(verification.Overruled)
	c.writeMoves(turn.Moves)
	w.Count(uint32(len(turn.Changes)), 0)
	for _, change := range turn.Changes {
		w.Write(uint64(change.Kind), 2)
		w.Count(uint32(change.Player), playerOrder)
		w.Bool(change.Kicked)
		wire.WriteText(w, change.Account)
		wire.WriteText(w, change.Data)
	}
	c.writeMessages(turn.Commands, c.schema.Commands)
	c.writeMessages(turn.Messages, c.schema.Messages)
	w.Count(uint32(len(turn.Replies)), 0)
	for _, reply := range turn.Replies {
		w.Write(reply.ID&(1<<callIDBits-1), callIDBits)
		w.Count(uint32(reply.Status), 0)
		wire.WriteText(w, string(reply.Body))
	}
	w.Count(uint32(turn.End), 0)
	return w.Bytes()
}

func (c *Coder) writeMoves(moves []game.Move) {
	w := &c.bits
	if w.Bool(!slices.EqualFunc(moves, c.Players, func(m game.Move, p wire.PlayerID) bool { return m.Player == p })) {
		w.Count(uint32(len(moves)), playerOrder)
		c.Players = c.Players[:0]
		for i := range moves {
			w.Count(uint32(moves[i].Player), playerOrder)
			c.Players = append(c.Players, moves[i].Player)
		}
		c.clearInputs()
	}
	for place := range moves {
		move, last := &moves[place], c.Input(place)
		if !w.Bool(move.MadeUp || !slices.Equal(move.Input, last)) {
			continue
		}
		w.Bool(move.MadeUp)
		for i, word := range move.Input {
			if w.Bool(word != last[i]) {
				last[i] = word
				schema.WriteFull(w, c.plan[i:i+1], last[i:])
			}
		}
	}
}

func (c *Coder) writeMessages(messages []game.Message, types []*schema.Type) {
	c.bits.Count(uint32(len(messages)), 0)
	for _, m := range messages {
		c.bits.Count(uint32(m.Player), playerOrder)
		c.bits.Count(uint32(m.Type), 0)
		types[m.Type].WritePacked(&c.bits, m.Words)
	}
}

// Read decodes the turn of a tick, which lasts until the next call. After an error the coder is of no use.
func (c *Coder) Read(coded []byte, tick history.Tick) (*game.Turn, Verification, error) {
	r, t := bitio.NewReader(coded), &c.turn
	verification := Verification{Checksum: uint16(r.Read(16)), Overruled: r.Bool()}
	c.readMoves(&r, tick)
	t.Changes, t.Replies, c.words = t.Changes[:0], t.Replies[:0], c.words[:0]
	for n := r.Count(0); n > 0 && !r.Failed(); n-- {
		t.Changes = append(t.Changes, game.Change{
			Kind: game.ChangeKind(r.Read(2)), Player: wire.PlayerID(r.Count(playerOrder)), Kicked: r.Bool(), Account: wire.ReadText(&r), Data: wire.ReadText(&r),
		})
	}
	t.Commands = c.readMessages(&r, t.Commands[:0], c.schema.Commands)
	t.Messages = c.readMessages(&r, t.Messages[:0], c.schema.Messages)
	for n := r.Count(0); n > 0 && !r.Failed(); n-- {
		id, status := r.Read(callIDBits), r.Count(0)
		if t.Replies = append(t.Replies, game.Reply{ID: id, Status: game.CallStatus(status), Body: []byte(wire.ReadText(&r))}); status >= uint32(game.CallStatuses) {
			r.Fail()
		}
	}
	if t.End = game.EndCause(r.Count(0)); r.Failed() {
		return nil, verification, wire.ErrMalformed
	}
	return t, verification, nil
}

func (c *Coder) readMoves(r *bitio.Reader, tick history.Tick) {
	if r.Bool() {
		n := r.Count(playerOrder)
		if n > wire.MaxPlayers {
			r.Fail()
		}
		for c.Players = c.Players[:0]; n > 0 && !r.Failed(); n-- {
			c.Players = append(c.Players, wire.PlayerID(r.Count(playerOrder)))
		}
		c.clearInputs()
	}
	c.turn.Moves = c.turn.Moves[:0]
	for place := range c.Players {
		move := c.Move(place, tick)
		if r.Bool() {
			move.MadeUp = r.Bool()
			for i := range move.Input {
				if r.Bool() {
					schema.ReadFull(r, c.plan[i:i+1], move.Input[i:])
				}
			}
		}
		c.turn.Moves = append(c.turn.Moves, move)
	}
}

// Move is that of the baseline's player at a place, were it made for a tick.
func (c *Coder) Move(place int, tick history.Tick) game.Move {
	return game.Move{Player: c.Players[place], Number: int64(tick), Input: c.Input(place), Aim: game.AimAfter(tick - 1)}
}

func (c *Coder) readMessages(r *bitio.Reader, messages []game.Message, types []*schema.Type) []game.Message {
	for n := r.Count(0); n > 0 && !r.Failed(); n-- {
		player, index, start := wire.PlayerID(r.Count(playerOrder)), r.Count(0), len(c.words)
		if index >= uint32(len(types)) {
			r.Fail()
			break
		}
		// If the words move as they grow, earlier messages keep the old array, which is as good.
		c.words = types[index].ReadPacked(r, c.words)
		messages = append(messages, game.Message{Player: player, Type: int(index), Words: c.words[start:]})
	}
	return messages
}
