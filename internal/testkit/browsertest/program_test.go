package browsertest

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// A shell runs programs as a user would, in a folder and with some more variables.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	output, err := s.command(program, args...).CombinedOutput()
	require.NoError(s.t, err, "%s %q\n%s", program, args, output)
	return string(output)
}

// serve has a game's program serve with three bots until the test ends.
func (s shell) serve(program string) (url string) {
	s.t.Helper()
	cmd := s.command(program, "serve", "--bots", "3", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	printed, stdout, err := os.Pipe()
	require.NoError(s.t, err)
	cmd.Stdout, cmd.Stderr = stdout, s.t.Output()
	require.NoError(s.t, cmd.Start())
	require.NoError(s.t, stdout.Close())
	s.t.Cleanup(func() { _, _ = cmd.Wait(), printed.Close() })
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(s.t, err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}
