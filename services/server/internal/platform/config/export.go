package config

import "time"

// Export configures the exports of channels and people.
type Export struct {
	TTL           time.Duration `key:"ttl" default:"24h" min:"1s" doc:"How long a finished export is kept in the file store."`
	MaxPerPerson  int           `key:"max_per_person" default:"5" min:"1" max:"1000" doc:"Most exports of one person that are under way or ready."`
	MaxAttempts   int           `key:"max_attempts" default:"5" min:"1" max:"100" doc:"How often an export is begun. It starts again if something in it is deleted meanwhile, or if its process dies."`
	Timeout       time.Duration `key:"timeout" default:"12h" min:"1s" doc:"Longest time for one attempt at an export."`
	StallTimeout  time.Duration `key:"stall_timeout" default:"30s" min:"5s" doc:"An export that has not reported for this long starts again. Expired ones are looked for as often."`
	Workers       int           `key:"workers" default:"2" min:"1" max:"64" doc:"Exports that one process builds at once."`
	BatchMessages int           `key:"batch_messages" default:"100" min:"1" max:"5000" doc:"Messages that an export reads at once."`
	BusyPercent   int           `key:"busy_percent" default:"50" min:"1" max:"100" doc:"Share of its time in which an export works. It rests in between, so that it does not slow people down."`
}
