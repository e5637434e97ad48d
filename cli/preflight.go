package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/server"
)

// checkFiles tries the files that the settings name, so that --check refuses what a start would.
func checkFiles(config server.Config) error {
	if config.CertFile != "" {
		if _, err := browser.LoadFiles(config.CertFile, config.KeyFile); err != nil {
			return usageError{err}
		}
	}
	return cmp.Or(checkFolder(config.RecordDir, "recordings"), checkFolder(config.StateDir, "saved sessions"))
}

func checkFolder(dir, contents string) error {
	if dir == "" {
		return nil
	}
	err := tryFolder(dir)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is a temporary one
	}
	if err != nil {
		return usageError{fmt.Errorf("cannot use %s as the folder for %s: %w", dir, contents, err)}
	}
	return nil
}

// tryFolder finds out whether a folder can be made and written to, and leaves nothing behind. It makes the missing
// part under a temporary name, since removing the real one could take it from a server that is starting.
func tryFolder(dir string) error {
	existing, missing := filepath.Clean(dir), ""
	for _, err := os.Lstat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Lstat(existing) {
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	const pattern = ".retick-check-*"
	if missing == "" {
		file, err := os.CreateTemp(existing, pattern)
		if err != nil {
			return err
		}
		return errors.Join(file.Close(), os.Remove(file.Name()))
	}
	scratch, err := os.MkdirTemp(existing, pattern)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Join(scratch, missing), 0o700), os.RemoveAll(scratch))
}
