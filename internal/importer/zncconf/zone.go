package zncconf

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

var fixedOffset = regexp.MustCompile(`^([A-Za-z]{3,})([-+]?)(\d\d?)(?::(\d\d))?$`)

// Location returns the zone in which ZNC writes times for a user's Timezone.
func Location(timezone string) (*time.Location, error) {
	match := fixedOffset.FindStringSubmatch(timezone)
	if match == nil {
		zone, err := time.LoadLocation(timezone)
		if err != nil {
			return nil, fmt.Errorf("the Timezone %q in znc.conf is not known", timezone)
		}
		return zone, nil
	}
	hours, _ := strconv.Atoi(match[3])
	minutes, _ := strconv.Atoi(match[4]) // zero if there are none
	east := (hours*60 + minutes) * 60
	// The C library counts hours to the west. ZNC reverses a sign that follows GMT, and no other.
	if reversed := match[1] == "GMT" && match[2] != ""; (match[2] == "-") == reversed {
		east = -east
	}
	return time.FixedZone(timezone, east), nil
}
