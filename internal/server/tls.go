package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// rereadEvery is how soon a renewed certificate is in use.
var rereadEvery = 10 * time.Second

// TLS returns the settings for serving with a certificate and its key, in PEM
// files that may be replaced while the server runs.
func TLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("the certificate %s with the key %s: %w; both must be PEM files, and of one pair", certFile, keyFile, err)
	}
	var mu sync.Mutex
	read := time.Now()
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(read) >= rereadEvery {
				read = time.Now()
				if next, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
					current = next
				} else {
					log.Warn("the certificate cannot be read again, so the earlier one stays in use", "error", err)
				}
			}
			return new(current), nil
		},
	}, nil
}
