package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// maxSocketPath is the longest path of a local socket that every system accepts.
	maxSocketPath = 100
	addressFile   = "owner.address"
	// An owner that has not answered in pingAfter is asked whether it is awake, and has pingWait to say so.
	pingAfter = 500 * time.Millisecond
	pingWait  = 2 * time.Second
)

// errNoOwner says that the owner is not listening: it is starting, or has gone.
var errNoOwner = errors.New("the process that holds the data folder does not answer")

// errOwnerStopped says that the owner holds its lock and does nothing, as on a laptop that slept or in a hung editor.
var errOwnerStopped = errors.New("the process that holds the search index is stopped")

// socket is where the owner of the index takes other processes' requests.
type socket struct {
	server *http.Server
	dir    string
}

// listen opens a socket in a folder that only this user may enter, and leaves
// its address in the data folder.
func listen(dataDir string, answer func(context.Context, request) (reply, error)) (*socket, error) {
	dir, err := filepath.Abs(filepath.Join(dataDir, "run"))
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(dir); err != nil { // what a killed owner left
		return nil, err
	}
	const name = "socket"
	if len(filepath.Join(dir, name)) <= maxSocketPath {
		err = os.Mkdir(dir, 0o700)
	} else {
		dir, err = os.MkdirTemp("", "sextant-")
	}
	if err != nil {
		return nil, err
	}
	address := filepath.Join(dir, name)
	listener, err := net.Listen("unix", address)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(address, 0o600), os.WriteFile(filepath.Join(dataDir, addressFile), []byte(address), 0o600)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s := &socket{dir: dir, server: &http.Server{Handler: handler(answer), ReadHeaderTimeout: 10 * time.Second}}
	go func() { _ = s.server.Serve(listener) }() // ends with close
	return s, nil
}

func handler(answer func(context.Context, request) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead { // a ping
			return
		}
		var in request
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out, err := answer(r.Context(), in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(out) // an asker that gets no whole reply asks again
	}
}

// close lets requests that are under way finish, since the index closes next.
func (s *socket) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if err := s.server.Shutdown(ctx); err != nil {
		_ = s.server.Close() // its askers will find the next owner
	}
	return os.RemoveAll(s.dir)
}

// askOwner sends a request to the process that owns the data folder's index.
func askOwner(ctx context.Context, dataDir string, in request) (out reply, err error) {
	address, err := os.ReadFile(filepath.Join(dataDir, addressFile))
	if err != nil {
		return out, fmt.Errorf("%w: %w", errNoOwner, err)
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://owner/", bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", string(address))
	}}
	go func() {
		if !staysAwake(ctx, transport) {
			giveUp(errOwnerStopped)
		}
	}()
	defer func() {
		if err != nil && errors.Is(context.Cause(ctx), errOwnerStopped) {
			err = errOwnerStopped
		}
	}()
	response, err := transport.RoundTrip(post)
	if err != nil {
		return out, fmt.Errorf("%w: %w", errNoOwner, err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return out, fmt.Errorf("%w: %w", errNoOwner, err)
	}
	if response.StatusCode != http.StatusOK {
		return out, errors.New(strings.TrimSpace(string(body)))
	}
	err = json.Unmarshal(body, &out)
	return out, err
}

// staysAwake pings the owner until ctx ends, or a ping times out. So an owner may take long to index.
func staysAwake(ctx context.Context, transport http.RoundTripper) bool {
	for {
		select {
		case <-ctx.Done():
			return true
		case <-time.After(pingAfter):
		}
		waiting, cancel := context.WithTimeout(ctx, pingWait)
		ping, _ := http.NewRequestWithContext(waiting, http.MethodHead, "http://owner/", nil) // the URL is a valid one
		response, err := transport.RoundTrip(ping)
		if cancel(); err == nil {
			response.Body.Close()
		} else if errors.Is(waiting.Err(), context.DeadlineExceeded) {
			return ctx.Err() != nil
		}
	}
}
