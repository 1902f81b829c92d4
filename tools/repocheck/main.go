// Command repocheck enforces the rules of this repository that no compiler or
// linter knows: the module boundaries and the owners, classes and hooks of tables in
// architecture/modules.yaml, visibility filters in queries, append-only
// migrations, plain hyphens and working links.
//
// Run it from the repository root:
//
//	go run ./tools/repocheck
//	go run ./tools/repocheck -lock-migrations
//
// It prints one line for each finding and exits with 1 if there is any.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

func main() {
	lock := flag.Bool("lock-migrations", false, "append new migrations to "+lockName+" and check nothing")
	flag.Parse()
	if err := run(context.Background(), ".", *lock); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run returns the findings as an error with one line for each.
func run(ctx context.Context, dir string, lock bool) error {
	r, err := openRepo(ctx, dir)
	if err != nil {
		return err
	}
	if lock {
		return r.lockMigrations()
	}
	r.checkRules()
	r.checkTables()
	r.checkGoFiles()
	r.checkQueries()
	r.checkText()
	if err := r.checkMigrations(ctx); err != nil {
		return err
	}
	if len(r.findings) > 0 {
		return errors.New(strings.Join(r.findings, "\n"))
	}
	return nil
}
