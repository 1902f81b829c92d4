// Command bench puts load on the built bothy and prints each figure beside a
// reference from the same run. It fails if the server loses, repeats or changes
// anything that it acknowledged; a missed speed target is only printed.
// docs/operations/performance.md describes the methods.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// scenario is one group of figures. Each lives in the file of its name.
type scenario struct {
	name, title string
	measure     func(context.Context, *rig) error
	// onRequest keeps a slow scenario out of the default selection.
	onRequest bool
}

var scenarios = []scenario{
	{name: "typed", title: "messages as browsers write and read them", measure: measureTyped},
	{name: "inbox", title: "drafts, read states, and a page of a long inbox", measure: measureInbox},
	{name: "send", title: "each client sends as soon as it has its answer", measure: measureSend},
	{name: "hooks", title: "deliveries to hooks that start no agent, against plain sends", measure: measureHooks},
	{name: "mcp", title: "a tool of /mcp, against the REST request for the same messages", measure: measureMCP},
	{name: "fanout", title: "from the scheduled time of a send to its receipt on a socket", measure: measureFanout},
	{name: "queries", title: "what more sockets cost the database", measure: measureQueries},
	{name: "rights", title: "the slowest delivery of a message right after a change", measure: measureRights},
	{name: "idle", title: "resident memory of the server process", measure: measureIdle},
	{name: "upload", title: "a large file from announcement to servable, scan off", measure: measureUpload},
	{name: "photos", title: "from the upload of large photos to their thumbnails, scan off", measure: measurePhotos},
	{name: "extract", title: "a document from servable until its text is fetched", measure: measureExtract},
	{name: "mention", title: "from a mention to the return of the agent's poll", measure: measureMention},
	{name: "schedules", title: "from the time of a schedule to the agent's poll", measure: measureSchedules},
	{name: "push", title: "from a mention to its push, and sends beside a crowd's pushes", measure: measurePush},
	{name: "progress", title: "a reply that is streamed to watchers on two nodes", measure: measureProgress},
	{name: "import", title: "a Slack export beside people who chat, against plain sends", measure: measureImport},
	{name: "export", title: "the export of a channel beside people who chat", measure: measureExport},
	{name: "retention", title: "the removal of a channel's history beside people who chat", measure: measureRetention},
	{name: "burst", title: "very many clients at once", measure: measureBurst},
	{
		name:      "documents",
		title:     "search in the text of files, against a tenth of them",
		measure:   measureDocuments,
		onRequest: true,
	},
	{
		name:      "operations",
		title:     "every operation, against an instance with a tenth of everything",
		measure:   measureOperations,
		onRequest: true,
	},
}

func main() {
	o, err := parseOptions(os.Args[1:], os.Environ(), os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	// With SIGPIPE, `make bench | head` cleans up too.
	ctx, stop := signal.NotifyContext(
		context.Background(),
		os.Interrupt,
		syscall.SIGTERM,
		syscall.SIGHUP,
		syscall.SIGPIPE,
	)
	err = run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	began := time.Now()
	r, err := startRig(ctx, o, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.printHeader(ctx); err != nil {
		return err
	}
	for _, s := range o.scenarios {
		fmt.Fprintf(out, "\n%s: %s\n", s.name, s.title)
		if err := s.run(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		r.report.flush()
	}
	fmt.Fprintf(out, "\n%d targets met, %d missed, in %s. All that was acknowledged was stored and delivered.\n",
		r.report.met, r.report.missed, time.Since(began).Round(time.Second))
	return nil
}

func (s scenario) run(ctx context.Context, r *rig) error {
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, fmt.Errorf("not done within the -timeout of %s", r.timeout))
	defer cancel()
	err := s.measure(ctx, r)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx) // err only says that a connection was closed.
	}
	return err
}

// pause sleeps until d has passed or ctx has ended.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// patience turns something lost into an error.
const patience = 2 * time.Minute

// await asks until done says yes.
func await(ctx context.Context, what string, done func() (bool, error)) error {
	const interval = 10 * time.Millisecond
	for began := time.Now(); time.Since(began) < patience; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := pause(ctx, interval); err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %s for %s", patience, what)
}
