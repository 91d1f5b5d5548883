package chat

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

const (
	maxRows = 200_000
	// maxUnsorted bounds the sorting that is left for the next frame.
	maxUnsorted = 256
)

var errTooManyRows = fmt.Errorf("only the first %d rows are shown", maxRows)

// A Column is one column of a [Table].
type Column struct {
	Title string
	// Share is its part of the width, relative to the other columns'.
	Share int
	// Numeric columns are sorted by the row's number, the greatest first.
	Numeric bool
}

// A Row is one row of a [Table].
type Row struct {
	// Key is what an action on the row acts on: a channel, a nick or a mask.
	Key   string
	Cells []string

	number int64
	// text has the cells in lower case, one a line, and folded has each of its lines.
	text    string
	folded  []string
	removed bool
}

// A Table holds the rows of a reply as they arrive, and a sorted and filtered view of them with a cursor.
type Table struct {
	Title   string
	Columns []Column
	// Loading is set until the reply has ended, and Err is why the table may be incomplete.
	Loading bool
	Err     error
	// SortedBy is the index of a column.
	SortedBy int
	Reversed bool

	rows []Row
	// orders has, for each column, the indexes of the first sorted rows, so that choosing another column sorts nothing.
	orders [][]int32
	sorted int
	// words must all be in a row for it to be visible.
	words   []string
	visible []bool
	// view has the visible rows in order, unless stale is set.
	view  []int32
	stale bool
	// cursor is a place in view. Once the user has moved it, it keeps to its row as others arrive.
	cursor int
	moved  bool
}

func newTable(title string, sortedBy int, columns ...Column) *Table {
	return &Table{Title: title, Columns: columns, SortedBy: sortedBy, orders: make([][]int32, len(columns))}
}

func (t *Table) add(key string, number int64, cells ...string) {
	if len(t.rows) == maxRows {
		t.Err = errTooManyRows
		return
	}
	text := strings.ToLower(strings.Join(cells, "\n"))
	t.rows = append(t.rows, Row{Key: key, Cells: cells, number: number, text: text, folded: strings.Split(text, "\n")})
	t.visible, t.stale = append(t.visible, t.passes(&t.rows[len(t.rows)-1])), true
	if len(t.rows)-t.sorted >= maxUnsorted {
		t.sortNew()
	}
}

func (t *Table) remove(key string) {
	for i := range t.rows {
		if t.rows[i].Key == key {
			t.rows[i].removed, t.visible[i], t.stale = true, false, true
		}
	}
	t.refresh()
}

func (t *Table) passes(r *Row) bool {
	for _, word := range t.words {
		if !strings.Contains(r.text, word) {
			return false
		}
	}
	return !r.removed
}

// sortNew merges the rows that have arrived into each column's order.
func (t *Table) sortNew() {
	var fresh []int32
	for ; t.sorted < len(t.rows); t.sorted++ {
		fresh = append(fresh, int32(t.sorted)) //nolint:gosec // maxRows bounds it
	}
	for c, column := range t.Columns {
		compare := func(i, j int32) int {
			a, b := &t.rows[i], &t.rows[j]
			if column.Numeric {
				return cmp.Or(cmp.Compare(b.number, a.number), cmp.Compare(i, j))
			}
			return cmp.Or(strings.Compare(a.folded[c], b.folded[c]), cmp.Compare(i, j))
		}
		slices.SortFunc(fresh, compare)
		end := len(t.orders[c])
		t.orders[c] = append(t.orders[c], fresh...)
		order := t.orders[c]
		for before, row := range slices.Backward(fresh) {
			at := sort.Search(end, func(i int) bool { return compare(order[i], row) > 0 })
			copy(order[at+before+1:], order[at:end])
			order[at+before], end = row, at
		}
	}
}

func (t *Table) refresh() {
	if !t.stale {
		return
	}
	selected := int32(-1)
	if t.moved && t.cursor < len(t.view) {
		selected = t.view[t.cursor]
	}
	t.sortNew()
	t.view, t.stale = t.view[:0], false
	for _, i := range t.orders[t.SortedBy] {
		if t.visible[i] {
			t.view = append(t.view, i)
		}
	}
	if t.Reversed {
		slices.Reverse(t.view)
	}
	if at := slices.Index(t.view, selected); at >= 0 {
		t.cursor = at
	}
	t.cursor = max(min(t.cursor, len(t.view)-1), 0)
}

// Filter shows only the rows that have every word of text, in any case.
func (t *Table) Filter(text string) {
	words := strings.Fields(strings.ToLower(text))
	if slices.Equal(words, t.words) {
		return
	}
	t.words, t.stale, t.cursor, t.moved = words, true, 0, false
	for i := range t.rows {
		t.visible[i] = t.passes(&t.rows[i])
	}
	t.refresh()
}

// Sort orders the rows by a column, and returns the cursor to the top.
func (t *Table) Sort(column int, reversed bool) {
	t.SortedBy, t.Reversed, t.stale, t.cursor, t.moved = column, reversed, true, 0, false
	t.refresh()
}

// Len returns the number of rows that pass the filter.
func (t *Table) Len() int {
	t.refresh()
	return len(t.view)
}

// At returns one of the rows that [Table.Len] has just counted.
func (t *Table) At(i int) *Row { return &t.rows[t.view[i]] }

// Cursor returns the place of the selected row.
func (t *Table) Cursor() int { return t.cursor }

// Move moves the cursor down, or up if by is negative.
func (t *Table) Move(by int) {
	last := t.Len() - 1
	t.cursor, t.moved = max(min(t.cursor+by, last), 0), true
}

// Selected returns the row at the cursor as it was last shown, or nil.
func (t *Table) Selected() *Row {
	if t.cursor >= len(t.view) {
		return nil
	}
	return t.At(t.cursor)
}
