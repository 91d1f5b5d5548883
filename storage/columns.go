package storage

import (
	"encoding/binary"
	"strings"
)

// A block is stored by column, which compresses better than by record: first the numbers of
// all its records, and then each of their string fields.
const (
	originColumn = iota
	idColumn
	tagsColumn
	lineColumn
	// textColumn has the end of the line, for a record whose flags include splitFlag.
	textColumn
	columnCount

	splitFlag = 0x1000
)

// cells returns r's string for each column.
func (r *Record) cells() [columnCount]string {
	var text string
	if r.Kind == Chat {
		text = r.Text()
	}
	return [...]string{r.Origin, r.ID, r.Tags, r.Line[:len(r.Line)-len(text)], text}
}

// writeColumns encodes records, and passes them to write in pieces that each hold one kind of data.
func writeColumns(records []Record, write func(piece []byte)) {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	b := (*buf)[:0]
	var previous SortKey
	for i := range records {
		r := &records[i]
		b = binary.AppendVarint(binary.AppendVarint(b, int64(r.Seq-previous.Seq)), int64(r.Time-previous.Time))
		previous = r.SortKey()
	}
	write(b)

	b = b[:0]
	cells := make([][columnCount]string, 0, blockRecords)
	for i := range records {
		flags := records[i].flags()
		cells = append(cells, records[i].cells())
		if cells[i][textColumn] != "" {
			flags |= splitFlag
		}
		b = appendUints(b, flags)
	}
	for column := range columnCount {
		for i := range cells {
			if size := len(cells[i][column]); size > 0 || column != textColumn {
				b = appendUints(b, uint64(size))
			}
		}
	}
	write(b)

	for column := range columnCount {
		b = b[:0]
		for i := range cells {
			b = append(b, cells[i][column]...)
		}
		write(b)
	}
	*buf = b
}

// readColumns fills records from what [writeColumns] wrote. If wanted is not nil,
// it may leave out those that it rules out, and returns the rest.
func readColumns(plain []byte, records []Record, wanted *matcher) ([]Record, error) {
	var bounds cellBounds
	columns, err := readNumbers(plain, records, &bounds)
	if err != nil {
		return nil, err
	}
	var kept strings.Builder // so that all the strings are one allocation
	if wanted == nil {
		kept.Grow(len(plain))
	}
	n := 0
	for i := range records {
		start, end := bounds[textColumn][i], bounds[textColumn][i+1]
		if wanted != nil && wanted.rulesOut(&records[i], columns[textColumn][start:end]) {
			continue
		}
		var cells [columnCount][]byte
		for c := range cells {
			cells[c] = columns[c][bounds[c][i]:bounds[c][i+1]]
		}
		keep := func(cell, more []byte) string {
			start := kept.Len()
			kept.Write(cell)
			kept.Write(more)
			return kept.String()[start:]
		}
		records[n] = records[i]
		r := &records[n]
		r.Origin, r.ID, r.Tags = keep(cells[originColumn], nil), keep(cells[idColumn], nil), keep(cells[tagsColumn], nil)
		r.Line = keep(cells[lineColumn], cells[textColumn])
		n++
	}
	return records[:n], nil
}

// cellBounds holds, for each column, where each record's cell begins, and where the last ends.
type cellBounds [columnCount][blockRecords + 1]uint32

// readNumbers fills in the numbers of records and the bounds of their cells, and returns the columns.
func readNumbers(plain []byte, records []Record, bounds *cellBounds) (columns [columnCount][]byte, err error) {
	d := decoder{rest: plain}
	var previous SortKey
	for i := range records {
		r := &records[i]
		r.Seq, r.Time = previous.Seq+Seq(d.int()), previous.Time+Millis(d.int())
		previous = r.SortKey()
	}
	var split [blockRecords]bool
	for i := range records {
		flags := d.uint()
		records[i].setFlags(flags)
		split[i] = flags&splitFlag != 0
	}
	for column := range bounds {
		var end uint32
		for i := range records {
			if column != textColumn || split[i] {
				end += uint32(min(d.uint(), maxBlockSize+1)) // too large for take, and too small to overflow
			}
			bounds[column][i+1] = end
		}
	}
	for column := range bounds {
		columns[column] = d.take(uint64(bounds[column][len(records)]))
	}
	if d.err != nil || d.more() {
		return columns, errBadBlock
	}
	return columns, nil
}

// readIDs calls visit with the id of each of count records, and returns the key of the first.
// plain may end after the column of ids. It passes over the numbers that it does not need.
func readIDs(plain []byte, count int, visit func(id []byte)) (first SortKey, err error) {
	d := decoder{rest: plain}
	first.Seq, first.Time = Seq(d.int()), Millis(d.int())
	d.skipUints(2 * (count - 1))
	texts, origins := 0, uint64(0)
	for range count {
		if d.uint()&splitFlag != 0 {
			texts++
		}
	}
	for range count {
		origins += d.uint()
	}
	sizes := d
	d.skipUints((textColumn-idColumn)*count + texts)
	d.take(origins)
	for range count {
		visit(d.take(sizes.uint()))
	}
	if d.err != nil {
		return first, errBadBlock
	}
	return first, nil
}
