// Package libpq makes pgx take the URL parameters of PostgreSQL's own client
// library. pgx sends those that it does not know to the server as settings, and the login then fails.
package libpq

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// harmless are the parameters that only tune the client.
var harmless = []string{
	"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
	"sslcompression", "gsslib", "gssdelegation", "load_balance_hosts",
}

// guards are the parameters that ask for a check which pgx cannot make, with the values that ask for none.
var guards = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "requiressl": {"0"}, "sslcertmode": {"allow"}, "channel_binding": {"disable", "prefer"},
	"ssl_min_protocol_version": {"TLSv1", "TLSv1.1", "TLSv1.2"}, "ssl_max_protocol_version": {"TLSv1.3"},
	"sslcrl": nil, "sslcrldir": nil, "requirepeer": nil, "require_auth": nil,
}

// Adapt applies or drops the parameters that pgx has left over. It refuses one
// whose loss would make the connection less safe than was asked for.
func Adapt(config *pgx.ConnConfig) error {
	params := config.RuntimeParams
	if address := params["hostaddr"]; address != "" { // the host's name is still the one that TLS checks
		config.LookupFunc = func(context.Context, string) ([]string, error) { return strings.Split(address, ","), nil }
	}
	for _, name := range []string{params["fallback_application_name"], "sextant"} {
		if params["application_name"] == "" {
			params["application_name"] = name
		}
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		lax, isGuard := guards[key]
		if isGuard && !slices.Contains(lax, params[key]) {
			return fmt.Errorf("the URL's parameter %s asks for a check that Sextant cannot make; leave it out, and use sslmode=verify-full", key)
		}
		if isGuard || slices.Contains(harmless, key) || key == "hostaddr" || key == "fallback_application_name" {
			delete(params, key)
		}
	}
	return nil
}
