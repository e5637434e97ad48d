// Package timeline is a client's simulation in the input-only mode. It runs the server's turns on the server's state, guesses
// the turns that have yet to come, rolls back when one was wrong, and checks every tick against the server's checksum. It knows
// nothing of clocks or of drawing.
package timeline

import (
	"fmt"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/lockstep/turns"
)

// A Player is the one whose client runs a timeline, and who is shown what happens in it.
type Player interface {
	// Input is the player's own for a tick, or nil if it has made none.
	Input(tick history.Tick) []int32
	// Rewinding comes before the game goes back to an earlier state, or to one from the server.
	Rewinding()
	// Simulated follows each tick that the game runs, and Loaded each state from the server.
	Simulated()
	Loaded()
	// Confirmed says that a tick is final, with that turn and those events.
	Confirmed(tick history.Tick, turn *game.Turn, events *game.Events)
}

// A Timeline owns a game's state.
type Timeline struct {
	// Self is the player's id, or zero for a spectator.
	Self wire.PlayerID
	// Desyncs counts the checksums that differed.
	Desyncs uint64

	game       *game.Game
	simulation *tick.Simulation
	player     Player
	coder      *turns.Coder
	inbox      inbox
	report     turns.Report
	// ahead is how many ticks may be guessed, and steps a ring of those and the confirmed one.
	ahead history.Tick
	steps []step
	guess game.Turn
	// blank is the state of the game before it ran, and wrong that of the tick in which it diverged.
	blank, wrong *game.SavedState
	// reached is the last tick that has ever been simulated.
	reached history.Tick
}

// A step is a guessed turn, and the state after it.
type step struct {
	turn     game.Turn
	words    []int32
	state    game.SavedState
	checksum uint16
}

// New takes a game that has not run. Its timeline begins once the server's state has come.
func New(g *game.Game, player Player) *Timeline {
	t := &Timeline{game: g, simulation: tick.NewSimulation(g), player: player, blank: new(game.SavedState)}
	g.State().Save(t.blank)
	t.Restart()
	return t
}

// Restart forgets all that the server has sent, for a session that goes on in another process.
func (t *Timeline) Restart() {
	t.coder, t.inbox, t.report, t.reached = turns.NewCoder(t.game.Rules()), inbox{turns: map[history.Tick][]byte{}}, turns.Report{}, 0
	t.ahead = t.game.Terms().Rate.Ticks(t.game.Rules().Rollback.MaxPrediction)
	t.steps = make([]step, t.ahead+1)
}

// Begun reports whether the game has a state.
func (t *Timeline) Begun() bool { return t.report.Loads > 0 }

// Confirmed is the last tick that is final.
func (t *Timeline) Confirmed() history.Tick { return t.report.Confirmed }

// Held is the tick up to which all turns have come.
func (t *Timeline) Held() history.Tick { return t.inbox.held }

// Limit is the last tick that can be simulated until more turns come.
func (t *Timeline) Limit() history.Tick {
	if t.Self == 0 {
		return t.inbox.held
	}
	return t.inbox.held + t.ahead
}

// Report is all that the server may need to know.
func (t *Timeline) Report() turns.Report {
	report := t.report
	report.Held, report.Receipt = t.inbox.held, t.inbox.receipt
	return report
}

// Receive takes the turns at the end of the update of a tick.
func (t *Timeline) Receive(rest []byte, tick history.Tick) error {
	for tick, coded := range turns.InUpdate(rest, tick) {
		if err := t.inbox.add(tick, coded); err != nil {
			return err
		}
	}
	return nil
}

// ReceiveStream takes a datagram of the stream, after its first bit.
func (t *Timeline) ReceiveStream(r *bitio.Reader) error { return t.inbox.readStream(r) }

// Load takes up the state that has come, if one has.
func (t *Timeline) Load() error {
	if t.inbox.state == nil {
		return nil
	}
	packed := t.inbox.state
	t.inbox.state = nil
	t.player.Rewinding()
	t.game.State().Restore(t.blank)
	if err := t.coder.UnpackState(packed, t.game); err != nil {
		return fmt.Errorf("reading the server's state: %w", err)
	}
	t.inbox.startAfter(t.game.Now())
	t.report = turns.Report{Loads: t.inbox.states, Confirmed: t.game.Now(), Finding: t.explain()}
	t.wrong = nil
	t.player.Loaded()
	return nil
}

