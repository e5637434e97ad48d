package wasm

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The files of a built client.
const (
	moduleFile  = "client.wasm.gz"
	runtimeFile = "wasm_exec.js"
)

// A Client is a built browser client.
type Client struct {
	// Module is the WebAssembly, compressed with gzip.
	Module []byte
	// Runtime is Go's JavaScript support, which works only with modules of its own toolchain.
	Runtime []byte
}

// Read takes a client from a folder that Write filled, which may lie inside a lone one.
func Read(root fs.FS) (Client, error) {
	folder, _ := FolderWith(root, moduleFile)
	module, moduleErr := fs.ReadFile(folder, moduleFile)
	runtime, runtimeErr := fs.ReadFile(folder, runtimeFile)
	return Client{module, runtime}, errors.Join(moduleErr, runtimeErr)
}

// Write puts the client's two files in a folder, which it makes if need be.
func (c Client) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, moduleFile), c.Module, 0o644),
		os.WriteFile(filepath.Join(dir, runtimeFile), c.Runtime, 0o644),
	)
}

// ErrNoToolchain is the error of a build on a machine without Go.
var ErrNoToolchain = errors.New("the go command is not on the PATH")

// Build returns the client of a source, from the cache if it is there.
func Build(ctx context.Context, source Source) (Client, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Client{}, ErrNoToolchain
	}
	found, err := source.find(ctx)
	if err != nil {
		return Client{}, err
	}
	cache := openCache()
	if client, ok := cache.get(found.key); ok {
		return client, nil
	}
	client, err := found.compile(ctx)
	if err == nil {
		cache.put(found.key, client)
	}
	return client, err
}

func (p program) compile(ctx context.Context) (Client, error) {
	scratch, err := os.MkdirTemp("", "retick-wasm-")
	if err != nil {
		return Client{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "client.wasm")
	if _, err := goCommand(ctx, p.dir, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, p.main); err != nil {
		return Client{}, err
	}
	module, moduleErr := os.ReadFile(output)
	runtime, runtimeErr := os.ReadFile(filepath.Join(p.goroot, "lib", "wasm", runtimeFile))
	return Client{Compress(module), runtime}, errors.Join(moduleErr, runtimeErr)
}

// Compress returns the smallest gzip of some bytes.
func Compress(plain []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer cannot fail
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

// maxComplaint bounds how much of the toolchain's output goes into an error.
const maxComplaint = 2000

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	output, err := cmd.Output()
	if err != nil {
		complaint := strings.TrimSpace(stderr.String())
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, complaint[:min(len(complaint), maxComplaint)])
	}
	return strings.TrimSpace(string(output)), nil
}
