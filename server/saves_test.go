package server

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/session/savefile"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/netsys"
)

// restart stops the rig's server, and starts another on its UDP port.
func (r *rig) restart(config Config) {
	r.t.Helper()
	require.NoError(r.t, r.Shutdown(r.t.Context()))
	config = local(config)
	config.Listen, config.Logger = r.UDPAddr().String(), r.log.Logger(slog.LevelInfo)
	next, err := Start(config)
	require.NoError(r.t, err)
	r.Server = next
}

func savesIn(dir, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(dir, "session-"+pattern))
	return found
}

func TestPlayersAndSpectatorsReturnAfterARestart(t *testing.T) {
	config := Config{StateDir: t.TempDir(), SpectatorDelay: time.Millisecond}
	r := newRig(t, config)
	require.NoError(t, r.StartSession(t.Context(), "Cup", map[string]string{"map": "docks"}))
	r.join("Cup", "Ada")
	c := r.join("Cup", "Bo")
	watcher, err := client.Dial(t.Context(), r.URL(), client.Config{Setup: walkers, Session: "Cup", Spectate: true})
	require.NoError(t, err)
	defer func() { _ = watcher.Close() }()
	r.clients = append(r.clients, watcher)
	position := func() float32 {
		w, _ := ecs.NewView[walker](c.World()).Get(c.Controlled())
		return w.Body.Position.X
	}
	client.SetInput(c, stick{DX: 1})
	r.until("it has walked", func() bool { return position() > 0.5 })
	client.SetInput(c, stick{})

	config.TickRate = 30
	r.restart(config)
	for _, each := range r.clients {
		r.until("it plays again", func() bool { return each.Stats().Reconnects == 1 && each.Status() == client.Playing })
	}
	assert.EqualValues(t, 2, c.Player())
	assert.Greater(t, position(), float32(0.25))
	assert.Equal(t, map[string]int{"main": 0, "Cup": 2}, r.players())
	assert.Equal(t, map[string]string{"map": "docks"}, r.sessions.find("Cup").params)
	assert.Contains(t, r.log.String(), `keeps the settings that it was started with, until it ends" session=Cup tick_rate=60`)
	assert.NotContains(t, r.log.String(), "session ended")
}

func TestASessionThatEndsLosesItsSaveAndOneThatFailsKeepsItAside(t *testing.T) {
	config := Config{StateDir: t.TempDir()}
	r := newRig(t, config)
	require.NoError(t, r.StartSession(t.Context(), "over", nil))
	c := r.join("broken", "panic")
	r.restart(config)
	require.Len(t, savesIn(config.StateDir, "*.save"), 3)
	r.until("it plays again", func() bool { return c.Stats().Reconnects == 1 })

	require.NoError(t, r.EndSession(t.Context(), "over", ""))
	client.SetInput(c, stick{DX: 1})
	assert.Equal(t, client.Failed, r.closedFor(c).Reason)
	assert.Empty(t, savesIn(config.StateDir, "over*"))
	assert.Len(t, savesIn(config.StateDir, "broken.save.failed-*"), 1)
	assert.Len(t, savesIn(config.StateDir, "*.save"), 1)
}

func TestASessionThatIsSavedHasNotEnded(t *testing.T) {
	var ends atomic.Int32
	config := Config{StateDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler), Setup: func(g *netsys.Game) {
		walkers(g)
		g.OnEnd(func(netsys.EndCause) { ends.Add(1) })
	}}
	r := newRig(t, config)
	require.NoError(t, r.StartSession(t.Context(), "cup", nil))
	require.NoError(t, r.Close())
	var headAlone codec.Writer
	headAlone.Write(&storedMatch{Session: "cup"})
	cup := r.saves.folder.Session("cup")
	require.NoError(t, cup.Write(&headAlone))
	_, err := Start(local(config))
	require.ErrorContains(t, err, "session-cup.save", "and so main, which had resumed, stops again")
	assert.Zero(t, ends.Load())

	require.NoError(t, cup.Remove())
	r.restart(config)
	require.NoError(t, r.EndSession(t.Context(), mainSession, ""))
	assert.EqualValues(t, 1, ends.Load())
}

func TestAHungDiskSkipsSavesAndDelaysNoTick(t *testing.T) {
	var writes atomic.Int32
	freed := make(chan struct{})
	r := newRig(t, Config{StateDir: t.TempDir(), SaveEvery: time.Nanosecond, writeSave: func(f savefile.File, w *codec.Writer) error {
		writes.Add(1)
		<-freed
		return f.Write(w)
	}})
	r.stillPlays(r.join("", ""))
	assert.EqualValues(t, 1, writes.Load())
	assert.Contains(t, r.log.String(), "the disk is still busy")
	assert.Positive(t, r.metric("retick_save_failures_total"))
	close(freed)
	r.until("saving goes on", func() bool { return writes.Load() > 2 })
}

