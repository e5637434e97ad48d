package server

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/session/savefile"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/transport/link"
)

// A saver keeps one session's file. The tick only copies the session, and another goroutine codes and writes the copy.
// Without Config.StateDir it does nothing.
type saver struct {
	*loop
	saves *saves
	names guestNames

	saved session.Saved
	due   time.Duration
	// working gives the outcome of what the other goroutine does. It is nil while there is none.
	working chan error
	// checked is how many component types and tables the game had when they were last checked.
	checked int
	// unfit is what that check found.
	unfit string
	// count is how many saves the session has had. One that was resumed has had a first and a last.
	count int
	// trouble is the last thing that went wrong, which is logged once.
	trouble string
}

func (s *saver) on() bool { return s.saves.folder != nil }

func (s *saver) file() savefile.File { return s.saves.folder.Session(s.name) }

// open makes the session, from its file if it has one.
func (s *saver) open(config session.Config, start func() time.Duration) (*session.Session, error) {
	from := s.resumes
	if config.Saved = s.on(); from == nil {
		return session.New(config, s.sockets.gate, start())
	}
	s.resumes, s.count = nil, 2
	core, err := session.Resume(config, s.sockets.gate, start, from.rest)
	if err != nil {
		return nil, from.file.Refuse(err)
	}
	now, asked := core.Config(), config.WithDefaults()
	s.log.Info("session resumed", "file", from.file, "tick", now.Start, "players", core.Status().Players)
	if dropped := from.rest.Dropped; len(dropped) > 0 {
		s.log.Warn("this build lacks components, fields or calls that were saved, and drops them", "dropped", dropped)
	}
	if now.Rate != asked.Rate || now.MaxPlayers != asked.MaxPlayers || s.name == mainSession && !maps.Equal(now.Params, asked.Params) {
		s.log.Warn("the session keeps the settings that it was started with, until it ends",
			"tick_rate", now.Rate.Hz, "snapshot_every", now.Rate.Every, "max_players", now.MaxPlayers, "params", now.Params)
	}
	s.params = now.Params
	maps.Copy(s.names, from.Guests)
	return core, nil
}

// check follows each tick. A component that cannot be saved fails a session that has yet to start, but ends no match.
func (s *saver) check() error {
	g := s.core.Game()
	known := len(g.State().World.Types()) + len(g.State().World.Tables())
	if !s.on() || known == s.checked {
		return nil
	}
	s.checked = known
	err := g.CheckSavable()
	if err == nil || !s.hasStarted() {
		return err
	}
	if err.Error() != s.unfit {
		s.unfit = err.Error()
		s.log.Error("this build could not resume the session", "error", s.unfit)
	}
	return nil
}

// keepUp follows each tick. It writes nothing until the server has started, so a start that fails changes no save.
func (s *saver) keepUp(now time.Duration) {
	if len(s.working) > 0 {
		s.complain(s.wait())
	}
	if !s.on() || now < s.due || s.gameEnded() || !s.sessions.isReady() {
		return
	}
	if s.due = now + s.config.SaveEvery; s.working != nil {
		s.complain(errors.New("the disk is still busy with the last save"))
		return
	}
	s.save()
}

func (s *saver) gameEnded() bool {
	_, _, ended := s.core.Game().Ended()
	return ended
}

func (s *saver) complain(err error) {
	if err == nil {
		s.trouble = ""
		return
	}
	if s.metrics.savesFailed.Inc(); err.Error() != s.trouble {
		s.trouble = err.Error()
		s.log.Error("the session's save is not up to date", "file", s.file(), "error", s.trouble)
	}
}

// save needs the last to have finished.
func (s *saver) save() {
	s.count++
	s.core.Save(&s.saved)
	head := storedMatch{s.name, maps.Clone(s.names)}
	s.begin(func(file savefile.File) error {
		var w codec.Writer
		w.Write(&head)
		s.saved.Encode(&w)
		return s.config.writeSave(file, &w)
	})
}

// begin has a job done on another goroutine, after the one before it.
func (s *saver) begin(job func(savefile.File) error) {
	before, done, file := s.working, make(chan error, 1), s.file()
	s.working = done
	go func() {
		if before != nil {
			<-before //nolint:errcheck // this job replaces what that one wrote
		}
		done <- job(file)
	}()
}

var errDiskHangs = fmt.Errorf("the disk has not answered in %v", diskPatience)

func (s *saver) wait() error {
	if s.working == nil {
		return nil
	}
	select {
	case err := <-s.working:
		s.working = nil
		return err
	case <-time.After(diskPatience):
		return errDiskHangs
	}
}

// goesOn reports whether a session that has stopped ticking will be resumed, and so has not ended.
func (s *saver) goesOn(cause error) bool {
	why, _ := errors.AsType[link.Refusal](cause)
	switch {
	case !s.on():
		return false
	case !s.hasStarted():
		return s.count > 0
	}
	return why.Reason == link.Draining && !s.gameEnded() && (s.count > 0 || s.sessions.isReady())
}

// suspend makes the last save, unless the server never started, and returns the cause as the clients are to hear it.
func (s *saver) suspend(cause error) error {
	if !s.sessions.isReady() {
		return cause
	}
	err := s.wait()
	if s.working == nil {
		s.save()
		err = s.wait()
	}
	if s.complain(err); err != nil {
		s.saves.noteUnsaved(fmt.Errorf("the session %q could not be saved, and will resume from its last save, if it has one: %w", s.name, err))
	}
	return restarting()
}

// discard keeps a session that has ended from being resumed.
func (s *saver) discard(cause error) {
	switch _, orderly := errors.AsType[link.Refusal](cause); {
	case s.count == 0:
		return
	case orderly || s.count == 1: // a main that keeps failing must not fill the folder with its first ticks
		s.begin(savefile.File.Remove)
	default:
		// Resuming would likely fail again, but a fault in one build must not cost the world.
		s.begin(func(file savefile.File) error { return file.SetAside(time.Now()) })
	}
	s.complain(s.wait())
}
