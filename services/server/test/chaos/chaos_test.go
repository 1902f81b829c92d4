//go:build chaos

package chaos_test

import (
	"flag"
	"testing"
)

var (
	seedFlag   = flag.Uint64("seed", 1, "decides the faults, their order and their lengths")
	faultsFlag = flag.Int("faults", 50, "how many faults to inject")
)

func TestChaos(t *testing.T) {
	c, people := survive(t, *seedFlag, *faultsFlag)
	requireRulesHold(t, c, people.record)
}
