package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
)

// listen opens the config's address, with TLS if it names a certificate. Beyond
// loopback there must be a token, unless something else checks callers.
func (a *app) listen(ctx context.Context, c *config.Config, noAuth bool) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(c.Host, strconv.Itoa(c.Port)))
	if err != nil {
		return nil, usagef("cannot listen on host %q, port %d: %w", c.Host, c.Port, err)
	}
	if !address.IP.IsLoopback() || noAuth {
		switch has, err := a.hasTokens(ctx, c); {
		case err != nil:
			return nil, err
		case has && noAuth:
			a.logger(c, slog.LevelInfo).Warn("--no-auth changes nothing: there is a token, so every client needs one")
		case !has && !noAuth:
			return nil, usagef("on %s, anyone who can reach this machine could read and change the graph; set a token (`sextant token create`, "+
				"gateway_auth_token in the config, or SEXTANT_GATEWAY_AUTH_TOKEN), or pass --no-auth if your own proxy checks callers", c.Host)
		}
	}
	var secure *tls.Config
	if (c.TLSCert == "") != (c.TLSKey == "") {
		return nil, usagef("TLS needs both a certificate (--tls-cert-file) and its key (--tls-key-file), and only one is set")
	} else if c.TLSCert != "" {
		if secure, err = server.TLS(c.TLSCert, c.TLSKey, a.logger(c, slog.LevelInfo)); err != nil {
			return nil, err
		}
	}
	listener, err := net.ListenTCP("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; stop whatever has that port, or choose another with --port", err)
	case secure != nil:
		return tls.NewListener(listener, secure), nil
	}
	return listener, nil
}

// hasTokens reports whether the config or the store has a token, which makes a server ask for one.
func (a *app) hasTokens(ctx context.Context, c *config.Config) (bool, error) {
	if a.demo || c.Token != "" {
		return c.Token != "", nil
	}
	opened, err := catalog.Open(ctx, catalogOptions(c, nil, nil))
	if err != nil {
		return false, err
	}
	tokens, err := access.List(ctx, opened.Store())
	return len(tokens) > 0, errors.Join(err, opened.Close())
}

// baseURL returns where a listener is reached from this machine.
func baseURL(c *config.Config, address *net.TCPAddr) string {
	scheme, host := "http", address.IP.String()
	if c.TLSCert != "" {
		scheme = "https"
	}
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}
