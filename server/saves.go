package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"sync"

	"github.com/retick/retick/internal/session/savefile"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/transport/link"
)

// saves is the server's side of Config.StateDir. Without one it has no folder, and only makes the guests' key.
type saves struct {
	folder   *savefile.Folder
	guestKey link.Key
	// found is the sessions to resume, until they are launched.
	found []*match
	// resumed is closed once they all tick. No hello is answered before, or its client would be told that its session is gone.
	resumed chan struct{}

	mu sync.Mutex
	// unsaved is why sessions could not be saved as the server stopped.
	unsaved error
}

// A resumption is a session's file, read as far as the server's own part.
type resumption struct {
	storedMatch
	file savefile.File
	rest *codec.Reader
}

// Files hold the names of these types' fields, so never rename one.
type (
	storedKeys  struct{ Guests [32]byte }
	storedMatch struct {
		Session string
		Guests  guestNames
	}
)

// open locks the folder and reads its files. If it fails, the folder is free.
func (s *saves) open(dir string) (err error) {
	s.resumed = make(chan struct{})
	_, _ = rand.Read(s.guestKey.Secret[:]) // it never fails
	if dir == "" {
		close(s.resumed)
		return nil
	}
	if s.folder, err = savefile.Open(dir); err != nil {
		return err
	}
	if err = s.findSessions(); err == nil {
		err = s.keepKey()
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *saves) close() {
	if s.folder != nil {
		s.folder.Close()
	}
}

// findSessions puts main first, with or without a file.
func (s *saves) findSessions() error {
	names, err := s.folder.Sessions()
	s.found = []*match{{name: mainSession}}
	for _, name := range names {
		from := &resumption{file: s.folder.Session(name)}
		if from.rest, err = readStored(from.file, &from.storedMatch); err != nil {
			return err
		}
		switch {
		case from.Session != name:
			return from.file.Refuse(errors.New("it holds a session of another name"))
		case name == mainSession:
			s.found[0].resumes = from
		default:
			s.found = append(s.found, &match{name: name, resumes: from})
		}
	}
	return err
}

// keepKey makes the tickets that guests got from earlier processes good for this one. Tokens have random nonces of 192
// bits, so the key needs no count of its uses.
func (s *saves) keepKey() error {
	var keys storedKeys
	if _, err := readStored(s.folder.Keys(), &keys); !errors.Is(err, fs.ErrNotExist) {
		s.guestKey.Secret = keys.Guests
		return err
	}
	var w codec.Writer
	w.Write(&storedKeys{s.guestKey.Secret})
	return s.folder.Keys().Write(&w)
}

// readStored reads the first value of a file.
func readStored(file savefile.File, pointer any) (*codec.Reader, error) {
	r, err := file.Read()
	if err == nil {
		r.Read(pointer)
		err = r.Err()
	}
	if err != nil {
		return nil, file.Refuse(err)
	}
	return r, nil
}

// issuer is the same for all the processes that take each other's tickets. It is empty if no later one will.
func (s *saves) issuer() string {
	if s.folder == nil {
		return ""
	}
	digest := sha256.Sum256(append([]byte("issuer"), s.guestKey.Secret[:]...))
	return hex.EncodeToString(digest[:8])
}

// launch starts the sessions that were found, however many the server may have. Nobody else can have asked for one yet.
func (s *saves) launch(t *sessionTable) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range s.found {
		m.params = t.config.Params
		t.launch(m)
	}
}

// await returns once they have all run a tick.
func (s *saves) await() error {
	if s.folder == nil {
		return nil
	}
	for _, m := range s.found {
		if err := m.awaitStart(context.Background()); err != nil {
			return err
		}
	}
	s.found = nil
	close(s.resumed)
	return nil
}

func (s *saves) noteUnsaved(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = cmp.Or(s.unsaved, err)
}

func (s *saves) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unsaved
}
