package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/sextant/sextant/internal/workspace/config"
)

// Login runs the authorisation code flow and stores its outcome in file. It calls
// visit with the page that the user must open, and waits for the browser to come back.
func Login(ctx context.Context, b *config.Backend, file File, visit func(page string) error) error {
	port := strconv.Itoa(b.OAuth.CallbackPort)
	if b.OAuth.RedirectURI != "" {
		u, err := url.Parse(b.OAuth.RedirectURI)
		if err != nil || u.Scheme != "http" || u.Port() == "" || u.Hostname() != "localhost" && u.Hostname() != "127.0.0.1" {
			return errors.New("its oauth.redirectUri must be on this machine, with a port, such as http://localhost:8976/callback")
		}
		port = u.Port()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+port)
	if err != nil {
		return fmt.Errorf("listening for the browser: %w", err)
	}
	defer listener.Close()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	defer transport.CloseIdleConnections()

	var resource string
	var visited bool
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           cmp.Or(b.OAuth.RedirectURI, fmt.Sprintf("http://%s/callback", listener.Addr())),
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		Client:                &http.Client{Transport: transport, Timeout: 30 * time.Second},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || page.Scheme != "https" && page.Scheme != "http" {
				return nil, errors.New("its login page is not a web address")
			}
			resource, visited = page.Query().Get("resource"), true
			return awaitCode(ctx, listener, page, visit)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), file.write(grant{
				Token: token, ClientID: c.ClientID, ClientSecret: c.ClientSecret, TokenURL: c.Endpoint.TokenURL, AuthStyle: c.Endpoint.AuthStyle, Resource: resource, Scopes: c.Scopes,
			})
		},
	}
	identify(settings, b.OAuth)
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	request, response, err := challenge(ctx, transport, b)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	wanted, asked := file.demanded()
	if response.StatusCode == http.StatusUnauthorized {
		wanted, asked = wanted.and(demandOf(response)), true
	}
	refusal := wanted.refusal()
	defer refusal.Body.Close()
	// One that has not asked yet may when a tool is called. Then its metadata is at the well-known address.
	if err = handler.Authorize(ctx, request, refusal); err != nil && !asked && !visited {
		return fmt.Errorf("it does not ask for a login (it answered HTTP %d, not 401), and has no metadata for one", response.StatusCode)
	}
	return err
}

// identify uses the client that the config names, or else has one registered.
func identify(settings *auth.AuthorizationCodeHandlerConfig, client config.OAuth) {
	if client.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Sextant", RedirectURIs: []string{settings.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: client.ClientID}
	if client.ClientSecret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: client.ClientSecret}
	}
}

// challenge asks without a token, since the refusal says where to get one.
func challenge(ctx context.Context, transport *http.Transport, b *config.Backend) (*http.Request, *http.Response, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	if b.Type == config.SSE {
		method, body = http.MethodGet, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, b.URL, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := (&http.Client{Transport: transport, Timeout: 30 * time.Second}).Do(request)
	return request, response, err
}

func awaitCode(ctx context.Context, listener net.Listener, page *url.URL, visit func(string) error) (*auth.AuthorizationResult, error) {
	returned := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != page.Query().Get("state") {
			http.Error(w, "This is not the login that Sextant is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page and return to the terminal.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // ends with Close
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second) // for the page to be sent
		defer cancel()
		_, _ = server.Shutdown(ctx), server.Close()
	}()
	if err := visit(page.String()); err != nil {
		return nil, err
	}
	select {
	case q := <-returned:
		if q.Get("code") == "" {
			// The SDK checks the issuer of a code. What another issuer says of a refusal must not be shown.
			if issuer, err := url.Parse(q.Get("iss")); err != nil || q.Has("iss") && issuer.Host != page.Host {
				return nil, errors.New("the login was refused, by another issuer than the one whose page was opened")
			}
			return nil, fmt.Errorf("the login was refused: %q", strings.TrimSpace(q.Get("error")+" "+q.Get("error_description")))
		}
		return &auth.AuthorizationResult{Code: q.Get("code"), State: q.Get("state"), Iss: q.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the browser did not come back: %w", context.Cause(ctx))
	}
}
