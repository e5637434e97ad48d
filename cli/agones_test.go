package cli

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/retick/retick/internal/cluster/agones"
	"github.com/retick/retick/internal/cluster/agones/agonestest"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/testkit/certtest"
	"github.com/retick/retick/internal/testkit/redistest"
)

// A shippedServer is the GameServer of deploy/agones/fleet.yaml.
type shippedServer struct {
	Ports []struct {
		Name, Protocol string
		ContainerPort  string `yaml:"containerPort"`
	}
	Template struct {
		Spec struct {
			GraceSeconds int `yaml:"terminationGracePeriodSeconds"`
			Containers   []shippedContainer
		}
	}
}

type shippedContainer struct {
	Env []struct {
		Name, Value string
		ValueFrom   struct {
			Secret struct {
				Key      string
				Optional bool
			} `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Mounts []struct {
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

const shippedOperatorKey = "0123456789abcdef0123"

// readShipped also returns the container's variables: the image's, and over those the Fleet's, without optional secrets.
func readShipped(t *testing.T) (shippedServer, map[string]string) {
	t.Helper()
	var fleet struct {
		Spec struct{ Template struct{ Spec shippedServer } }
	}
	text, err := os.ReadFile("../deploy/agones/fleet.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &fleet))
	shipped, variables := fleet.Spec.Template.Spec, map[string]string{}
	require.Len(t, shipped.Template.Spec.Containers, 1)
	for _, pair := range dockerfileLine(t, "ENV") {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	for _, v := range shipped.Template.Spec.Containers[0].Env {
		if secret := v.ValueFrom.Secret; !secret.Optional {
			variables[v.Name] = cmp.Or(v.Value, map[string]string{"operator-key": shippedOperatorKey}[secret.Key])
		}
	}
	return shipped, variables
}

func dockerfileLine(t *testing.T, instruction string) []string {
	t.Helper()
	text, err := os.ReadFile("../deploy/Dockerfile")
	require.NoError(t, err)
	return strings.Fields(regexp.MustCompile(`(?m)^` + instruction + ` .*`).FindString(string(text)))[1:]
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}

func TestTheImageExposesThePortsThatItListensOn(t *testing.T) {
	assert.Subset(t, dockerfileLine(t, "ENV"), []string{"RETICK_LISTEN=:7777", "RETICK_HTTP=:8080"})
	assert.Equal(t, []string{"7777/udp", "8080/tcp", "8080/udp"}, dockerfileLine(t, "EXPOSE"))
}

func TestTheShippedFleetFollowsTheAdviceOnOperating(t *testing.T) {
	shipped, variables := readShipped(t)
	published := map[string]string{}
	for _, port := range shipped.Ports {
		published[port.Name] = port.Protocol + " :" + port.ContainerPort
	}
	assert.Equal(t, map[string]string{
		"default": "UDP " + variables["RETICK_LISTEN"], "https": "TCP " + variables["RETICK_HTTPS"], "webtransport": "UDP " + variables["RETICK_HTTPS"],
	}, published, "the operator key travels in requests, so plain HTTP is not published")
	assert.NotEmpty(t, variables["RETICK_OPERATOR_KEY"])
	drain, err := time.ParseDuration(cmp.Or(variables["RETICK_DRAIN"], "30s"))
	require.NoError(t, err)
	assert.Greater(t, float64(shipped.Template.Spec.GraceSeconds), drain.Seconds()+25)
}

// A pod is a server with its sidecar.
type pod struct {
	sidecar *agonestest.Sidecar
	serve   *invocation
	https   string
	client  http.Client
}

// startPod runs the shipped container, with each port and file moved to where a test may have it.
func startPod(t *testing.T, shipped shippedServer, variables map[string]string) *pod {
	p, certificate := &pod{sidecar: agonestest.Start(t)}, certtest.New(t, agonestest.Address)
	p.sidecar.Change(func(g *agonestest.GameServer) {
		g.Ports = nil
		for _, port := range shipped.Ports {
			g.Ports = append(g.Ports, port.Name)
		}
	})
	t.Setenv(agones.PortVariable, p.sidecar.Port)
	for name, value := range variables {
		switch name {
		case "RETICK_LISTEN":
			value = "127.0.0.1:0"
		case "RETICK_HTTP", "RETICK_HTTPS":
			value = p.sidecar.Loopback(portOf(value))
		}
		for _, mount := range shipped.Template.Spec.Containers[0].Mounts {
			if path.Dir(value) == mount.Path {
				value = filepath.Join(filepath.Dir(certificate.CertFile), path.Base(value))
			}
		}
		t.Setenv(name, value)
	}
	app := paddles()
	app.Web.Main = "./wasm" // which no request here has built
	p.serve, p.https = invoke(t, app, "serve"), "https://"+os.Getenv("RETICK_HTTPS")
	p.client.Transport = &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: certificate.Roots, ServerName: agonestest.Address}}
	return p
}

func (p *pod) awaitReady(t *testing.T) {
	t.Helper()
	p.sidecar.Until("it is ready or has failed", func(g *agonestest.GameServer) bool {
		return g.State == "Ready" || strings.Contains(p.serve.stderr.String(), "in use")
	})
	require.NotContains(t, p.serve.stderr.String(), "in use")
	looks := p.sidecar.Calls("/gameserver")
	p.sidecar.Until("it knows its address", func(g *agonestest.GameServer) bool { return g.Calls["/gameserver"] > looks+1 })
}

func TestTheShippedFleetStartsBesideTheSidecar(t *testing.T) {
	shipped, variables := readShipped(t)
	p := startPod(t, shipped, variables)
	p.awaitReady(t)
	assert.NotContains(t, p.serve.stderr.String(), "WARN")
	p.serve.interrupt()
	assert.Equal(t, exitOK, p.serve.wait())
	assert.Equal(t, 1, p.sidecar.Calls("/shutdown"))
}

func TestTheSidecarsPortIsInUse(t *testing.T) {
	shipped, variables := readShipped(t)
	variables["RETICK_HTTP"] = ":8080"
	serve := startPod(t, shipped, variables).serve
	assert.NotEqual(t, exitOK, serve.wait())
	assert.Contains(t, serve.stderr.String(), "is in use")
}

func TestAPageIsOfferedSecureSocketsUnderAgones(t *testing.T) {
	redistest.Quiet()
	for _, name := range []string{"https", "http"} {
		t.Run("at the port named "+name, func(t *testing.T) {
			shipped, variables := readShipped(t)
			variables["RETICK_REDIS"] = redistest.Start(t).URL()
			var names []string
			for _, port := range shipped.Ports {
				names = append(names, port.Name)
			}
			public := func(port string) string {
				return fmt.Sprintf("%s:%d", agonestest.Address, 7001+slices.Index(names, port))
			}
			shipped.Ports[slices.Index(names, "https")].Name = name
			p := startPod(t, shipped, variables)
			p.awaitReady(t)

			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.https+"/join", nil)
			require.NoError(t, err)
			request.Host = public("https")
			request.Header.Set("Origin", "https://"+request.Host)
			response, err := p.client.Do(request)
			require.NoError(t, err)
			defer func() { _ = response.Body.Close() }()
			var invitation extension.Invitation
			require.NoError(t, json.NewDecoder(response.Body).Decode(&invitation))
			require.NotNil(t, invitation.Sockets)
			assert.Equal(t, public("default"), invitation.Addr)
			assert.Contains(t, invitation.Sockets.WebSocket, "https://"+public("https")+"/retick/socket")
			assert.Contains(t, invitation.Sockets.WebTransport, "https://"+public("webtransport")+"/retick/socket")
		})
	}
}
