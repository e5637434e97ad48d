// Package shelltest runs programs for tests that go through the tools that a user has.
package shelltest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Shell runs programs as a user would, in a folder and with some more variables.
type Shell struct {
	T   *testing.T
	Dir string
	Env []string
}

// Command lasts at most as long as the test.
func (s Shell) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.T.Context(), program, args...)
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Environ(), s.Env...)
	return cmd
}

// Run returns all that a program printed, and fails the test if it failed.
func (s Shell) Run(program string, args ...string) string {
	s.T.Helper()
	output, err := s.Command(program, args...).CombinedOutput()
	require.NoError(s.T, err, "%s %q\n%s", program, args, output)
	return string(output)
}

// Serve has a game's program serve with three bots until the test ends.
func (s Shell) Serve(program string, flags ...string) (url string) {
	s.T.Helper()
	cmd := s.Command(program, append([]string{"serve", "--bots", "3", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags...)...)
	printed, stdout, err := os.Pipe()
	require.NoError(s.T, err)
	cmd.Stdout, cmd.Stderr = stdout, s.T.Output()
	require.NoError(s.T, cmd.Start())
	require.NoError(s.T, stdout.Close())
	s.T.Cleanup(func() { _, _ = cmd.Wait(), printed.Close() })
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(s.T, err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

// NewGame makes a game with the command new, outside the engine's folder, and builds it. It returns a shell in the game's folder.
func NewGame(t *testing.T, engine string) (sh Shell, program string) {
	t.Helper()
	sh = Shell{T: t, Dir: filepath.Join(t.TempDir(), "my game")}
	Shell{T: t, Dir: engine}.Run("go", "run", "./cmd/retick", "new", sh.Dir)
	program = filepath.Join(sh.Dir, "mygame.exe")
	sh.Run("go", "build", "-o", program)
	return sh, program
}

// Need skips the test if a program is missing, but fails it then with CI=true.
func Need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		_, err := exec.LookPath(program)
		if err != nil && os.Getenv("CI") != "true" {
			t.Skipf("%s is not on the PATH", program)
		}
		require.NoError(t, err, "CI must have %s", program)
	}
}
