package zncconf

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"example.com/sluice/internal/textio"
)

const maxModuleFile = 64 << 10

var errFileSize = fmt.Errorf("it is larger than %d KiB", maxModuleFile>>10)

// A scope is a user or a network: each loads its own modules, and has a folder for their files.
type scope struct {
	// where names it in what is reported.
	where string
	// folder is empty if its name cannot be a folder's.
	folder string
	// modules holds the arguments of those that nothing has accounted for yet.
	modules map[string]string
}

func userScope(b *block) scope {
	return scope{"User " + b.name, subfolder("users", b.name), modulesOf(b)}
}

func networkScope(user scope, userName string, b *block) scope {
	return scope{"Network " + userName + "/" + b.name, subfolder(subfolder(user.folder, "networks"), b.name), modulesOf(b)}
}

func subfolder(parent, name string) string {
	if parent == "" || !fs.ValidPath(name) || strings.ContainsAny(name, `/\`) {
		return ""
	}
	return parent + "/" + name
}

// take accounts for a module. One that is not loaded is ignored, since its files outlive it.
func (s scope) take(module string) (arguments string, loaded bool) {
	arguments, loaded = s.modules[module]
	delete(s.modules, module)
	return arguments, loaded
}

// moduleFile reads a file of a module.
func (c *converter) moduleFile(s scope, module, name string) (string, error) {
	if c.dataDir == nil || s.folder == "" {
		return "", fs.ErrNotExist
	}
	f, err := c.dataDir.Open(s.folder + "/moddata/" + module + "/" + name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(textio.Reader(f), maxModuleFile+1))
	if err == nil && len(text) > maxModuleFile {
		err = errFileSize
	}
	return string(text), err
}

// registry reads a module's stored values: a key and a value on each line. It
// has none if the file is missing or, which is reported, unreadable.
func (c *converter) registry(s scope, module string) (map[string]string, error) {
	text, err := c.moduleFile(s, module, ".registry")
	switch {
	case errors.Is(err, errFileSize):
		return nil, fmt.Errorf("the %s module's registry: %w", module, err)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		c.leave(s.where, "the "+module+" module's registry cannot be read; check its permissions")
	}
	values := map[string]string{}
	for line := range strings.Lines(text) {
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
