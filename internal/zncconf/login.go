package zncconf

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"example.com/sluice/internal/textfile"
	"example.com/sluice/storage"
)

const maxRegistry = 64 << 10

var errRegistrySize = fmt.Errorf("it is larger than %d KiB", maxRegistry>>10)

// login fills in n's SASL settings, and removes the modules that it accounts for.
// A module that is not loaded is ignored, since its registry outlives it.
func (c *converter) login(where, user string, modules map[string]string, n *storage.Network) error {
	var wanted bool
	for _, module := range []string{"sasl", "nickserv"} {
		argument, loaded := modules[module]
		delete(modules, module)
		if !loaded || n.SASLPassword != "" {
			continue
		}
		values, err := c.registry(user, n.Name, module)
		switch {
		case errors.Is(err, errRegistrySize):
			return fmt.Errorf("the %s module's registry: %w", module, err)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			c.leave(where, "the "+module+" module's registry cannot be read; check its permissions")
		}
		wanted = true
		if module == "sasl" {
			c.saslLogin(where, values, n)
			continue
		}
		// The module moves its argument to the registry, and puts this word in its place.
		if argument == "<hidden>" {
			argument = ""
		}
		if password := cmp.Or(argument, values["Password"]); password != "" {
			n.SASLUser, n.SASLPassword, n.SASLOptional = n.Nick, password, true
			c.leave(where, "the nickserv module's password is now a SASL login as "+n.Nick+"; change --sasl-user if that is not the account")
		}
	}
	if wanted && n.SASLPassword == "" {
		c.leave(where, "no password for its login was found in ZNC's data folder; if it has one, give --sasl-user and --sasl-password-stdin")
	}
	return nil
}

func (c *converter) saslLogin(where string, values map[string]string, n *storage.Network) {
	mechanisms := strings.Fields(strings.ToUpper(values["mechanisms"]))
	if slices.Contains(mechanisms, "EXTERNAL") {
		c.leave(where, "SASL EXTERNAL needs the client certificate; give --tls-cert and --sasl-mechanism external")
	}
	if len(mechanisms) == 0 {
		mechanisms = []string{"PLAIN"}
	}
	i := slices.IndexFunc(mechanisms, func(m string) bool { return m == "PLAIN" || m == "SCRAM-SHA-256" })
	if i < 0 || values["password"] == "" {
		return
	}
	n.SASLUser, n.SASLPassword = cmp.Or(values["username"], n.Nick), values["password"]
	n.SASLMechanism, n.SASLOptional = mechanisms[i], !isTrue(values["require_auth"])
}

// registry reads a module's stored values: a key and a value on each line.
func (c *converter) registry(user, network, module string) (map[string]string, error) {
	path := "users/" + user + "/networks/" + network + "/moddata/" + module + "/.registry"
	if c.dataDir == nil || !fs.ValidPath(path) || strings.ContainsAny(user+network, `/\`) {
		return nil, fs.ErrNotExist
	}
	f, err := c.dataDir.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.Reader(f), maxRegistry+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxRegistry {
		return nil, errRegistrySize
	}
	values := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, value := cutWord(strings.TrimRight(line, "\r\n"))
		values[unescape(key)] = unescape(value)
	}
	return values, nil
}

// A registry writes each byte other than a letter or digit as %xx; with the semicolon.
var escapedByte = regexp.MustCompile(`%[[:xdigit:]]{2};`)

func unescape(s string) string {
	return escapedByte.ReplaceAllStringFunc(s, func(escape string) string {
		raw, _ := hex.DecodeString(escape[1:3])
		return string(raw)
	})
}
