package serve

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// A certificate is a key pair that is read again when its files change.
type certificate struct {
	certPath, keyPath string
	log               *slog.Logger

	mu      sync.Mutex
	version [2]string // of the files, when they were last read
	pair    *tls.Certificate
}

// loadCertificate returns a function for tls.Config.GetCertificate, or nil if none is configured.
func loadCertificate(config Config, log *slog.Logger) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	if config.TLSCert == "" && config.TLSKey == "" {
		return nil, nil // only a TLS listener needs one, and it says so
	}
	c := &certificate{certPath: config.TLSCert, keyPath: cmp.Or(config.TLSKey, config.TLSCert), log: log}
	if err := c.reload(); err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return c.get, nil
}

func (c *certificate) reload() error {
	var version [2]string
	for i, path := range [2]string{c.certPath, c.keyPath} {
		if info, err := os.Stat(path); err == nil {
			version[i] = fmt.Sprintln(info.ModTime().UnixNano(), info.Size(), info.Mode())
		}
	}
	if version == c.version && c.pair != nil {
		return nil
	}
	c.version = version
	pair, err := tls.LoadX509KeyPair(c.certPath, c.keyPath)
	if err == nil {
		c.pair = &pair
	}
	return err
}

// get returns the old pair while the files are unusable, as they are halfway through a renewal.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reload(); err != nil {
		c.log.Warn("cannot reload the certificate; keeping the old one", "err", err)
	}
	return c.pair, nil
}
