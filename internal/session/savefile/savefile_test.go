package savefile

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/testkit/workload"
)

func open(t *testing.T, dir string) *Folder {
	f, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(f.Close)
	return f
}

func write(file File, value any) error {
	var w codec.Writer
	w.Write(value)
	return file.Write(&w)
}

func read(t *testing.T, file File) (text string) {
	r, err := file.Read()
	require.NoError(t, err)
	r.Read(&text)
	require.NoError(t, r.Err())
	return text
}

func TestAnyNameStaysInTheFolderAndComesBack(t *testing.T) {
	f := open(t, t.TempDir())
	names := []string{"main", "Main", "../up", `a\b`, "con", "%41", "é.save"}
	for _, name := range names {
		assert.Equal(t, f.dir, filepath.Dir(string(f.Session(name))))
		require.NoError(t, write(f.Session(name), &name))
	}
	found, err := f.Sessions()
	require.NoError(t, err)
	assert.ElementsMatch(t, names, found)
	assert.False(t, strings.EqualFold(string(f.Session("main")), string(f.Session("Main"))))
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	f := open(t, filepath.Join(t.TempDir(), "new"))
	require.NoError(t, write(f.Keys(), new("key")))
	for path, mode := range map[string]os.FileMode{f.dir: 0o700, string(f.Keys()): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
}

func TestAFolderHasOneServerAtATime(t *testing.T) {
	first := open(t, t.TempDir())
	_, err := Open(first.dir)
	require.ErrorContains(t, err, "another server keeps its sessions in "+first.dir)
	first.Close()
	open(t, first.dir)
}

func TestAFailedWriteLeavesTheLastFile(t *testing.T) {
	file := open(t, t.TempDir()).Session("main")
	require.NoError(t, write(file, new("good")))
	require.Error(t, write(file, new(make(chan int))))
	assert.Equal(t, "good", read(t, file))
}

func TestAnyChangedOrMissingByteIsFound(t *testing.T) {
	var w codec.Writer
	w.Write(new("contents"))
	good, err := seal(&w)
	require.NoError(t, err)
	for i := range good {
		_, err = unseal(good[:i])
		assert.ErrorContains(t, err, "damaged")
		changed := slices.Clone(good)
		changed[i] ^= 4
		_, err = unseal(changed)
		switch {
		case i < len(magic):
			assert.ErrorContains(t, err, "not a retick save")
		case i < headSize:
			assert.ErrorContains(t, err, "from a newer retick")
		default:
			assert.ErrorContains(t, err, "checksum")
		}
	}
}

const victimVariable = "RETICK_TEST_VICTIM_WRITES"

func TestVictimWritesUntilItIsKilled(t *testing.T) {
	dir := os.Getenv(victimVariable)
	if dir == "" {
		t.Skip("another test runs this as a process to kill")
	}
	file, text := open(t, dir).Session("main"), strings.Repeat("x", 1<<20)
	for {
		require.NoError(t, write(file, &text))
		_, _ = os.Stdout.WriteString(".")
	}
}

func TestAKillAtAnyMomentLeavesAFileThatOpensAndAFreeFolder(t *testing.T) {
	dir, kills := t.TempDir(), 100
	if !workload.Full() {
		kills = 5
	}
	for range kills {
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestVictimWritesUntilItIsKilled$", "-test.timeout=1m")
		victim.Env = append(os.Environ(), victimVariable+"="+dir)
		out, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		_, err = out.Read(make([]byte, 1))
		require.NoError(t, err)
		time.Sleep(rand.N(5 * time.Millisecond))
		require.NoError(t, victim.Process.Kill())
		require.Error(t, victim.Wait())

		f := open(t, dir)
		require.Len(t, read(t, f.Session("main")), 1<<20)
		left, _ := f.list("", "")
		require.Equal(t, []string{"server.lock", "session-main.save"}, left)
		f.Close()
	}
}