// explain compares the state that has just been loaded with the one that was wrong.
func (t *Timeline) explain() string {
	switch t.report.Diverged {
	case 0:
		return ""
	case t.game.Now():
		right := &t.steps[0].state
		t.game.State().Save(right)
		return t.game.Difference(t.wrong, right)
	}
	return "the server no longer had that tick to compare with"
}

func (t *Timeline) step(tick history.Tick) *step { return &t.steps[int(tick)%len(t.steps)] }

// Advance simulates up to a tick, which is neither before the game's nor after the Limit. Beside the new ticks, it runs each
// guessed one again at most once.
func (t *Timeline) Advance(goal history.Tick) error {
	for t.report.Confirmed < min(goal, t.inbox.held) {
		if err := t.confirm(t.report.Confirmed + 1); err != nil {
			return fmt.Errorf("reading the server's turn: %w", err)
		}
	}
	state := t.game.State()
	if state.Tick == t.report.Confirmed && goal > state.Tick {
		state.Save(&t.step(state.Tick).state)
	}
	for state.Tick < goal {
		s := t.step(state.Tick + 1)
		t.makeGuess(s, state.Tick+1)
		s.checksum = t.simulate(&s.turn)
		state.Save(&s.state)
	}
	return nil
}

// makeGuess expects of the other players what the server does when their inputs are late.
func (t *Timeline) makeGuess(into *step, tick history.Tick) {
	t.guess.Moves = t.guess.Moves[:0]
	for place := range t.coder.Players {
		t.guess.Moves = append(t.guess.Moves, t.coder.Move(place, tick))
	}
	into.words = into.turn.Set(&t.guess, into.words[:0])
	for _, move := range into.turn.Moves {
		if own := t.player.Input(tick); move.Player == t.Self && own != nil {
			copy(move.Input, own)
		} else {
			t.game.Inputs().Repeat(move.Input)
		}
	}
}

func (t *Timeline) simulate(turn *game.Turn) (checksum uint16) {
	first := t.Self
	if t.game.Now() < t.reached {
		first = 0
	}
	t.simulation.Run(turn, first)
	t.reached = max(t.reached, t.game.Now())
	t.player.Simulated()
	return t.game.State().Checksum().Brief()
}

// confirm takes the server's turn for the tick after the confirmed one.
func (t *Timeline) confirm(tick history.Tick) error {
	turn, verification, err := t.coder.Read(t.inbox.turns[tick], tick)
	if err != nil {
		return err
	}
	state, guessed := t.game.State(), t.step(tick)
	events := guessed.state.Events()
	// Once the game has diverged no checksum will match, and a rollback would not mend that.
	if tick > state.Tick || !foreseen(turn, &guessed.turn) || guessed.checksum != verification.Checksum && t.report.Diverged == 0 {
		if tick <= state.Tick {
			t.player.Rewinding()
			state.Restore(&t.step(tick - 1).state)
		}
		if events = &state.Events; t.simulate(turn) != verification.Checksum && t.report.Diverged == 0 {
			t.diverge(verification)
		}
	}
	// The repair will be of the tick that diverged, and the turns since are then run again.
	if t.report.Confirmed = tick; t.report.Diverged == 0 {
		t.inbox.drop(tick)
	}
	t.player.Confirmed(tick, turn, events)
	return nil
}

func foreseen(turn, guess *game.Turn) bool {
	return len(turn.Changes)+len(turn.Commands)+len(turn.Messages)+len(turn.Replies) == 0 && turn.End == 0 &&
		slices.EqualFunc(turn.Moves, guess.Moves, func(a, b game.Move) bool { return a.Player == b.Player && slices.Equal(a.Input, b.Input) })
}

// diverge keeps the state that was wrong. Play goes on from it until the repair comes.
func (t *Timeline) diverge(verification turns.Verification) {
	t.report.Diverged, t.wrong = t.game.Now(), new(game.SavedState)
	if t.game.State().Save(t.wrong); !verification.Overruled {
		t.Desyncs++
	}
}
