package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/retick/retick/internal/replica/native"
	"github.com/retick/retick/internal/web/wasm"
)

type libraryCommand struct {
	Out  string `required:"" placeholder:"DIR" help:"Folder to write the library and retick.h to."`
	Main string `placeholder:"PACKAGE" help:"The main package that calls client.Main. By default it is the browser client's."`
}

// libraryFile is what a system calls the library retick_client. A plain retick.dll would collide with C#'s Retick.dll on Windows.
func libraryFile(goos string) string {
	switch goos {
	case "windows":
		return "retick_client.dll"
	case "darwin":
		return "libretick_client.dylib"
	}
	return "libretick_client.so"
}

func (c *libraryCommand) Run(env *environment) error {
	main := cmp.Or(c.Main, env.app.Web.Main)
	if main == "" {
		return usagef("this game names no client; write a main package that calls client.Main, and name it with --main or cli.App.Web.Main")
	}
	if strings.HasPrefix(main, "-") {
		return usagef("--main: %q is not a package; name one such as ./wasm", main)
	}
	if err := makeFolder(c.Out); err != nil {
		return err
	}
	name := libraryFile(cmp.Or(os.Getenv("GOOS"), runtime.GOOS))
	library, err := buildLibrary(env, main, name)
	if err != nil {
		return fmt.Errorf("cannot build the library: %w", err)
	}
	if err := errors.Join(replaceFile(c.Out, name, library, 0o755), replaceFile(c.Out, "retick.h", native.Header, 0o644)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(env.stdout, "Wrote %s (%d bytes) and retick.h to %s.\n", name, len(library), c.Out)
	return err
}

func buildLibrary(env *environment, main, name string) ([]byte, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, wasm.ErrNoToolchain
	}
	module, err := wasm.SourceOf(main, env.app.Setup).Module(env.ctx)
	if err != nil {
		return nil, err
	}
	// Go also writes a header of its own there, which nobody needs.
	scratch, err := os.MkdirTemp("", "retick-library-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output, linker := filepath.Join(scratch, name), "-s -w"
	if filepath.Ext(name) == ".dylib" {
		linker += " -extldflags=-Wl,-install_name,@rpath/" + name
	}
	build := exec.CommandContext(env.ctx, "go", "build", "-buildmode=c-shared", "-tags=retick_library", "-trimpath", "-buildvcs=false",
		"-ldflags="+linker, "-o", output, main)
	build.Dir, build.Stderr = module, env.stderr
	build.Env = append(build.Environ(), "CGO_ENABLED=1")
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w; it needs a C compiler for the target, which the variable CC can name", err)
	}
	return os.ReadFile(output)
}

func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return usagef("--out must name a folder: %w", err)
	}
	return nil
}

// replaceFile does not write into an old file, since an editor that has the library loaded would crash.
func replaceFile(dir, name string, content []byte, mode os.FileMode) error {
	path := filepath.Join(dir, name)
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%w; close the program that is using it", err)
	}
	return os.WriteFile(path, content, mode)
}