func TestAFullDiskIsReportedAtTheStop(t *testing.T) {
	full := errors.New("no space left")
	s, err := Start(local(Config{StateDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler), writeSave: func(savefile.File, *codec.Writer) error { return full }}))
	require.NoError(t, err)
	assert.ErrorIs(t, s.Close(), full)
}

func TestAComponentThatCannotBeSavedStopsOnlyAServerThatSaves(t *testing.T) {
	type brain struct{ Think func() }
	config := Config{Setup: func(g *netsys.Game) { ecs.NewComponent[brain](g.World()) }, Logger: slog.New(slog.DiscardHandler)}
	newRig(t, config)
	config.StateDir = t.TempDir()
	_, err := Start(local(config))
	assert.ErrorContains(t, err, "server.brain.Think: a func() cannot be saved")
}

type (
	vault struct {
		Gold  uint16
		Items []string
		rooms map[int8][2]float32
	}
	vaultRow struct{ Vault *vault }
)

// keptVault is what the kept save holds.
var keptVault = vault{700, []string{"rope", "lamp"}, map[int8][2]float32{-1: {0.1, 2}}}

func vaults(g *netsys.Game) {
	walkers(g)
	view, call := ecs.NewView[vaultRow](g.World()), netsys.NewCall[errand, int](g)
	g.AddSystem(netsys.Gameplay, "ask", func(netsys.Tick) { call.Ask(errand{What: "pay"}) })
	g.OnJoin(func(p *netsys.Player) {
		e, row := view.Spawn()
		*row.Vault = keptVault
		p.SetTeam(3)
		g.SetOwner(e, p)
	})
}

func copyKeptSave(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/saved-v1")))
	return dir
}

// Files in testdata are never replaced. A new format adds a folder.
func TestTheKeptSaveOfFormatOneResumes(t *testing.T) {
	var first []netsys.Answer[errand, int]
	r := newRig(t, Config{StateDir: copyKeptSave(t), Setup: func(g *netsys.Game) {
		vaults(g)
		call := netsys.NewCall[errand, int](g)
		g.AddSystem(netsys.Gameplay, "answers", func(netsys.Tick) { first = slices.AppendSeq(first, call.Answers()) })
	}})
	assert.Equal(t, "bb54d63a4af23af2", r.saves.issuer())
	core := r.sessions.find(mainSession).core
	require.NoError(t, r.Close())
	g := (*netsys.Game)(core.Game())
	assert.Equal(t, "pay", first[0].Request.What)
	assert.ErrorIs(t, first[0].Err, netsys.ErrCallInterrupted)
	kept := ecs.NewSingleton[vault](g.World())
	assert.Equal(t, keptVault, *kept.Get())
	owner := g.Owner(kept.Entity())
	assert.Equal(t, []any{"Ada", netsys.Team(3), "64v1", "docks"}, []any{owner.Data(), owner.Team(), owner.Controlled().String(), g.Param("map")})
}

func TestWhatALaterBuildDropsIsLogged(t *testing.T) {
	type vault struct{ Gold int64 }
	r := newRig(t, Config{StateDir: copyKeptSave(t), Setup: func(g *netsys.Game) {
		walkers(g)
		ecs.NewComponent[vault](g.World())
	}})
	assert.Contains(t, r.log.String(), `dropped="[server.vault.Items server.vault.rooms server.errand]"`)
}

func TestASaveThatCannotBeReadStopsTheStartAndIsLeftAlone(t *testing.T) {
	type vault struct{ Gold uint8 }
	const main = "session-main.save"
	good, err := os.ReadFile("testdata/saved-v1/" + main)
	require.NoError(t, err)
	for says, c := range map[string]struct {
		file     string
		contents []byte
		setup    func(*netsys.Game)
	}{
		"it is damaged":                      {main, good[:len(good)/2], vaults},
		"it is not a retick save":            {"server.keys", []byte("hello"), vaults},
		"it has format 2":                    {main, []byte("RETICKSV\x02\x00 and more"), vaults},
		"it holds a session of another":      {"session-copy.save", good, vaults},
		"no session has a file of that":      {"main.save", good, vaults},
		"it seems to be of another game":     {main, good, walkers},
		"server.vault.Gold was saved as 700": {main, good, func(g *netsys.Game) { ecs.NewComponent[vault](g.World()) }},
	} {
		t.Run(says, func(t *testing.T) {
			checkLeaks(t)
			dir := copyKeptSave(t)
			path := filepath.Join(dir, c.file)
			require.NoError(t, os.WriteFile(path, c.contents, 0o600))
			for range 2 { // the first must free the folder
				_, err := Start(local(Config{StateDir: dir, Setup: c.setup, Logger: slog.New(slog.DiscardHandler)}))
				require.ErrorContains(t, err, "cannot resume from "+path+": "+says)
			}
			after, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, c.contents, after)
		})
	}
}
