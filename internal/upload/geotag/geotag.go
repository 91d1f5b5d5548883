// Package geotag removes location data from photos, without decoding them.
//
// It overwrites metadata where it lies, so offsets within a file stay valid and
// memory does not grow with its size. A place can be named in many kinds of
// metadata, so where the format allows, only what is needed to show the picture is kept.
package geotag

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrCannotClean reports a photo that may still hold location data.
var ErrCannotClean = errors.New("location data cannot be removed from this photo")

var errMalformed = fmt.Errorf("%w, because it is damaged", ErrCannotClean)

// A File is changed in place. An *os.File is one.
type File interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
}

// uncleanable lists the signatures of other formats that cameras write.
var uncleanable = map[string]string{
	"\x00\x00\x00\x0cJXL ": "JPEG XL", "\x00\x00\x00\x0cjP  ": "JPEG 2000", "II+\x00": "BigTIFF", "MM\x00+": "BigTIFF", "II\xbc\x01": "JPEG XR",
	"FUJIFILMCCD-RAW": "camera raw", "IIRO\x08\x00": "camera raw", "IIRS\x08\x00": "camera raw", "MMOR\x00\x00": "camera raw", "IIU\x00": "camera raw",
}

// Remove cleans f if its content is a photo, and returns the photo's media type. It leaves any other file
// as it is, and returns "". After an error, f is partly changed and must not be used.
func Remove(f File, size int64) (mediaType string, err error) {
	e := &editor{file: f, size: size, budget: 4*size + maxOperations*operationCost}
	head := string(e.read(0, min(size, 256)))
	switch brands := brandsOf(head); {
	case isJPEG(head):
		mediaType = "image/jpeg"
		cleanJPEG(e)
	case strings.HasPrefix(head, pngSignature):
		mediaType = "image/png"
		cleanPNG(e)
	case len(head) >= 12 && head[:4] == "RIFF" && head[8:12] == "WEBP":
		mediaType = "image/webp"
		cleanWebP(e)
	case strings.HasPrefix(head, "II*\x00"), strings.HasPrefix(head, "MM\x00*"):
		mediaType = "image/tiff"
		cleanTIFF(e)
	case brands["crx "]:
		e.refuse("camera raw")
	case brands["avif"], brands["avis"]:
		mediaType = "image/avif"
		cleanHEIF(e)
	case brands["mif1"], brands["mif2"], brands["msf1"], brands["heic"], brands["heix"]:
		mediaType = "image/heic"
		cleanHEIF(e)
	default:
		for signature, format := range uncleanable {
			if strings.HasPrefix(head, signature) {
				e.refuse(format)
			}
		}
	}
	return mediaType, e.err
}

// The work on one file is bounded, whatever its offsets and counts say. Each read or write costs its length and operationCost.
const (
	maxOperations = 200_000
	operationCost = 1 << 10
)

// An editor reads and overwrites parts of a file. After its first error, reads return zeros and writes do nothing.
type editor struct {
	file   File
	size   int64
	budget int64
	err    error
}

func (e *editor) fail(err error) { e.err = cmp.Or(e.err, err) }

func (e *editor) refuse(format string) {
	e.fail(fmt.Errorf("%w, because it is a %s file", ErrCannotClean, format))
}

// allow reports whether n bytes at an offset may be read or written.
func (e *editor) allow(at, n int64) bool {
	if e.budget -= n + operationCost; at < 0 || n < 0 || n > e.size-at || e.budget < 0 {
		e.fail(errMalformed)
	}
	return e.err == nil
}

// read always returns n bytes, so n must not come from the file unchecked.
func (e *editor) read(at, n int64) []byte {
	b := make([]byte, n)
	if e.allow(at, n) && n > 0 {
		_, err := e.file.ReadAt(b, at)
		e.fail(err)
	}
	return b
}

// hasPrefix reports whether the n bytes at an offset begin with prefix.
func (e *editor) hasPrefix(at, n int64, prefix string) bool {
	return n >= int64(len(prefix)) && string(e.read(at, int64(len(prefix)))) == prefix
}

func (e *editor) write(at int64, b []byte) {
	if e.allow(at, int64(len(b))) {
		_, err := e.file.WriteAt(b, at)
		e.fail(err)
	}
}

// fill sets n bytes to b.
func (e *editor) fill(at, n int64, b byte) {
	if !e.allow(at, n) {
		return
	}
	for block := bytes.Repeat([]byte{b}, int(min(n, 32<<10))); n > 0 && e.err == nil; {
		part := block[:min(n, int64(len(block)))]
		e.write(at, part)
		at, n = at+int64(len(part)), n-int64(len(part))
	}
}

// truncate drops what follows the picture, such as the video of a motion photo, which has a location of its own.
func (e *editor) truncate(size int64) {
	if e.allow(size, 0) {
		e.fail(e.file.Truncate(size))
	}
}
