// Package released holds types to the gob formats that they have been released in.
package released

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// Add is set when a test is to add to its fixtures what a release has added to a format. It never removes anything.
var Add = flag.Bool("add-released", false, "add new fields and files to the fixtures of released formats")

// Fields fails the test if the types of values have lost a field that is listed in a file, or have
// one that is not. gob matches fields by name and silently skips the rest, so nothing else would show a rename.
func Fields(t *testing.T, path string, values ...any) {
	t.Helper()
	var have []string
	for i, value := range values {
		have = appendFields(have, fmt.Sprint(i), reflect.TypeOf(value))
	}
	text, _ := os.ReadFile(path) // without it, every field is new
	want := strings.Fields(string(text))
	for _, field := range want {
		if !slices.Contains(have, field) {
			t.Errorf("%s has been released, and is gone", field)
		}
	}
	added := slices.DeleteFunc(have, func(field string) bool { return slices.Contains(want, field) })
	if *Add {
		File(t, path, func() []byte { return nil })
		if err := os.WriteFile(path, []byte(strings.Join(append(want, added...), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("%s lacks %v; run the test with -add-released", path, added)
	}
}

func appendFields(fields []string, path string, typ reflect.Type) []string {
	switch typ.Kind() {
	case reflect.Pointer:
		return appendFields(fields, path, typ.Elem())
	case reflect.Slice:
		return appendFields(fields, path+"[]", typ.Elem())
	case reflect.Map:
		return appendFields(fields, path+"["+typ.Key().Kind().String()+"]", typ.Elem())
	case reflect.Struct:
		if typ == reflect.TypeFor[time.Time]() {
			return append(fields, path+":time")
		}
		for field := range typ.Fields() {
			if field.IsExported() {
				fields = appendFields(fields, path+"."+field.Name, field.Type)
			}
		}
		return fields
	default:
		return append(fields, path+":"+typ.Kind().String())
	}
}

// File returns a fixture. With [Add], one that is missing is first made by write.
func File(t *testing.T, path string, write func() []byte) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil && *Add {
		if data, err = write(), os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, data, 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}
