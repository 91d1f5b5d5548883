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
	count, rate, seconds := scaled(p.users), scaled(2000), max(scaled(p.seconds), 10)
	sessions, messages, err := s.populate(ctx, count, scaled(p.devices), rate*seconds/count)
	if err != nil {
		return err
	}
	var delays []float64
	peak, err := s.bouncer.peakMemory(func() (err error) {
		delays, err = relayDelays(sessions, messages, rate)
		return err
	})
	if err == nil {
		err = checkJoined(ctx, s.bouncer.data)
	}
	if err == nil {
		s.figures[p.memory], s.figures[p.tail] = peak, percentile(delays, 99)
	}
	return err
}

func scaled(n int) int { return max(int(float64(n)**userShare), 1) }

func userName(i int) string {
	if i == 0 {
		return firstUser
	}
	return fmt.Sprint("user", i)
}

// populate brings the users up to a count, of whom the first have devices, and returns so many messages for each.
func (s *setup) populate(ctx context.Context, count, devices, each int) (sessions []session, messages [][]message, _ error) {
	control, err := admin.Connect(ctx, s.bouncer.data)
	if err != nil {
		return nil, nil, err
	}
	defer control.Close()
	sessions, messages = make([]session, count), make([][]message, count)
	for i := range sessions {
		if sessions[i] = s.session; i > 0 {
			if sessions[i], err = s.addUser(ctx, control, userName(i), i < devices); err != nil {
				return nil, nil, err
			}
		}
		// Nobody is in two channels, or known to two users.
		channels := newChannels(s.generate.people(userChannels*channelMembers), userChannels, channelMembers)
		if added := sessions[i]; added.device == nil {
			added.upstream.send(added.upstream.joinLines(channels, s.generate.stamp()))
		} else if _, err := added.join(channels, s.generate.stamp()); err != nil {
			return nil, nil, err
		}
		messages[i] = s.generate.messages(channels, each, usualLength)
		if (i+1)%1000 == 0 {
			log.Printf("%d users have joined", i+1)
		}
	}
	// This is time for the MODE and WHO that follow each join.
	err = delay.Sleep(ctx, 5*settleTime)
	// Collecting our own copy of all those people would add to the delays.
	for _, added := range sessions {
		added.upstream.forgetChannels()
	}
	runtime.GC()
	return sessions, messages, err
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
	network := admin.AddNetwork{NetworkName: admin.NetworkName{User: name, Name: "test"}, Values: s.server.settings}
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
func checkJoined(ctx context.Context, dir string) error {
	control, err := admin.Connect(ctx, dir)
	if err != nil {
		return err
	}
	defer control.Close()
	list, err := admin.Run(ctx, control, admin.ListUsage{})
	for _, u := range list.Users {
		if u.Connected != 1 || u.Channels != userChannels {
			return fmt.Errorf("%s has %d networks connected, and %d channels", u.Name, u.Connected, u.Channels)
		}
	}
	return err
}
