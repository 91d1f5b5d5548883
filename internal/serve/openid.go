package serve

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/accounts/openid"
	"example.com/sluice/internal/config"
	"example.com/sluice/internal/textio"
)

// openID returns the provider that the settings describe, or nil. It does not contact it.
func (opts Options) openID() (*accounts.OpenID, error) {
	c := openid.Config{Issuer: opts.OIDCIssuer, ClientID: opts.OIDCClientID, NameClaim: cmp.Or(opts.OIDCNameClaim, "preferred_username")}
	switch {
	case c.Issuer+c.ClientID+opts.OIDCSecretFile+opts.OIDCNameClaim == "":
		return nil, nil
	case c.Issuer == "" || c.ClientID == "":
		return nil, config.Invalid(errors.New("OpenID Connect needs both --oidc-issuer and --oidc-client-id"), "oidc-issuer")
	case opts.OIDCSecretFile != "":
		text, err := textio.ReadFile(opts.OIDCSecretFile)
		if c.ClientSecret = strings.TrimSpace(text); err == nil && (c.ClientSecret == "" || strings.ContainsAny(c.ClientSecret, "\r\n")) {
			err = fmt.Errorf("%s must hold the client secret alone, on one line", opts.OIDCSecretFile)
		}
		if err != nil {
			return nil, config.Invalid(err, "oidc-secret-file")
		}
	}
	provider, err := openid.New(c)
	if err != nil {
		return nil, config.Invalid(err, "oidc-issuer")
	}
	return &accounts.OpenID{Provider: provider, CreateUsers: opts.AuthCreateUsers, Log: opts.Log}, nil
}
