// Package oauth logs in to remote MCP servers, and keeps and refreshes the
// tokens. Only [Login] ever involves the user.
package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"
)

// ErrLogin says that only the user can get a token that the server accepts.
var ErrLogin = errors.New("needs login")

// File is where one server's login is kept. Processes share it.
type File string

// FileFor returns the file in dir for the server at an address. It goes by the
// address, not the backend's name, so that a token is sent to no other server.
func FileFor(dir, address string) File {
	sum := sha256.Sum256([]byte(address))
	return File(filepath.Join(dir, fmt.Sprintf("%x.json", sum[:12])))
}

// grant is a token with all that is needed to refresh it.
type grant struct {
	Token        *oauth2.Token    `json:"token"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Resource     string           `json:"resource"`
	Scopes       []string         `json:"scopes,omitempty"`
	// Refused is when the server last turned down a token that was new.
	Refused time.Time `json:"refused,omitzero"`
}

// Modified returns when the login last changed, or the zero time if there is none.
func (f File) Modified() time.Time {
	info, err := os.Stat(string(f))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// token returns the stored token, or nil.
func (f File) token() (*oauth2.Token, error) {
	g, err := f.read()
	return g.Token, err
}

func (f File) read() (g grant, err error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return g, nil
	}
	if err == nil && json.Unmarshal(data, &g) != nil {
		return grant{}, fmt.Errorf("%w: %s is damaged", ErrLogin, f)
	}
	return g, err
}

func (f File) write(g grant) error { return writeJSON(string(f), g) }

func writeJSON(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(file), "new-") // for its owner alone
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), file)
}

// lock waits for this process's turn, since a refresh token may be good for one use only.
func (f File) lock(ctx context.Context) (*flock.Flock, error) {
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting to refresh the login: %w", err)
	}
	return lock, nil
}

var errRefused = fmt.Errorf("%w: it refuses a token that was just refreshed", ErrLogin)

// refused notes that refreshing did not help, so that no process tries it again for a while.
func (f File) refused(ctx context.Context) error {
	lock, err := f.lock(ctx)
	if err != nil {
		return errors.Join(errRefused, err)
	}
	defer lock.Close()
	g, err := f.read()
	if err == nil && g.Token != nil {
		g.Refused = time.Now()
		err = f.write(g)
	}
	return errors.Join(errRefused, err)
}

// refresh returns a token other than stale. A caller that gives up does not
// interrupt it, or the next refresh token would be lost.
func (f File) refresh(ctx context.Context, base http.RoundTripper, stale *oauth2.Token) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	lock, err := f.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	g, err := f.read()
	switch {
	case err != nil:
		return nil, err
	case g.Token.Valid() && g.Token.AccessToken != stale.AccessToken:
		return g.Token, nil
	case g.Token == nil || g.Token.RefreshToken == "":
		return nil, fmt.Errorf("%w: the last one has expired", ErrLogin)
	case time.Since(g.Refused) < 5*time.Minute:
		return nil, errRefused
	}
	config := oauth2.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: g.TokenURL, AuthStyle: g.AuthStyle}}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: withResource{base, g.Resource}})
	g.Token, err = config.TokenSource(ctx, &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if code := refusal.Response.StatusCode; code >= 500 || code == http.StatusTooManyRequests {
			return nil, fmt.Errorf("refreshing the login: HTTP %d", code)
		}
		// Forgotten, so that nobody asks with it again.
		return nil, errors.Join(fmt.Errorf("%w: the last one can no longer be refreshed", ErrLogin), os.Remove(string(f)))
	} else if err != nil {
		return nil, fmt.Errorf("refreshing the login: %w", err)
	}
	return g.Token, f.write(g)
}

// withResource adds to a token request the resource indicator that MCP requires
// and oauth2 leaves out of a refresh.
type withResource struct {
	base     http.RoundTripper
	resource string
}

func (w withResource) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil && w.resource != "" {
		form, err := io.ReadAll(r.Body)
		if err := errors.Join(err, r.Body.Close()); err != nil {
			return nil, err
		}
		body := string(form) + "&resource=" + url.QueryEscape(w.resource)
		r = r.Clone(r.Context())
		r.Body, r.ContentLength, r.GetBody = io.NopCloser(strings.NewReader(body)), int64(len(body)), nil
	}
	return w.base.RoundTrip(r)
}
