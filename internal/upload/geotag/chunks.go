package geotag

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// The chunks that affect how a picture looks.
var (
	neededInPNG = []string{
		"IHDR", "PLTE", "IDAT", "tRNS", "cHRM", "gAMA", "iCCP", "sBIT", "sRGB", "cICP", "mDCV", "cLLI", "bKGD", "pHYs", "acTL", "fcTL", "fdAT", "CgBI",
	}
	neededInWebP = []string{"VP8 ", "VP8L", "ALPH", "ANIM", "ANMF", "ICCP"}
)

func cleanPNG(e *editor) {
	for at := int64(len(pngSignature)); at < e.size && e.err == nil; {
		header := e.read(at, 8)
		kind, body, n := string(header[4:]), at+8, int64(binary.BigEndian.Uint32(header))
		switch {
		case !e.allow(body+n, 4), slices.Contains(neededInPNG, kind):
		case kind == "IEND":
			e.fill(body, n, 0)
			e.truncate(body + n + 4)
			return
		case kind == "eXIf":
			reduceExif(e, body, n)
			sumChunk(e, body, n)
		default:
			e.write(at+4, []byte("voId")) // by its case, a private chunk that decoders skip
			e.fill(body, n, 0)
			sumChunk(e, body, n)
		}
		at = body + n + 4
	}
}

// sumChunk renews the checksum of a PNG chunk.
func sumChunk(e *editor, body, n int64) {
	sum := crc32.NewIEEE()
	_, err := io.CopyBuffer(sum, io.NewSectionReader(e.file, body-4, n+4), make([]byte, min(n+4, 32<<10)))
	e.fail(err)
	e.write(body+n, sum.Sum(nil))
}

func cleanWebP(e *editor) {
	const hasXMP = 0x04
	end := 8 + int64(binary.LittleEndian.Uint32(e.read(4, 4)))
	for at := int64(12); at < end && e.err == nil; {
		header := e.read(at, 8)
		kind, body, n := string(header[:4]), at+8, int64(binary.LittleEndian.Uint32(header[4:]))
		switch {
		case n > end-body:
			e.fail(errMalformed)
		case slices.Contains(neededInWebP, kind):
		case kind == "VP8X":
			e.write(body, []byte{e.read(body, 1)[0] &^ hasXMP})
		case kind == "EXIF":
			reduceExif(e, body, n)
		default:
			e.write(at, []byte("JUNK"))
			e.fill(body, n, 0)
		}
		at = body + n + n%2
	}
	e.truncate(end)
}
