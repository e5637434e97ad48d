package wasm

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// checkUnchanged fails if code that the client shares with the server was edited after the server was compiled.
// The handshake would notice other types, but a step that merely moves otherwise would only make players stutter.
func (p program) checkUnchanged(compiled time.Time) error {
	if compiled.IsZero() || len(p.packages) == 0 {
		return nil
	}
	for _, pkg := range p.packages[:len(p.packages)-1] { // the server has no part in the client's main package
		for _, name := range pkg.files {
			file := filepath.Join(pkg.dir, name)
			inModule, err := filepath.Rel(p.dir, file)
			if err != nil || !filepath.IsLocal(inModule) || filepath.Ext(name) != ".go" {
				continue
			}
			// A time in the future comes from another machine's clock, and no restart would get past it.
			if info, err := os.Stat(file); err == nil && info.ModTime().After(compiled) && !info.ModTime().After(time.Now()) {
				return fmt.Errorf("%s has changed since the server started, so a client built now would not match it; "+
					"restart the server from the new code", inModule)
			}
		}
	}
	return nil
}
