package chaos_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/test/program"
)

// The parts of a cluster, in the order in which they are healed: a process does not start without its database.
const (
	database = iota
	databaseLink
	store
	scanner
	clientLink
	firstAPI
	secondAPI
	firstWorker
	secondWorker
)

type fault struct {
	name   string
	part   int
	inject func() (heal func())
}

func (c *cluster) faults() []fault {
	return []fault{
		{"kill api", firstAPI, kill(c.apis[0])},
		{"kill api", secondAPI, kill(c.apis[1])},
		{"kill worker", firstWorker, kill(c.workers[0])},
		{"kill worker", secondWorker, kill(c.workers[1])},
		{"kill PostgreSQL", database, c.killPostgres},
		{"restart PostgreSQL", database, func() func() {
			require.NoError(c.t, c.postgres.Close())
			return c.startPostgres
		}},
		{"stop clamd", scanner, func() func() {
			c.clamd.Stop()
			return c.clamd.Start
		}},
		{"stop store", store, c.toStore.stop},
		{"cut database", databaseLink, c.toDatabase.stop},
		{"cut clients", clientLink, c.front.stop},
		{"lose database answers", databaseLink, c.toDatabase.loseAnswers},
		{"lose store answers", store, c.toStore.loseAnswers},
		{"lose clamd answers", scanner, c.toScanner.loseAnswers},
		{"lose api answers", clientLink, c.front.loseAnswers},
	}
}

func kill(server *program.Server) func() func() {
	return func() func() {
		server.Kill()
		return server.Start
	}
}

func (p *proxy) stop() (heal func()) {
	p.down.Store(true)
	p.cut()
	return func() { p.down.Store(false) }
}

func (p *proxy) loseAnswers() (heal func()) {
	p.lossy.Store(true)
	return func() { p.lossy.Store(false) }
}

// injectFaults goes through all faults in shuffled order, again and again, with
// up to three at a time. It returns how often each kind came.
func (c *cluster) injectFaults(seed uint64, total int) map[string]int {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It has to be repeatable.
	pause := func(least, most time.Duration) { time.Sleep(least + time.Duration(random.Int64N(int64(most-least)))) }
	counts := map[string]int{}
	var deck []fault
	for total > 0 {
		pause(time.Second, 3*time.Second)
		c.requireAlive()
		var active []fault
		heals := map[int]func(){}
		for range min(total, 1+random.IntN(3)) {
			if len(deck) == 0 {
				deck = c.faults()
				random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			}
			next := deck[0]
			if heals[next.part] != nil {
				break
			}
			heals[next.part], active, deck = next.inject(), append(active, next), deck[1:]
			counts[next.name]++
			total--
			pause(0, 500*time.Millisecond)
		}
		pause(200*time.Millisecond, 2*time.Second)
		slices.SortFunc(active, func(a, b fault) int { return cmp.Compare(a.part, b.part) })
		for _, healed := range active {
			heals[healed.part]()
		}
	}
	return counts
}
