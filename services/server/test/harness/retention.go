package harness

import "time"

// Day is the unit of retention.
const Day = 24 * time.Hour

// Expire moves the clock and runs a pass of retention, with the jobs that follow from it.
func (s *Server) Expire(after time.Duration) {
	s.Time.Advance(after)
	s.RunPeriodic("lifecycle.retention")
	s.RunJobs()
}
