package domain

import (
	"time"

	"example.com/bothy/services/server/internal/api"
)

// Finding is what a scan came to.
type Finding int

// The findings. The zero value is no verdict, so that a forgotten one serves nothing.
const (
	// NoAnswer means that the scanner was unreachable or too slow.
	NoAnswer Finding = iota
	// Failed means that the scanner reported an error, hung up, or said something unknown.
	Failed
	Clean
	// Skipped means that scanning is switched off.
	Skipped
	Infected
	// Suspicious means that the scanner has guessed, or has found a program that is merely unwanted.
	Suspicious
	Encrypted
	OverLimit
	// Unreadable means that the scanner may have missed something, and that the server could not find out.
	Unreadable
)

// Verdict is a finding with what the scanner said.
type Verdict struct {
	Finding Finding
	// Detail is the name of the signature, or the cause of a failure.
	Detail string
}

// Decisive reports whether the scanner has judged the file.
func (f Finding) Decisive() bool { return f != NoAnswer && f != Failed }

// Status returns how a file ends with this finding.
func (f Finding) Status() (api.ScanStatus, api.FailureReason) {
	switch f {
	case Clean:
		return api.ScanStatusClean, ""
	case Skipped:
		return api.ScanStatusSkipped, ""
	case Infected:
		return api.ScanStatusInfected, api.FailureReasonMalwareDetected
	case Suspicious:
		return api.ScanStatusError, api.FailureReasonSuspicious
	case Encrypted:
		return api.ScanStatusError, api.FailureReasonEncrypted
	case OverLimit:
		return api.ScanStatusError, api.FailureReasonScanLimitsExceeded
	default:
		return api.ScanStatusError, api.FailureReasonScanFailed
	}
}

// ScannerState says whether a scanner can be believed.
type ScannerState struct {
	// Problem is empty if it can. Uploaders read it, so it names settings but no address or path.
	Problem string
	// Cause is the error behind it, for owners and the log.
	Cause string
	// SignaturesAt is zero unless the scanner has the official signatures.
	SignaturesAt time.Time
}

// RetryDelay returns the wait after that round of a check. It doubles up to longest.
func RetryDelay(round int64, first, longest time.Duration) time.Duration {
	delay := first
	for ; round > 1 && delay < longest; round-- {
		delay *= 2
	}
	return min(delay, longest)
}
