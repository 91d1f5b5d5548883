package geotag

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// JPEG markers, from ITU-T T.81, table B.1.
const (
	markerTEM   = 0x01
	markerRST0  = 0xd0
	markerRST7  = 0xd7
	markerEOI   = 0xd9
	markerAPP0  = 0xe0
	markerAPP1  = 0xe1
	markerAPP15 = 0xef
	markerCOM   = 0xfe
)

// neededSegments are the application segments that affect how the picture looks, by how they begin.
var neededSegments = map[byte]string{markerAPP0: "JFIF\x00", markerAPP0 + 2: "ICC_PROFILE\x00", markerAPP0 + 14: "Adobe"}

// isJPEG reports whether a file begins as a JPEG does. Decoders pass over stray bytes
// before the first segment, but two bytes alone would match one encrypted file in 65,536.
func isJPEG(head string) bool {
	rest, ok := strings.CutPrefix(head, "\xff\xd8")
	return ok && (strings.HasPrefix(rest, "\xff") || strings.Contains(rest, exifPrefix) || strings.Contains(rest, neededSegments[markerAPP0]))
}

func cleanJPEG(e *editor) {
	s := jpegScanner{r: bufio.NewReaderSize(io.NewSectionReader(e.file, 2, e.size-2), 32<<10), at: 2}
	for e.err == nil {
		marker, err := s.nextMarker()
		if err != nil {
			if !errors.Is(err, io.EOF) { // a photo that is cut short in its pixels still shows
				e.fail(err)
			}
			return
		}
		if marker == markerEOI {
			e.truncate(s.at)
			return
		}
		length := int64(binary.BigEndian.Uint16(e.read(s.at, 2)))
		body, n := s.at+2, length-2
		// The markers below 0xc0 are reserved, and a second start of image has no length.
		if marker < 0xc0 || marker == markerEOI-1 {
			e.fail(errMalformed)
		}
		switch needed := neededSegments[marker]; {
		case !e.allow(body, n), needed != "" && e.hasPrefix(body, n, needed):
		case marker == markerAPP1 && e.hasPrefix(body, n, exifPrefix):
			reduceExif(e, body, n)
		case marker >= markerAPP0 && marker <= markerAPP15, marker == markerCOM:
			e.write(s.at-1, []byte{markerCOM})
			e.fill(body, n, 0)
		}
		_, err = s.r.Discard(int(length))
		s.at += length
		e.fail(err)
	}
}

type jpegScanner struct {
	r  *bufio.Reader
	at int64
}

// nextMarker passes over compressed data, and the markers that can stand within it.
func (s *jpegScanner) nextMarker() (byte, error) {
	for previous := byte(0); ; {
		b, err := s.r.ReadByte()
		if err != nil {
			return 0, err
		}
		s.at++
		if previous == 0xff && b > markerTEM && b != 0xff && (b < markerRST0 || b > markerRST7) {
			return b, nil
		}
		previous = b
	}
}
