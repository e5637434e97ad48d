package fleet

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/compat"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

func TestRulesAndTheFleetPageNameRealMetrics(t *testing.T) {
	t.Parallel()
	_, served := startNode(t, redistest.Start(t), server.Config{}).request(http.MethodGet, "/metrics", "")
	rules, err := os.ReadFile("../../../deploy/alerts.yml")
	require.NoError(t, err)
	page, err := os.ReadFile("../../../docs/running/fleet.md")
	require.NoError(t, err)
	names := regexp.MustCompile(`\bretick_\w+`).FindAllString(string(rules)+string(page), -1)
	require.Contains(t, names, "retick_redis_up")
	for _, name := range names {
		assert.Contains(t, served, name)
	}
}

func TestTheFleetsMetricsKeepTheirPromises(t *testing.T) {
	var m metrics
	m.init(func() bool { return true })
	registry := prometheus.NewRegistry()
	prometheus.WrapRegistererWithPrefix("retick_", registry).MustRegister(m.all...)
	page := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	defer page.Close()
	compat.Check(t, "../../../api/fleet-metrics.txt", compat.Metrics(t, page.URL))
}
