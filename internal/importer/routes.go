package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/internal/accounts"
)

var errNoNetwork = errors.New("its path does not show its network; import it separately, with --network")

// A source is the network that a log's path names, and its user if a znc.conf chose one.
type source struct{ user, network string }

func sourceOf(f logFile) source {
	s := source{network: cmp.Or(accounts.Slug(f.Network), f.Network)}
	if f.root.znc.isWhole() {
		s.user = f.User
	}
	return s
}

// A route is where the logs of a source go, or why they go nowhere.
type route struct {
	to  storeRecords
	err error
	// required is set if the command named one of the files itself.
	required bool
}

type routes map[source]*route

func (rs routes) add(f logFile) {
	s := sourceOf(f)
	if rs[s] == nil {
		rs[s] = &route{to: storeRecords{Buffer: f.Buffer}}
	}
	rs[s].required = rs[s].required || f.wasNamed()
}

// resolve finds each source's network, and returns those that were chosen for being their user's only one.
func (rs routes) resolve(ctx context.Context, im Import) (only []string, err error) {
	sources := slices.SortedFunc(maps.Keys(rs), func(a, b source) int {
		return cmp.Or(strings.Compare(a.user, b.user), strings.Compare(b.network, a.network)) // a nameless network last
	})
	named := len(slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.network == "" }))
	if im.Network != "" && named > 1 && slices.ContainsFunc(im.Paths, isDir) {
		return nil, fmt.Errorf("these are the logs of %d networks; leave out --network to match them by name, or import one network's at a time", named)
	}
	anyFound := false
	for _, s := range sources {
		route := rs[s]
		route.to.User, route.to.Network = cmp.Or(s.user, im.User), cmp.Or(im.Network, s.network)
		// A znc.conf lists its networks, so a log that names another is not of the one that remains.
		route.to.OrOnlyNetwork = im.Network == "" && (s.user != "" && s.network == "" || s.user == "" && (len(sources) == 1 || named == 1 && s.network != ""))
		var stored storedRecords
		switch stored, route.err = im.run.addRecords(ctx, route.to); {
		case route.err != nil && route.to.Network == "" && len(sources) > 1:
			route.err = errNoNetwork
		case route.err == nil && !strings.EqualFold(stored.Network, route.to.Network):
			only = append(only, strings.TrimPrefix(s.user+"/"+stored.Network, "/"))
		}
		if route.err != nil && route.required {
			return nil, route.err
		}
		anyFound = anyFound || route.err == nil || s.user != ""
	}
	if !anyFound && len(sources) > 0 {
		return nil, rs[sources[0]].err
	}
	return slices.Compact(only), nil
}

// destination returns an empty batch for f's buffer.
func (rs routes) destination(f logFile) (storeRecords, error) {
	route := rs[sourceOf(f)]
	if route == nil {
		return storeRecords{}, errors.New("it appeared during the import; import again")
	}
	batch := route.to
	batch.Buffer = f.Buffer
	return batch, route.err
}
