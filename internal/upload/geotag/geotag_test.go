package geotag

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"reflect"
	"slices"
	"testing"

	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// The samples were made by ImageMagick. ExifTool then gave each the orientation 6, the latitude
// 48° 51' 30.24", and the place Secretville wherever it could: in Exif, XMP, IPTC and a comment.
var samples = map[string]string{"jpg": "image/jpeg", "png": "image/png", "webp": "image/webp", "tiff": "image/tiff", "heic": "image/heic", "avif": "image/avif"}

type memoryFile struct{ data []byte }

func (f *memoryFile) ReadAt(p []byte, at int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(p, at)
}

// WriteAt panics beyond the end, where nothing may be written.
func (f *memoryFile) WriteAt(p []byte, at int64) (int, error) {
	return copy(f.data[at:at+int64(len(p)):len(f.data)], p), nil
}

func (f *memoryFile) Truncate(size int64) error { f.data = f.data[:size]; return nil }

func cleaned(data []byte) ([]byte, string, error) {
	f := &memoryFile{slices.Clone(data)}
	mediaType, err := Remove(f, int64(len(data)))
	return f.data, mediaType, err
}

func sample(tb testing.TB, extension string) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/located." + extension)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func hasLatitude(data []byte) bool {
	return slices.ContainsFunc([]binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian}, func(order binary.AppendByteOrder) bool {
		return bytes.Contains(data, order.AppendUint32(order.AppendUint32(order.AppendUint32(nil, 48), 1), 51))
	})
}

func hasPlace(data []byte) bool { return bytes.Contains(data, []byte("Secretville")) }

func TestLocationGoesAndThePictureStays(t *testing.T) {
	for extension, want := range samples {
		t.Run(extension, func(t *testing.T) {
			before := sample(t, extension)
			after, mediaType, err := cleaned(before)
			if err != nil || mediaType != want || !hasLatitude(before) || !hasPlace(before) {
				t.Fatalf("type %q, error %v, or the sample has no location", mediaType, err)
			}
			if hasLatitude(after) || hasPlace(after) {
				t.Error("the location is still there")
			}
			if !bytes.Contains(after, []byte("\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06")) && !bytes.Contains(after, []byte("\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00")) {
				t.Error("the orientation is lost")
			}
			if was, _, err := image.Decode(bytes.NewReader(before)); !errors.Is(err, image.ErrFormat) {
				if now, _, err := image.Decode(bytes.NewReader(after)); err != nil || !reflect.DeepEqual(was, now) {
					t.Errorf("the picture has changed: %v", err)
				}
			}
		})
	}
}

func TestWhatFollowsThePictureGoes(t *testing.T) {
	for _, extension := range []string{"jpg", "png", "webp", "heic"} {
		after, _, err := cleaned(append(sample(t, extension), "\x00\x00\x00\x13mpvdSecretville"...))
		if err != nil || hasPlace(after) {
			t.Errorf("%s: error %v, place kept: %v", extension, err, hasPlace(after))
		}
	}
}

func TestAPhotoThatIsCutShortIsCleanedOrRefused(t *testing.T) {
	for extension := range samples {
		whole := sample(t, extension)
		for size := range whole {
			if after, _, err := cleaned(whole[:size]); !errors.Is(err, ErrCannotClean) && (err != nil || hasPlace(after) || hasLatitude(after)) {
				t.Fatalf("%s cut at %d keeps its location: %v", extension, size, err)
			}
		}
	}
}

func TestOtherPhotosAreRefusedAndOtherFilesLeftAlone(t *testing.T) {
	const cycle = "II*\x00\x08\x00\x00\x00\x00\x00\x08\x00\x00\x00"
	for _, photo := range []string{"FUJIFILMCCD-RAW 0201", "\x00\x00\x00\x0cJXL \r\n\x87\n", "\x00\x00\x00\x10ftypcrx \x00\x00\x00\x01", cycle} {
		if _, _, err := cleaned([]byte(photo)); !errors.Is(err, ErrCannotClean) {
			t.Errorf("%q: got %v", photo, err)
		}
	}
	for _, other := range []string{"", "Secretville", "\x00\x00\x00\x10ftypmp42\x00\x00\x00\x01", "RIFF\x04\x00\x00\x00WAVE"} {
		if after, mediaType, err := cleaned([]byte(other)); string(after) != other || mediaType != "" || err != nil {
			t.Errorf("%q became %q, of type %q: %v", other, after, mediaType, err)
		}
	}
}

func FuzzRemove(f *testing.F) {
	for extension := range samples {
		f.Add(sample(f, extension))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		after, mediaType, err := cleaned(data)
		if err != nil && !errors.Is(err, ErrCannotClean) || err == nil && mediaType == "" && !bytes.Equal(after, data) {
			t.Fatalf("type %q, error %v", mediaType, err)
		}
	})
}

func TestJPEGWithStrayBytesIsCleaned(t *testing.T) {
	data, mediaType, err := cleaned(slices.Insert(sample(t, "jpg"), 2, 0))
	if mediaType != "image/jpeg" || err != nil || hasPlace(data) || hasLatitude(data) {
		t.Errorf("the location may remain: got %q, %v", mediaType, err)
	}
}
