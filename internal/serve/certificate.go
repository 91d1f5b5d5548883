package serve

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"strings"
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

func loadCertificate(config Config, log *slog.Logger) (*certificate, error) {
	c := &certificate{certPath: config.TLSCert, keyPath: cmp.Or(config.TLSKey, config.TLSCert), log: log}
	if err := c.reload(); err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return c, nil
}

// name returns the first host that the certificate is for, or "".
func (c *certificate) name() string {
	for _, name := range c.pair.Leaf.DNSNames {
		if !strings.HasPrefix(name, "*") {
			return name
		}
	}
	return ""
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
