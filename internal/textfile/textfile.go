// Package textfile reads the files that users supply.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader returns r without any byte order mark, decoded as that mark says.
// Without a mark, every byte is passed on as it is.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
