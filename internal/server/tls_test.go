package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// certify writes a new certificate and its key, and returns a client that trusts only that one.
func certify(t *testing.T, certFile, keyFile string) *http.Client {
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	if err := errors.Join(keyErr, certErr, err, os.WriteFile(certFile, text, 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true, DisableKeepAlives: true}}
}

func TestTLSTakesUpARenewedCertificate(t *testing.T) {
	defer func(usual time.Duration) { rereadEvery = usual }(rereadEvery)
	rereadEvery = 0
	o, certFile, keyFile := options(t), filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	client := certify(t, certFile, keyFile)
	if _, err := TLS(keyFile, certFile, o.Log); err == nil || !strings.Contains(err.Error(), certFile) {
		t.Errorf("files the wrong way round gave %v", err)
	}
	secure, err := TLS(certFile, keyFile, o.Log)
	if err != nil {
		t.Fatal(err)
	}
	l, err := tls.Listen("tcp", "127.0.0.1:0", secure)
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- Serve(t.Context(), l, o) }()
	t.Cleanup(func() { <-served })
	get := func(when string) {
		resp, err := client.Get("https://" + l.Addr().String() + "/v1/status")
		if err != nil {
			t.Fatalf("%s: %v", when, err)
		}
		if resp.Body.Close(); resp.StatusCode != http.StatusOK || resp.ProtoMajor != 2 {
			t.Errorf("%s: %s %s", when, resp.Proto, resp.Status)
		}
	}
	get("at first")
	client = certify(t, certFile, keyFile)
	get("once renewed")
	if err := os.WriteFile(keyFile, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	get("while half written")
}
