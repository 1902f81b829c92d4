package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// options are the flags, and the variables that the server inherits.
type options struct {
	bothy, baseline, postgres, dir, log string
	scenarios                           []scenario
	env                                 []string

	duration, timeout time.Duration
	runs              int
	fileBytes         int64
	megapixels        int

	clients, burstClients, rate, sockets, idleSockets int
	pieces, people, channels, messages, documents     int
	schedules, imported                               int

	// calls selects what operations times, and worst is how many it lists.
	calls regexp.Regexp
	worst int
}

func parseOptions(args, environ []string, usage io.Writer) (options, error) {
	var o options
	for _, variable := range environ {
		if strings.HasPrefix(variable, "BOTHY_") || strings.HasPrefix(variable, "GO") {
			o.env = append(o.env, variable)
		}
		if dir, ok := strings.CutPrefix(variable, "BOTHY_DATABASE__BIN_DIR="); ok {
			o.postgres = dir
		}
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	only := flags.String("only", "",
		"scenarios, separated by commas: "+scenarioNames()+" (default all but documents and operations)")
	flags.TextVar(&o.calls, "calls", regexp.MustCompile(""), "regular expression for the calls that operations times")
	flags.StringVar(&o.bothy, "bothy", "bin/bothy", "the program to measure")
	flags.StringVar(&o.baseline, "baseline", "", "an earlier build of the program, which send is compared with")
	flags.StringVar(&o.postgres, "postgres", o.postgres,
		"folder of the PostgreSQL programs; empty searches as the server does")
	// Not /tmp, which many systems keep in memory, where a flush is free.
	flags.StringVar(&o.dir, "dir", "/var/tmp", "where the throwaway folder goes, on the disk to measure")
	flags.StringVar(&o.log, "log", "", "file that keeps the standard error of the servers")
	flags.DurationVar(&o.duration, "duration", 3*time.Second, "length of one measuring window")
	flags.DurationVar(&o.timeout, "timeout", 30*time.Minute, "longest time for one scenario")
	fileSize := flags.String("file-size", "1GiB", "size of the file in upload")
	counts := []struct {
		value           *int
		name            string
		standard, least int
		meaning         string
	}{
		{&o.runs, "runs", 3, 1, "runs of which the median is printed"},
		{&o.clients, "clients", 16, 2, "concurrent clients in send, and before and after the burst"},
		{&o.burstClients, "burst-clients", 1000, 1, "concurrent clients in burst"},
		{&o.rate, "rate", 200, 1, "sends a second in fanout and queries"},
		{&o.sockets, "sockets", 100, 2, "sockets in fanout and queries"},
		{&o.idleSockets, "idle-sockets", 5000, 1, "sockets in idle"},
		{&o.pieces, "pieces", 2000, 10, "reports of 100 bytes in progress"},
		{&o.megapixels, "megapixels", 48, 1, "size of each photo in photos"},
		{&o.people, "people", 1000, 1, "people on the instance"},
		{&o.channels, "channels", 500, 1, "channels in import, and of the larger instance in operations"},
		{&o.messages, "messages", 2_000_000, 10_000, "messages of the larger instance in operations"},
		{&o.documents, "documents", 2000, 10, "text files in documents"},
		{&o.schedules, "schedules", 10_000, dueTogether, "stored schedules; a twentieth as many come due at once"},
		{&o.imported, "imported", 1_000_000, 100, "messages of the larger history in import, export and retention"},
		{&o.worst, "worst", 10, 1, "how many of the worst calls operations lists"},
	}
	for _, c := range counts {
		flags.IntVar(c.value, c.name, c.standard, c.meaning)
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}

	var problems []error
	if flags.NArg() > 0 {
		problems = append(problems, fmt.Errorf("unexpected argument %q: choose scenarios with -only", flags.Arg(0)))
	}
	for _, c := range counts {
		if *c.value < c.least {
			problems = append(problems, fmt.Errorf("-%s must be at least %d", c.name, c.least))
		}
	}
	if o.duration <= 0 || o.timeout <= 0 {
		problems = append(problems, errors.New("-duration and -timeout must be positive"))
	}
	if size, err := humanize.ParseBytes(*fileSize); err == nil && size >= humanize.KiByte &&
		size <= 64*humanize.GiByte {
		o.fileBytes = int64(size)
	} else {
		problems = append(problems, fmt.Errorf("-file-size %q is not a size from 1KiB to 64GiB", *fileSize))
	}
	var err error
	o.scenarios, err = choose(*only)
	return o, errors.Join(append(problems, err)...)
}

func choose(only string) (chosen []scenario, err error) {
	names := strings.Fields(strings.ReplaceAll(only, ",", " "))
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.onRequest }), nil
	}
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no scenario %q: choose from %s", name, scenarioNames())
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

func scenarioNames() string {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

// shortWindow is for a warm-up, and for a median, which settles sooner than a rate or a p99.
func (o options) shortWindow() time.Duration { return o.duration / 3 }
