package txn

import (
	"regexp"
	"sync"
)

var (
	commentOrString = regexp.MustCompile(`--.*|'[^']*'`)
	query           = regexp.MustCompile(`(?i)^[\s(]*(SELECT|WITH)\b`)
	// UPDATE also matches the locks FOR UPDATE and FOR NO KEY UPDATE.
	writeOrLock = regexp.MustCompile(
		`(?i)\b(INSERT|UPDATE|DELETE|MERGE|FOR\s+(KEY\s+)?SHARE|pg_(try_)?advisory\w*|pg_notify)\b`)

	// plainReads holds the statements that have passed mustOnlyRead. They are constants, so there are few.
	plainReads sync.Map
)

// mustOnlyRead panics unless sql is a query that neither writes nor locks. It
// judges by the text, and so does not see what a function of the schema does.
func mustOnlyRead(sql string) {
	if _, passed := plainReads.Load(sql); passed {
		return
	}
	code := commentOrString.ReplaceAllString(sql, " ")
	if !query.MatchString(code) || writeOrLock.MatchString(code) {
		panic("txn: a step of Together writes or locks: " + firstLine(sql))
	}
	plainReads.Store(sql, struct{}{})
}
