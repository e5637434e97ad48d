package browser

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"sync"
	"time"
)

// A Certificate is a source of them, which renews itself. It is safe for concurrent use.
type Certificate interface {
	Current(now time.Time) (*tls.Certificate, error)
	// Hashes are what a browser is to trust it by, or nil if an authority has signed it.
	Hashes(now time.Time) ([][]byte, error)
}

const (
	// A browser trusts a certificate by its hash only if it has an ECDSA key and lasts at most 14 days. Each
	// serves for a term, and is valid for a margin on both sides of that, for players whose clocks are wrong.
	term   = 5 * 24 * time.Hour
	margin = 3 * 24 * time.Hour
	// rereadEvery is how soon a renewed file is noticed.
	rereadEvery = time.Minute
)

// SelfSigned makes its own certificates. The zero value is ready.
type SelfSigned struct {
	mu sync.Mutex
	// Browsers are told of next too, so that one that asks just before the change can connect just after.
	current, next *tls.Certificate
	renewal       time.Time
}

// Current implements Certificate.
func (s *SelfSigned) Current(now time.Time) (*tls.Certificate, error) {
	current, _, err := s.pair(now)
	return current, err
}

// Hashes implements Certificate.
func (s *SelfSigned) Hashes(now time.Time) ([][]byte, error) {
	current, next, err := s.pair(now)
	if err != nil {
		return nil, err
	}
	first, second := sha256.Sum256(current.Certificate[0]), sha256.Sum256(next.Certificate[0])
	return [][]byte{first[:], second[:]}, nil
}

func (s *SelfSigned) pair(now time.Time) (current, next *tls.Certificate, err error) {
	now = now.Round(0) // certificates go by the wall clock, which also runs while a laptop sleeps
	s.mu.Lock()
	defer s.mu.Unlock()
	current, start := s.next, s.renewal
	switch late := now.Sub(s.renewal); {
	case s.current != nil && late < 0 && late >= -term:
		return s.current, s.next, nil
	case s.current == nil || late < 0 || late >= term:
		start = now
		if current, err = sign(start); err != nil {
			return nil, nil, err
		}
	}
	if next, err = sign(start.Add(term)); err != nil {
		return nil, nil, err
	}
	s.current, s.next, s.renewal = current, next, start.Add(term)
	return current, next, nil
}

func sign(start time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making a key for WebTransport: %w", err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "retick"}, NotBefore: start.Add(-margin), NotAfter: start.Add(term + margin),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, fmt.Errorf("making a certificate for WebTransport: %w", err)
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

// Files is a certificate that the operator supplies, and renews by replacing its files.
type Files struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
}

// LoadFiles reads a certificate chain and its key, both in PEM.
func LoadFiles(certFile, keyFile string) (*Files, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", certFile, keyFile, err)
	}
	return &Files{certFile: certFile, keyFile: keyFile, current: &pair, read: time.Now()}, nil
}

// Current implements Certificate. It keeps the old one while the files are half replaced.
func (f *Files) Current(now time.Time) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.read) >= rereadEvery {
		f.read = now
		if pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile); err == nil {
			f.current = &pair
		}
	}
	return f.current, nil
}

// Hashes implements Certificate.
func (*Files) Hashes(time.Time) ([][]byte, error) { return nil, nil }
