// Package networks tests the sluice binary, with its default settings, against
// the server software of the large networks and every other server in the rig.
//
// The servers keep their flood limits, so the slowest tests take minutes, nearly
// all of it waiting. To run one scenario on one server:
//
//	go test ./tests/networks -run 'Scenarios/paste/solanum'
package networks
