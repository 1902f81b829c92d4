package txn

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Deferred stands in for a DB in sqlc's New, and only queues each statement in
// the unit of its context. The statement is pipelined with the next one or with
// the commit, and its error is returned there.
//
// It has no result to give, so it panics for every query that is not declared
// as :exec. An :execrows query would otherwise report that it changed no row.
type Deferred struct{}

// Exec queues a statement. The tag is always empty.
func (Deferred) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if !strings.HasSuffix(firstLine(sql), " :exec") {
		panic(notDeferrable(sql))
	}
	if IsStep(ctx) {
		panic("txn: a step of Together defers a statement: " + firstLine(sql))
	}
	mustUnit(ctx).deferred.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

// Query panics. It is there because sqlc asks for it.
func (Deferred) Query(_ context.Context, sql string, _ ...any) (pgx.Rows, error) {
	panic(notDeferrable(sql))
}

// QueryRow panics. It is there because sqlc asks for it.
func (Deferred) QueryRow(_ context.Context, sql string, _ ...any) pgx.Row { panic(notDeferrable(sql)) }

func notDeferrable(sql string) string {
	return "txn: only a query that is declared as :exec can be deferred: " + firstLine(sql)
}

// firstLine is where sqlc puts the name and the kind of a query.
func firstLine(sql string) string {
	line, _, _ := strings.Cut(sql, "\n")
	return line
}
