package serve

import (
	"fmt"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
)

// identifyUsers sets up the ways in which an IRC network can tell the bouncer's users apart.
func identifyUsers(b *bouncer.Bouncer, c Config) error {
	if c.SourcePrefix != "" {
		if err := b.DialFrom(c.SourcePrefix); err != nil {
			return config.Invalid(err, "source-prefix")
		}
	}
	if c.Identd == "" {
		return nil
	}
	listener, err := b.Acceptor.ListenTCP(c.Identd)
	if err != nil {
		return config.Invalid(fmt.Errorf("--identd takes an address that this user may listen on, such as :113: %w", err), "identd")
	}
	b.ServeIdent(listener)
	return nil
}
