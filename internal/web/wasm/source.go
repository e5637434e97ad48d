package wasm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// A Source says where a browser client's code is.
type Source struct {
	// Main is its main package: an import path, or a path such as "./wasm" from the root of the module.
	Main string
	// Dir is a folder in that module, if one is known.
	Dir string
	// Compiled, if known, is a time by which the server had been compiled from that module.
	Compiled time.Time
}

var programStart = time.Now()

// SourceOf looks for a main package in the module from which a function of this program was compiled.
// That is a checkout after go run or go build, and the module cache after go install.
func SourceOf(main string, function any) Source {
	pc := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	if !filepath.IsAbs(file) { // built with -trimpath
		return Source{Main: main}
	}
	return Source{Main: main, Dir: filepath.Dir(file), Compiled: programStart}
}

// A program is a main package that has been found.
type program struct {
	dir, main, goroot string
	// key changes with the toolchain, and with any file that goes into the build.
	key string
	// packages is what goes into the build, with the main one last.
	packages []goPackage
}

// A goPackage is one outside the standard library.
type goPackage struct {
	path, dir string
	files     []string
}

func (s Source) find(ctx context.Context) (program, error) {
	var first error
	for dir := range s.places(ctx) {
		found, err := inspect(ctx, dir, s.Main)
		if err == nil && dir == s.Dir {
			return found, found.checkUnchanged(s.Compiled)
		}
		if err == nil {
			return found, nil
		}
		first = cmp.Or(first, err)
	}
	return program{}, fmt.Errorf("cannot use the source of %s: %w", s.Main, first)
}

// Module is the root of the module in which Main is found.
func (s Source) Module(ctx context.Context) (string, error) {
	found, err := s.find(ctx)
	return found.dir, err
}

// places yields the folders to look from, the likeliest first.
func (s Source) places(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		if _, err := os.Stat(s.Dir); err == nil && !yield(s.Dir) {
			return
		}
		if dir := published(ctx); dir != "" && !yield(dir) {
			return
		}
		yield(".")
	}
}

// published fetches the version of its module that this program was installed from, if it was, and
// returns its folder in the module cache.
func published(ctx context.Context) string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Sum == "" { // only a downloaded module has a checksum
		return ""
	}
	version := info.Main.Path + "@" + info.Main.Version
	if _, err := goCommand(ctx, os.TempDir(), "mod", "download", version); err != nil {
		return ""
	}
	dir, _ := goCommand(ctx, os.TempDir(), "list", "-m", "-f", "{{.Dir}}", version)
	return dir
}

// listFiles prints a line for each package outside the standard library: its import path, its folder and
// its files, between tabs.
const listFiles = `{{if not .Standard}}{{.ImportPath}}	{{.Dir}}` +
	`{{range .GoFiles}}	{{.}}{{end}}{{range .SFiles}}	{{.}}{{end}}{{range .EmbedFiles}}	{{.}}{{end}}{{end}}`

func inspect(ctx context.Context, dir, main string) (program, error) {
	settings, err := goCommand(ctx, dir, "env", "GOMOD", "GOROOT", "GOVERSION", "GOFLAGS", "GOEXPERIMENT", "GOWASM")
	if err != nil {
		return program{}, err
	}
	modFile, rest, _ := strings.Cut(settings, "\n")
	goroot, toolchain, _ := strings.Cut(rest, "\n")
	if filepath.Base(modFile) != "go.mod" {
		return program{}, errors.New("it is not where this program was built, and the working folder is in no Go module")
	}
	p := program{dir: filepath.Dir(modFile), main: main, goroot: goroot}
	listing, err := goCommand(ctx, p.dir, "list", "-buildvcs=false", "-deps", "-f", listFiles, main)
	if err != nil {
		return program{}, err
	}
	for line := range strings.Lines(listing) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) >= 2 {
			p.packages = append(p.packages, goPackage{fields[0], fields[1], fields[2:]})
		}
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, toolchain)
	// go.mod sets the version of the language and the defaults of GODEBUG.
	err = errors.Join(hashFile(hash, p.dir, "go.mod"), hashPackages(hash, p.packages))
	p.key = hex.EncodeToString(hash.Sum(nil)[:16])
	return p, err
}

func hashPackages(hash io.Writer, packages []goPackage) error {
	for _, pkg := range packages {
		_, _ = fmt.Fprintln(hash, pkg.path)
		for _, name := range pkg.files {
			if err := hashFile(hash, pkg.dir, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func hashFile(hash io.Writer, dir, name string) error {
	content, err := os.ReadFile(filepath.Join(dir, name))
	_, _ = fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(content))
	return err
}
