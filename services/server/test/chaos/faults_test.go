package chaos_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/bothy/services/server/test/outage"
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

// manner says how a fault is staged.
type manner int

const (
	// passing faults are healed after a moment.
	passing manner = iota
	// lasting faults are healed only after the cluster has got over them by itself.
	lasting
	// solitary faults are lasting, and meet no other.
	solitary
)

type fault struct {
	name   string
	part   int
	manner manner
	inject func() (heal func())
}

func (m *team) faults() []fault {
	c := m.cluster
	return []fault{
		{"kill api", firstAPI, passing, kill(c.apis[0])},
		{"kill api", secondAPI, passing, kill(c.apis[1])},
		{"kill worker", firstWorker, passing, kill(c.workers[0])},
		{"kill worker", secondWorker, passing, kill(c.workers[1])},
		{"kill PostgreSQL", database, passing, func() func() { return c.postgres.Kill() }},
		{"restart PostgreSQL", database, passing, func() func() {
			c.postgres.Stop()
			return c.postgres.Start
		}},
		{"stop clamd", scanner, passing, func() func() {
			c.clamd.Stop()
			return c.clamd.Start
		}},
		{"stop store", store, passing, c.toStore.Stop},
		{"cut database", databaseLink, passing, c.toDatabase.Stop},
		{"cut clients", clientLink, passing, c.front.Stop},
		{"lose database answers", databaseLink, passing, c.toDatabase.LoseAnswers},
		{"lose store answers", store, passing, c.toStore.LoseAnswers},
		{"lose clamd answers", scanner, passing, c.toScanner.LoseAnswers},
		{"lose api answers", clientLink, passing, c.front.LoseAnswers},
		{"silence database", databaseLink, lasting, silence(c.toDatabase)},
		{"silence store", store, lasting, silence(c.toStore)},
		{"freeze api", firstAPI, lasting, c.freeze(c.apis[0])},
		{"freeze worker", firstWorker, lasting, c.freeze(c.workers[0])},
		{"freeze PostgreSQL", database, passing, m.freezePostgres},
		{"read-only database", database, passing, m.makeReadOnly},
		{"fail over in sync", database, lasting, m.failOverInSync},
		{"fail over lagging", database, solitary, m.failOverLagging},
	}
}

func kill(server *program.Server) func() func() {
	return func() func() {
		server.Kill()
		return server.Start
	}
}

// silence has nothing to heal: those connections stay silent, and new ones work.
func silence(relay *outage.Relay) func() func() {
	return func() func() {
		relay.Silence()
		return func() {}
	}
}

// freeze tries several times to catch the process while it holds locks, which it does only for moments.
func (c *cluster) freeze(server *program.Server) func() func() {
	const tries, settle = 60, 50 * time.Millisecond
	return func() (thaw func()) {
		for try := 1; ; try++ {
			thaw = outage.Freeze(c.t, server.PID())
			time.Sleep(settle)
			ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
			var locked bool
			err := c.db.QueryRow(ctx, `
				SELECT EXISTS (SELECT FROM pg_stat_activity
				WHERE backend_xid IS NOT NULL AND state = 'idle in transaction'
					AND state_change < now() - $1::interval)`,
				settle).Scan(&locked)
			cancel()
			if locked {
				c.frozenWithLocks++
			}
			// Another fault may have taken the database away.
			if locked || err != nil || try == tries {
				return thaw
			}
			thaw()
			time.Sleep(settle / 2)
		}
	}
}

// injectFaults goes through all faults in shuffled order, again and again, with
// up to three at a time. It returns how often each kind came.
func (m *team) injectFaults(seed uint64, total int) map[string]int {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It has to be repeatable.
	counts := map[string]int{}
	var deck []fault
	for total > 0 {
		var round []fault
		for range min(total, 1+random.IntN(3)) {
			if len(deck) == 0 {
				deck = m.faults()
				random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			}
			next := deck[0]
			if slices.ContainsFunc(round, next.excludes) {
				break
			}
			round, deck = append(round, next), deck[1:]
			counts[next.name]++
			total--
		}
		m.strike(round, random)
	}
	return counts
}

func (f fault) excludes(other fault) bool {
	return f.part == other.part || f.manner == solitary || other.manner == solitary
}

// strike injects the faults of one round, and heals them.
func (m *team) strike(round []fault, random *rand.Rand) {
	pause := func(least, most time.Duration) { time.Sleep(least + time.Duration(random.Int64N(int64(most-least)))) }
	pause(time.Second, 3*time.Second)
	m.cluster.requireAlive()
	heals := map[int]func(){}
	var names []string
	for _, f := range round {
		m.cluster.t.Log(time.Now().Format(time.TimeOnly), f.name)
		heals[f.part], names = f.inject(), append(names, f.name)
		pause(0, 500*time.Millisecond)
	}
	pause(200*time.Millisecond, 2*time.Second)
	slices.SortFunc(round, func(a, b fault) int { return cmp.Compare(a.part, b.part) })
	var late []func()
	for _, f := range round {
		if f.manner == passing {
			heals[f.part]()
		} else {
			late = append(late, heals[f.part])
		}
	}
	if len(late) > 0 {
		m.expectRecovery(strings.Join(names, ", "), recoveryLimit)
	}
	for _, heal := range late {
		heal()
	}
}
