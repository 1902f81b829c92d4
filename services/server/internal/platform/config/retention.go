package config

import "time"

// Retention sets how long things are kept, apart from the periods of spaces and channels, and how they are removed.
type Retention struct {
	DirectDays  int           `key:"direct_days" default:"0" min:"0" max:"36500" doc:"Days for which direct conversations keep messages. Zero: for good. Older ones are removed at the next start."`
	RunDays     int           `key:"run_days" default:"0" min:"0" max:"36500" doc:"Days for which a run is kept after its end, with its text and steps. Zero: as long as its messages."`
	AuditDays   int           `key:"audit_days" default:"0" min:"0" max:"36500" doc:"Days for which entries of the audit log are kept. Zero: for good."`
	Paused      bool          `key:"paused" default:"false" doc:"Removes nothing, whatever the periods are. Set it before the first start after a restore, to get old messages back."`
	Interval    time.Duration `key:"interval" default:"24h" min:"1s" doc:"Time between two passes. One also runs at each start, and whenever a space or a channel gets a shorter period."`
	Batch       int           `key:"batch" default:"200" min:"1" max:"500" doc:"Most messages, threads or runs that one transaction removes."`
	BusyPercent int           `key:"busy_percent" default:"50" min:"1" max:"100" doc:"Share of its time in which a pass works. It rests in between, so that it does not slow people down."`
}
