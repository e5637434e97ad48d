package browsertest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/shelltest"
	"github.com/retick/retick/internal/testkit/workload"
)

// The tutorial is followed from its own words: each block of code, and the line that leads up to it.
var (
	codeBlock = regexp.MustCompile("(?s)([^\n]*)\n\n```(\\w+)\n(.*?)\n```")
	create    = regexp.MustCompile("^Create `(.+)`:$")
	change    = regexp.MustCompile("^In `(.+)`, (below|replace) the line with `(.+)`(?:, add| by):$")
)

func TestTheTutorialWorksWordForWord(t *testing.T) {
	workload.SkipUnlessFull(t, "it runs the compiler")
	text, err := os.ReadFile("../../../docs/tutorial.md")
	require.NoError(t, err)
	tutorial := strings.ReplaceAll(string(text), "\r\n", "\n")
	r := &reader{Shell: shelltest.Shell{T: t, Dir: "../../..", Env: []string{"GOPROXY=off"}}, game: filepath.Join(t.TempDir(), "My first game")}
	blocks := codeBlock.FindAllStringSubmatch(tutorial, -1)
	require.Len(t, blocks, strings.Count(tutorial, "```")/2)
	for _, block := range blocks {
		r.follow(block[1], block[2], block[3])
	}
	require.Empty(t, r.failure)

	t.Run("InTwoBrowsers", func(t *testing.T) {
		if os.Getenv("CI") != "true" {
			t.Skip("it compiles the engine once more for browsers, so it runs only with CI=true")
		}
		// Browsers play in real time, so a round is cut short. The secret is for a page to stumble over.
		r.edit("game/rounds.go", "const goal", "const goal = 2\n\ntype Secret struct{ N int }", true)
		r.edit("game/rounds.go", "won := ", "ecs.NewComponent[Secret](g.World())", false)
		sh, program := shelltest.Shell{T: t, Dir: r.game, Env: r.Env}, filepath.Join(r.game, "mygame.exe")
		sh.Run("go", "build", "-o", program)
		ann, bob := openTab(startChromium(t), t), openTab(startChromium(t), t) // a tab behind another gets no frames
		url := sh.Serve(program)
		playTheTutorial(url, ann, bob)
		mistakesOfAPageGetABanner(url, ann)

		url = sh.Serve(program)
		require.NoError(t, os.Chtimes(filepath.Join(r.game, "game", "sprint.go"), time.Time{}, time.Now()))
		ann.visit(url)
		ann.untilBanner("sprint.go has changed since the server started")
	})
}

// A reader does what the tutorial says.
type reader struct {
	shelltest.Shell
	game string
	// failure is the output of a command that failed, until the tutorial has owned up to it.
	failure string
}

func (r *reader) follow(lead, language, code string) {
	if language == "text" {
		require.Contains(r.T, r.failure, code)
		r.failure = ""
		return
	}
	require.Empty(r.T, r.failure)
	if language == "sh" {
		for line := range strings.SplitSeq(code, "\n") {
			r.enter(line)
		}
		return
	}
	if words := create.FindStringSubmatch(lead); words != nil {
		require.NoError(r.T, os.WriteFile(filepath.Join(r.Dir, words[1]), []byte(code+"\n"), 0o644))
		return
	}
	words := change.FindStringSubmatch(lead)
	require.NotNil(r.T, words, "what is to be done with the code after %q?", lead)
	r.edit(words[1], words[3], code, words[2] == "replace")
}

func (r *reader) edit(name, landmark, code string, replace bool) {
	file := filepath.Join(r.Dir, name)
	text, err := os.ReadFile(file)
	require.NoError(r.T, err)
	require.Equal(r.T, 1, strings.Count(string(text), landmark), "the lines of %s with %q", name, landmark)
	lines := strings.Split(string(text), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, landmark) })
	if !replace {
		code = lines[at] + "\n" + code
	}
	lines[at] = code
	require.NoError(r.T, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644))
}

func (r *reader) enter(line string) {
	words := strings.Fields(line)
	if at := slices.Index(words, "../mygame"); at >= 0 {
		words[at] = r.game
	}
	switch {
	case words[0] == "cd":
		r.Dir = words[1]
		return
	case slices.Contains(words, "serve"):
		words = append(words, "--check") // it would take the usual ports, and never end
	case slices.Contains(words, "tick"):
		words = append(words, "--ticks", "20", "--budget", "1h") // no test may depend on the machine's speed
	}
	if output, err := r.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		r.failure += line + ": " + err.Error() + "\n" + string(output)
	}
}

func playTheTutorial(url string, ann, bob *tab) {
	for _, b := range []*tab{ann, bob} {
		b.visit(url)
		b.until("globalThis.game?.controlled")
	}
	ann.until("game.having('Score').size === 5 && game.having('Coin').size > 0")
	ann.hold("KeyD")
	ann.hold("Space")
	id := eval[string](ann, "String(game.controlled.id)")
	bob.until("game.entities.get(" + id + ")?.Body.At.X > 9.9 && game.entities.get(" + id + ").Breath.Spent > 0.99")
	bob.until("document.querySelector('footer').textContent.endsWith('won the last round.')")
	ann.assertNoConsoleError()
	bob.assertNoConsoleError()
}

func mistakesOfAPageGetABanner(url string, b *tab) {
	for mistake, cure := range map[string]string{
		"game.having('Secret')":      "add netsys.Replicate[Secret](g)",
		"game.controlled.Secret.N":   "add netsys.Replicate[Secret](g)",
		"game.setInput('Stick', {})": "pass netsys.Predict a step that takes a Stick",
	} {
		b.visit(url)
		b.until("globalThis.game?.controlled")
		b.run("game.run(() => " + mistake + ")")
		b.untilBanner(cure)
	}
}

func (b *tab) untilBanner(words string) {
	b.t.Helper()
	b.until("document.querySelector('#retick-banner')?.textContent.includes('" + words + "')")
}
