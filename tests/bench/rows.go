package main

import "time"

// The names of the rows.
const (
	burstTime    = "burst, a message"
	diskUse      = "disk, a message"
	pageTime     = "page of 100"
	rareSearch   = "search, rare word"
	commonSearch = "search, common word"
	relayMedian  = "relay p50"
	relayTail    = "relay p99"
	joinTime     = "join 50 x 2,000"
	joinedMemory = "memory when joined"
	attachTime   = "attach"
	splitTime    = "netsplit of 5,000"
	whoTime      = "MODE and WHO"
	whoCommands  = "MODE and WHO, upstream"
	stallWait    = "stalled client, others wait"
	stallGrowth  = "stalled client, growth"

	largePage     = "10M: page"
	largeSlowdown = "10M: page, against 100,000"
	largeAbsent   = "10M: search all, absent word"
	largeRare     = "10M: search all, rare word"
	largeStart    = "10M: start"
	usersMemory   = "1000 users: memory"
	usersTail     = "1000 users: relay p99"
	hostMemory    = "10000 users: memory"
	hostTail      = "10000 users: relay p99"

	upgradeDrops     = "upgrade: connections dropped"
	upgradeRead      = "upgrade: a server waits"
	upgradeDelivered = "upgrade: a device waits"
	upgradeLeft      = "upgrade: old process's memory"
)

// A row is a figure, of which less is better, and all the targets that it has to meet.
type row struct {
	name     string
	workload *workload
	unit     unit
	targets  []target
}

// A target is a share of a peer's figure or, with no peer, a bound in the row's unit.
type target struct {
	most float64
	peer string
}

// A unit's size is in nanoseconds or bytes.
type unit struct {
	name string
	size float64
}

var (
	micros      = unit{"µs", float64(time.Microsecond)}
	millis      = unit{"ms", float64(time.Millisecond)}
	octets      = unit{"B", 1}
	mebibytes   = unit{"MiB", 1 << 20}
	commands    = unit{"commands", 1}
	connections = unit{"connections", 1}
	times       = unit{"times", 1}

	halfOfSoju = target{0.5, sojuName}
)

var (
	history      = &workload{name: "history", run: measureHistory}
	relay        = &workload{name: "relay", run: measureRelay}
	crowd        = &workload{name: "crowd", run: measureCrowd}
	stall        = &workload{name: "stall", run: measureStall}
	largeHistory = &workload{name: "10M", run: measureLargeHistory, alone: true}
	users        = &workload{name: "1000 users", run: population{1000, 1000, 60, usersMemory, usersTail}.measure, alone: true}
	host         = &workload{name: "10000 users", run: population{10_000, 1000, 120, hostMemory, hostTail}.measure, alone: true}
	upgrade      = &workload{name: "upgrade", run: measureUpgrade, alone: true}
)

var rows = append([]row{
	{burstTime, history, micros, []target{{0.25, zncName}}},
	{diskUse, history, octets, []target{{1, zncName}}},
	{pageTime, history, millis, []target{halfOfSoju}},
	{rareSearch, history, millis, []target{{1, sojuName}}},
	{commonSearch, history, millis, []target{halfOfSoju}},
	{relayMedian, relay, millis, []target{halfOfSoju, {1, zncName}}},
	{relayTail, relay, millis, []target{halfOfSoju}},
	{joinTime, crowd, millis, []target{halfOfSoju}},
	{joinedMemory, crowd, mebibytes, []target{{0.5, zncName}}},
	{attachTime, crowd, millis, []target{halfOfSoju}},
	{splitTime, crowd, millis, []target{{0.1, zncName}}},
	{whoTime, crowd, millis, []target{halfOfSoju}},
	{whoCommands, crowd, commands, []target{{most: 0}}},
	{stallWait, stall, millis, []target{{most: 100}}},
	{stallGrowth, stall, mebibytes, []target{{most: 16}}},

	{largePage, largeHistory, millis, nil},
	{largeSlowdown, largeHistory, times, []target{{most: 2}}},
	{largeAbsent, largeHistory, millis, []target{{most: 200}}},
	{largeRare, largeHistory, millis, []target{{most: 200}}},
	{largeStart, largeHistory, millis, []target{{most: 1000}}},
	{usersMemory, users, mebibytes, []target{{most: 300}}},
	{usersTail, users, millis, []target{{most: 10}}},
	{hostMemory, host, mebibytes, []target{{most: 1536}}},
	{hostTail, host, millis, []target{{most: 10}}},
	{upgradeDrops, upgrade, connections, []target{{most: 0}}},
	{upgradeRead, upgrade, millis, []target{{most: 2000}}},
	{upgradeDelivered, upgrade, millis, []target{{most: 2000}}},
	{upgradeLeft, upgrade, mebibytes, nil},
}, cliffRows()...)
