package chaos_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"example.com/bothy/services/server/client"
)

// Each file starts with a label of its own, by which it is known on its way to clamd.
var labelPattern = regexp.MustCompile(`file [0-9a-f-]{36}`)

type upload struct {
	id      client.ID
	label   string
	sha256  [sha256.Size]byte
	malware bool
}

type seenEvent struct {
	Seq int64
	ID  client.ID
}

// record is what the clients were told, kept outside the cluster.
type record struct {
	sync.Mutex
	// from is the end of the log when the readers began.
	from int64
	// messages holds each acknowledged message, and triggers those that ask for a run.
	messages []client.Message
	triggers []client.ID
	uploads  []upload
	// events holds what each reader got, in the order of arrival.
	events map[string][]seenEvent
	// executions counts how often an agent began the work of a run.
	executions map[client.ID]int
	downloads  int
	// unchecked lists downloads that should have been refused, and wrong those with other bytes.
	unchecked, wrong []string
	// refusals are answers that neither succeed nor say "later".
	refusals []string
	// lastPutOff describes the latest request that had to be repeated.
	lastPutOff string
}

func (r *record) note(change func()) {
	r.Lock()
	defer r.Unlock()
	change()
}

func (r *record) refused(what string, err error) {
	r.note(func() { r.refusals = append(r.refusals, fmt.Sprintf("%s: %v", what, err)) })
}

func (r *record) hasSomeOfEach() (has bool) {
	r.note(func() {
		// Uploads overlap, so their number alone does not say that one was malware.
		malware := slices.ContainsFunc(r.uploads, func(u upload) bool { return u.malware })
		has = len(r.executions) > 1 && len(r.uploads) > malwareEvery && malware && r.downloads > 0
	})
	return has
}
