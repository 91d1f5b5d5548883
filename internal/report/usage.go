package report

import (
	"strconv"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/upload"
)

// Usages returns the table of "user usage".
func Usages(list admin.Usages) string {
	rows := [][]string{{"USER", "NETWORKS", "CONNECTED", "CHANNELS", "DEVICE CONNECTIONS", "HISTORY", "UPLOADS"}}
	for _, u := range list.Users {
		rows = append(rows, []string{
			u.Name, strconv.Itoa(u.Networks), strconv.Itoa(u.Connected), strconv.Itoa(u.Channels), strconv.Itoa(u.Connections),
			upload.FormatSize(u.HistoryBytes), upload.FormatSize(u.UploadBytes),
		})
	}
	return table(rows)
}

// Buffers returns the table of "buffers".
func Buffers(list admin.Buffers) string {
	if len(list.Buffers) == 0 {
		return "There is no history yet."
	}
	rows := [][]string{{"NETWORK", "BUFFER", "LATEST (UTC)"}}
	for _, b := range list.Buffers {
		rows = append(rows, []string{b.Network, b.Name, b.Latest.UTC().Format(time.DateTime)})
	}
	return table(rows)
}
