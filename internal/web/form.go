package web

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/sluice/internal/admin"
)

// A form holds what was typed, and what is wrong with it.
type form struct {
	// values is all that the request carries, and shown is what its fields are filled with.
	values, shown url.Values
	// problem is about badField, or about the whole form if that is empty.
	badField, problem string
}

// linkFields are those that a link may fill in. They only choose what to look at: with any other,
// a link from a stranger could slip a server or a webhook of theirs into a form that the user then saves.
var linkFields = []string{"q", "from", "network", "buffer", "date", "match", "user"}

func newForm(r *http.Request) form {
	f := form{values: r.Form, shown: maps.Clone(r.Form)}
	if r.Method != http.MethodPost {
		maps.DeleteFunc(f.shown, func(name string, _ []string) bool { return !slices.Contains(linkFields, name) })
	}
	return f
}

// Get returns the value of a field, without the spaces around it.
func (f form) Get(name string) string { return strings.TrimSpace(f.values.Get(name)) }

// suggest gives a field a value, unless the request has one for it.
func (f form) suggest(name, value string) {
	if !f.shown.Has(name) {
		f.shown.Set(name, value)
	}
}

// Problem returns what is wrong with the form as a whole.
func (f form) Problem() string {
	if f.badField != "" {
		return ""
	}
	return f.problem
}

// Field returns a text field, for the template "field" to draw.
func (f form) Field(name, label string) field {
	in := field{Name: name, Label: label, Type: "text", Value: f.shown.Get(name), Autocomplete: "off"}
	if f.badField == name {
		in.Problem = f.problem
	}
	return in
}

// A field is one control with its label. Type is that of an input element, or "select" or "textarea".
type field struct {
	Name, Label, Type, Value    string
	Hint, Problem, Autocomplete string
	Required                    bool
	Options                     []option
}

type option struct {
	Value, Label string
}

// These change a field in a template's pipeline.

func withHint(hint string, f field) field { f.Hint = hint; return f }
func withType(kind string, f field) field { f.Type = kind; return f }
func required(f field) field              { f.Required = true; return f }

func withOptions(options []option, f field) field {
	f.Type, f.Options = "select", options
	return f
}

func withAutocomplete(purpose string, f field) field {
	f.Autocomplete = purpose
	return f
}

// asPassword makes a field for a Sluice password, which is never sent back to the browser.
func asPassword(purpose string, f field) field {
	f.Type, f.Value, f.Autocomplete, f.Required = "password", "", purpose, true
	return f
}

// shellAdvice matches the end of an error that says which flag or command to use.
var shellAdvice = regexp.MustCompile(`; [^;"]*(--[a-z]|'[a-z]+[ ']|in quotes)[^;"]*$`)

// sentence returns an error as a page shows it.
func sentence(err error) string {
	text := strings.TrimSuffix(shellAdvice.ReplaceAllString(err.Error(), ""), ".") + "."
	if subject, rest, _ := strings.Cut(text, " "); strings.HasPrefix(rest, "has ") && !slices.Contains([]string{"it", "that", "this"}, subject) {
		return text // it begins with the name of a user or a network
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// listLength is how many items a page of a list has.
const listLength = 50

// window returns the part of a list that the request asks for.
func (f form) window() admin.Window {
	page, _ := strconv.ParseUint(f.Get("page"), 10, 20)
	return admin.Window{Match: f.Get("match"), Offset: (max(int(page), 1) - 1) * listLength, Limit: listLength}
}

// A pager leads to the other pages of a list. Previous and Next are empty at its ends.
type pager struct {
	Page, Pages    int
	Previous, Next string
}

func (f form) pager(path string, total int) pager {
	p := pager{Page: f.window().Start(total)/listLength + 1, Pages: (total + listLength - 1) / listLength}
	to := func(page int) string { return link(path, "match", f.Get("match"), "page", strconv.Itoa(page)) }
	if p.Page > 1 {
		p.Previous = to(p.Page - 1)
	}
	if p.Page < p.Pages {
		p.Next = to(p.Page + 1)
	}
	return p
}

// A paged is one page of a list.
type paged[T any] struct {
	Items []T
	Pager pager
}

// pageOf returns the page of items that the request asks for.
func pageOf[T any](f form, path string, items []T) paged[T] {
	rest := items[f.window().Start(len(items)):]
	return paged[T]{rest[:min(listLength, len(rest))], f.pager(path, len(items))}
}
