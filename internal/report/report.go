// Package report prints the results of commands, as text for people or as JSON.
// The shell and the service bot both print through it.
//
// Results contain other people's text, so tables and JSON escape anything that could control a terminal.
package report

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"example.com/sluice/internal/textio"
)

// JSON prints a result as one line of JSON, with [] for each empty list.
func JSON[R any](w io.Writer, result R) error {
	replaceNilSlices(reflect.ValueOf(&result).Elem())
	return textio.EncodeJSON(w, result)
}

// replaceNilSlices is needed because encoding/json prints a nil slice as null, and gob turns an empty slice into nil.
func replaceNilSlices(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			replaceNilSlices(field)
		}
	case v.Kind() == reflect.Slice && v.IsNil():
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			replaceNilSlices(v.Index(i))
		}
	}
}

// WrappedJSON is [JSON] in lines of at most width bytes, which give the document when they are concatenated.
// Lines break between values, except inside a value that is longer than a line.
func WrappedJSON[R any](w io.Writer, result R, width int) error {
	var line, out strings.Builder
	if err := JSON(&line, result); err != nil {
		return err
	}
	text := strings.TrimSuffix(line.String(), "\n")
	start, afterComma, inString, escaped := 0, 0, false, false
	for i, r := range text {
		for i+utf8.RuneLen(r)-start > width {
			end := i
			if afterComma > start {
				end = afterComma
			}
			out.WriteString(text[start:end] + "\n")
			start = end
		}
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			inString = !inString
		case r == ',' && !inString:
			afterComma = i + 1
		}
	}
	_, err := fmt.Fprintln(w, out.String()+text[start:])
	return err
}

// table returns rows in aligned columns, without a final newline.
func table(rows [][]string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = textio.Escape(cell)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}

// sentence is fmt.Sprintf with the result made safe for a terminal.
func sentence(format string, args ...any) string { return textio.Escape(fmt.Sprintf(format, args...)) }
