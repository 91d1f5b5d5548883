package admin

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"example.com/sluice/internal/textio"
)

func (env Env) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(env.Out, format+"\n", args...)
	return err
}

// report returns err, or if there is none prints what was done.
func (env Env) report(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return env.printf(format, args...)
}

// table prints rows in aligned columns.
func (env Env) table(rows [][]string) error {
	w := tabwriter.NewWriter(env.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = textio.Escape(cell)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}
