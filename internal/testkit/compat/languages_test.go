package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A language says how to find the declarations in its source. That goes by the layout of the lines, and so needs no compiler.
type language struct {
	// opens matches the first line of a type, and picks its indentation and its name.
	opens *regexp.Regexp
	// promised matches a line that declares something, and picks the part to record.
	promised *regexp.Regexp
	// ordered has each field's place recorded, since programs are compiled for the layout.
	ordered bool
}

var (
	comment      = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	continuation = regexp.MustCompile(`,\n {20,}`)
	blanks       = regexp.MustCompile(`\s+`)
)

func (l language) declarations(t *testing.T, pattern string) (offered []string) {
	files, err := filepath.Glob(filepath.Join(root, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		text := continuation.ReplaceAllString(comment.ReplaceAllString(strings.ReplaceAll(string(source), "\r", ""), ""), ", ")
		var scope, closer string
		place, hidden := 0, false
		for line := range strings.SplitSeq(text, "\n") {
			line = strings.TrimRight(line, " ")
			found, prefix := l.promised.FindStringSubmatch(line), scope
			if opened := l.opens.FindStringSubmatch(line); opened != nil && scope == "" {
				scope, closer, place, hidden = opened[2]+": ", opened[1]+"}", 0, strings.Contains(line, "internal ")
			} else if scope != "" && strings.HasPrefix(line, closer) {
				scope, hidden = "", false
				continue
			}
			if found == nil || hidden {
				continue
			}
			if l.ordered && strings.HasPrefix(prefix, "retick_") {
				place++
				prefix += fmt.Sprintf("line %02d: ", place)
			}
			offered = append(offered, prefix+blanks.ReplaceAllString(strings.TrimSpace(found[1]), " "))
		}
	}
	return offered
}

func TestTheCAPIKeepsItsPromises(t *testing.T) {
	c := language{
		opens:    regexp.MustCompile(`^()(?:typedef struct )?(\w+) \{$`),
		promised: regexp.MustCompile(`^(#define RETICK_[^H]\w+|static inline [^{]+|(?:typedef|const|uint32_t|retick_result) .*;| +RETICK_\w+ = \d+| +\w[\w *,\[\]]+;$)`),
		ordered:  true,
	}
	Check(t, root+"/api/c.txt", c.declarations(t, "internal/replica/native/retick.h"))
}

func TestTheCSharpAPIKeepsItsPromises(t *testing.T) {
	csharp := language{
		opens:    regexp.MustCompile(`^(    )(?:public|internal) .*?(?:class|struct|enum|interface) (\w+(?:<T>)?)[^{]*$`),
		promised: regexp.MustCompile(`^ +(public [^{=;]+(?:\{ get; set; \})?|[A-Z]\w+ = \d+)`),
	}
	// Only the bindings use these, and they are written again with each release.
	forBindings := regexp.MustCompile(`^(Codec|Schema): |class Codec`)
	Check(t, root+"/api/csharp.txt", slices.DeleteFunc(csharp.declarations(t, "sdk/csharp/Runtime/*.cs"), forBindings.MatchString))
}

func TestTheTypeScriptAPIKeepsItsPromises(t *testing.T) {
	typescript := language{
		opens:    regexp.MustCompile(`^()export (?:interface|class) (\w+).*\{$`),
		promised: regexp.MustCompile(`^(export \w+ \w+|  (?:readonly )?\w+\??)`),
	}
	declared := typescript.declarations(t, "internal/web/page/js/retick.d.ts")
	Check(t, root+"/api/typescript.txt", declared)

	script, err := os.ReadFile(root + "/api/javascript.txt")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`(?m)\w+(\(\))?\r?$`).FindAllString(string(script), -1) {
		declares := regexp.MustCompile(` ` + strings.TrimRight(name, "()\r") + `\??$`)
		assert.True(t, slices.ContainsFunc(declared, declares.MatchString), "retick.d.ts lacks %s", name)
	}
}
