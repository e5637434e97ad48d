package cli

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/server"
)

func TestTrustedProxiesReachTheServer(t *testing.T) {
	var flags webFlags
	_, err := kong.Must(&flags).Parse([]string{"--trusted-proxies", "10.0.0.0/8,fd00::1"})
	require.NoError(t, err)
	var config server.Config
	flags.applyTo(&config, App{})
	assert.Equal(t, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fd00::1/128")}, config.TrustedProxies)
}

func TestTrustedProxiesComeFromFlagFileOrVariable(t *testing.T) {
	const inForce = `trusted-proxies = ["10.0.0.0/8", "192.0.2.1/32"]`
	check := func(flags string, status int, want string) {
		t.Helper()
		in := invoke(t, paddles(), serveLocally+"--check "+flags)
		assert.Equal(t, status, in.wait())
		assert.Contains(t, in.stdout.String()+in.stderr.String(), want)
	}
	check("--trusted-proxies 10.0.0.0/8,192.0.2.1", exitOK, inForce)
	check("--trusted-proxies proxy.example", exitUsage, `"proxy.example" is not a network`)

	file := filepath.Join(t.TempDir(), "retick.toml")
	require.NoError(t, os.WriteFile(file, []byte(inForce), 0o600))
	check("--config "+file, exitOK, inForce)

	t.Setenv("RETICK_TRUSTED_PROXIES", "10.0.0.0/8, 192.0.2.1")
	check("", exitOK, inForce)
	t.Setenv("RETICK_TRUSTED_PROXIES", "10.0.0.0/33")
	check("", exitUsage, `"10.0.0.0/33" is not a network`)
}
