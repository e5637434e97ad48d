package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// commandTimeout bounds each step of a command: the wait for a connection, dialling, writing and reading.
	commandTimeout = time.Second
	poolSize       = 8
	// connectionLife retires a connection before a NAT or a load balancer forgets it without a word.
	connectionLife = 30 * time.Second
)

// defaultOptions make a client that fails fast. The URL's own options beat them.
var defaultOptions = map[string]string{
	"dial_timeout": commandTimeout.String(), "read_timeout": commandTimeout.String(),
	"write_timeout": commandTimeout.String(), "pool_timeout": commandTimeout.String(), "context_timeout_enabled": "true",
	"max_retries": "-1", "dialer_retries": "1", "pool_size": strconv.Itoa(poolSize), "protocol": "2", "disable_identity": "true",
}

// CheckURL quotes no part of the URL, since a misplaced character can move the password into any of them.
func CheckURL(text string) error {
	_, err := parseURL(text)
	return err
}

func parseURL(text string) (options *redis.Options, err error) {
	u, err := url.Parse(text)
	switch scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); {
	case scheme != "redis" && scheme != "rediss" && scheme != "unix":
		err = errors.New("it does not begin with redis://, rediss:// or unix://")
	case err != nil || strings.Contains(text, "#") || strings.Contains(u.Path+u.RawQuery, "@"):
		err = errors.New("it cannot be read; in a password, write / ? # % and spaces as %2F %3F %23 %25 and %20")
	case u.Scheme != "unix" && u.Hostname() == "":
		err = errors.New("it has no host")
	default:
		options, err = parseOptions(*u)
	}
	if err != nil {
		return nil, fmt.Errorf("the Redis URL must look like redis://USER:PASSWORD@HOST:6379/0, but %w", err)
	}
	return options, nil
}

// parseOptions honours each option or refuses it. It names one only if the library knows that name.
func parseOptions(u url.URL) (*redis.Options, error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errors.New("its options cannot be read; write them as ?NAME=VALUE&NAME=VALUE")
	}
	for name, value := range defaultOptions {
		if query.Get(name) == "" {
			query.Set(name, value)
		}
	}
	u.RawQuery = query.Encode()
	o, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, errors.New("its database is not a number, or it has an unknown option or a bad value for one")
	}
	for name, limit := range map[string]time.Duration{
		"dial_timeout": o.DialTimeout, "read_timeout": o.ReadTimeout, "write_timeout": o.WriteTimeout, "pool_timeout": o.PoolTimeout,
	} {
		if limit <= 0 {
			return nil, fmt.Errorf("its %s must be above 0, or a server would never notice an outage", name)
		}
	}
	for name := range query {
		if strings.HasPrefix(name, "pipeline_") || name == "identity_suffix" && o.DisableIdentity {
			return nil, fmt.Errorf("its option %s would have no effect; leave it out", name)
		}
	}
	// Pipelines only publish, which a replica allows, so a pool of their own would not notice a failover.
	o.PipelinePoolSize, o.ConnMaxLifetime = -1, cmp.Or(o.ConnMaxLifetime, connectionLife)
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return o, nil
}
