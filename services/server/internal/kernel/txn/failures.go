package txn

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes and classes, from the appendix of the PostgreSQL manual.
const (
	uniqueViolation       = "23505"
	deadlockDetected      = "40P01"
	lockNotAvailable      = "55P03"
	diskFull              = "53100"
	readOnlyTransaction   = "25006"
	idleInTransaction     = "25P03"
	transactionTimeout    = "25P04"
	connectionException   = "08"
	insufficientResources = "53"
	operatorIntervention  = "57"
)

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// contended reports whether err is a deadlock or a lock timeout.
func contended(err error) bool {
	state := sqlState(err)
	return state == deadlockDetected || state == lockNotAvailable
}

func violatedConstraint(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == uniqueViolation {
		return pgErr.ConstraintName
	}
	return ""
}

// Violates reports whether err is a violation of that unique constraint.
func Violates(err error, constraint string) bool { return violatedConstraint(err) == constraint }

// DiskFull reports whether err says that the database has no room to write.
func DiskFull(err error) bool { return sqlState(err) == diskFull }

// Transient reports whether err says that the database is away, full, busy or
// read-only, so that the same request can succeed later.
func Transient(err error) bool {
	state := sqlState(err)
	for _, prefix := range []string{
		connectionException, insufficientResources, operatorIntervention,
		readOnlyTransaction, idleInTransaction, transactionTimeout,
	} {
		if strings.HasPrefix(state, prefix) {
			return true
		}
	}
	_, cannotConnect := errors.AsType[*pgconn.ConnectError](err)
	_, connectionBroke := errors.AsType[*net.OpError](err)
	return contended(err) || cannotConnect || connectionBroke ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
