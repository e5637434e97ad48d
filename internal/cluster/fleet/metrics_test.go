package fleet

import (
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

func TestRulesAndTheFleetPageNameRealMetrics(t *testing.T) {
	t.Parallel()
	_, served := startNode(t, redistest.Start(t), server.Config{}).request(http.MethodGet, "/metrics", "")
	rules, err := os.ReadFile("../../../deploy/alerts.yml")
	require.NoError(t, err)
	page, err := os.ReadFile("../../../docs/fleet.md")
	require.NoError(t, err)
	names := regexp.MustCompile(`\bretick_\w+`).FindAllString(string(rules)+string(page), -1)
	require.Contains(t, names, "retick_redis_up")
	for _, name := range names {
		assert.Contains(t, served, name)
	}
}
