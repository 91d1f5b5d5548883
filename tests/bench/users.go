package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/delay"
)

// Each user has a network with userChannels channels of channelMembers.
const userChannels, channelMembers = 10, 100

var userShare = flag.Float64("user-share", 1, "try the workloads of many users with this `SHARE` of their users, devices, traffic and time")

// A population is the users of a workload, of whom the first have a device each.
type population struct {
	users, devices int
	// seconds is how long the traffic lasts, which must take in more than one checkpoint.
	seconds int
	// memory and tail name its rows.
	memory, tail string
}

// measure takes the most memory that the traffic needs, checkpoints included.
// All users get the same share of the traffic, and those with a device show its delay.
func (p population) measure(ctx context.Context, s *setup) error {
	scaled := func(n int) int { return max(int(float64(n)**userShare), 1) }
	userCount, rate, seconds := scaled(p.users), scaled(2000), max(scaled(p.seconds), 10)
	control, err := admin.Connect(ctx, s.bouncer.data)
	if err != nil {
		return err
	}
	defer control.Close()

	sessions, messages := make([]session, userCount), make([][]message, userCount)
	for i := range sessions {
		if sessions[i] = s.session; i > 0 {
			if sessions[i], err = s.addUser(ctx, control, fmt.Sprint("user", i), i < scaled(p.devices)); err != nil {
				return err
			}
		}
		// Nobody is in two channels, or known to two users.
		channels := newChannels(s.generate.people(userChannels*channelMembers), userChannels, channelMembers)
		if each := sessions[i]; each.device == nil {
			each.upstream.send(each.upstream.joinLines(channels, s.generate.stamp()))
		} else if _, err := each.join(channels, s.generate.stamp()); err != nil {
			return err
		}
		messages[i] = s.generate.messages(channels, rate*seconds/userCount, usualLength)
		if (i+1)%1000 == 0 {
			log.Printf("%d users have joined", i+1)
		}
	}
	// This is time for the MODE and WHO that follow each join.
	if err := delay.Sleep(ctx, 5*settleTime); err != nil {
		return err
	}
	// Collecting our own copy of all those people would add to the delays.
	for _, each := range sessions {
		each.upstream.forgetChannels()
	}
	runtime.GC()

	var delays []float64
	peak, err := s.bouncer.peakMemory(func() (err error) {
		delays, err = relayDelays(sessions, messages, rate)
		return err
	})
	if err == nil {
		err = checkJoined(ctx, control)
	}
	if err == nil {
		s.figures[p.memory], s.figures[p.tail] = peak, percentile(delays, 99)
	}
	return err
}

// addUser adds a user with a network. One without a device needs no password, whose hash would take most of the time.
func (s *setup) addUser(ctx context.Context, control *admin.Runner, name string, withDevice bool) (session, error) {
	user := admin.AddUser{Name: name, Outside: true}
	if withDevice {
		user = admin.AddUser{Name: name, Password: password}
	}
	if _, err := admin.Run(ctx, control, user); err != nil {
		return session{}, err
	}
	network := admin.AddNetwork{NetworkName: admin.NetworkName{User: name, Name: "test"}, Values: admin.Values{"url": {"irc://" + s.bouncer.server}}}
	if _, err := admin.Run(ctx, control, network); err != nil {
		return session{}, err
	}
	if withDevice {
		return s.connect(ctx, name)
	}
	u, err := receive(ctx, s.server.arrivals)
	return session{upstream: u}, err
}

// checkJoined shows that every user is connected and in their channels, which nothing else does for those without a device.
func checkJoined(ctx context.Context, control *admin.Runner) error {
	list, err := admin.Run(ctx, control, admin.ListUsage{})
	for _, u := range list.Users {
		if u.Connected != 1 || u.Channels != userChannels {
			return fmt.Errorf("%s has %d networks connected, and %d channels", u.Name, u.Connected, u.Channels)
		}
	}
	return err
}
