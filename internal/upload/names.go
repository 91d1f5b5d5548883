package upload

import (
	"mime"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
)

// inlineTypes are the media types that a browser may show rather than save, with their usual extensions. None can hold a script.
var inlineTypes = map[string]string{
	"image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp", "image/avif": ".avif",
	"audio/mpeg": ".mp3", "audio/wave": ".wav", "application/ogg": ".ogg", "video/mp4": ".mp4", "video/webm": ".webm",
	"text/plain; charset=utf-8": ".txt",
}

func isPicture(mediaType string) bool {
	return inlineTypes[mediaType] != "" && strings.HasPrefix(mediaType, "image/")
}

// looseName matches a filename* as gamja and Goguma write it. The first leaves parentheses as they are, and the second writes a space as a plus.
var looseName = regexp.MustCompile(`filename\*="?UTF-8''([^";]*)`)

// nameIn returns the file name in a Content-Disposition header, or "".
func nameIn(header string) string {
	if match := looseName.FindStringSubmatch(header); match != nil {
		if name, err := url.QueryUnescape(match[1]); err == nil {
			return name
		}
	}
	_, params, _ := mime.ParseMediaType(header) // a file needs no name
	return params["filename"]
}

// cleanName returns a name without folders, control characters or changes of direction, which could disguise its extension.
func cleanName(name string) string {
	const longest = 255
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	if name = strings.TrimSpace(ircmsg.TruncateUTF8Safe(name, longest)); strings.Trim(name, ".") == "" {
		return ""
	}
	return strings.Clone(name)
}

var plainExtension = regexp.MustCompile(`^\.[a-z0-9]{1,5}$`)

// extension returns the end of an upload's link, by which clients decide on a preview. The rest of the name could say whose it is.
func extension(up storage.Upload) string {
	if given := strings.ToLower(path.Ext(up.Name)); plainExtension.MatchString(given) && !isPicture(up.Type) {
		return given
	}
	return inlineTypes[up.Type]
}

// idOf returns the id in a link. An id is returned as it is.
func idOf(link string) string {
	id, _, _ := strings.Cut(path.Base(link), ".")
	return id
}
