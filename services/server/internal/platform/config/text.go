package config

import "time"

// FileText configures the extraction of text from files.
type FileText struct {
	MaxInputBytes    int64         `key:"max_input_bytes" default:"100MiB" min:"1" doc:"Largest file whose text is extracted."`
	MaxBytes         int64         `key:"max_bytes" default:"1MiB" min:"1" max:"16MiB" doc:"Most text that is kept of one file, in UTF-8. The rest is cut off."`
	MaxUnpackedBytes int64         `key:"max_unpacked_bytes" default:"200MiB" min:"1" doc:"Most bytes that a document may unpack to."`
	MaxEntries       int           `key:"max_entries" default:"10000" min:"1" doc:"Most entries in the archive that a document is."`
	Timeout          time.Duration `key:"timeout" default:"60s" min:"1ms" doc:"Time limit of the extraction from one file."`
	StallCPUTime     time.Duration `key:"stall_cpu_time" default:"10s" min:"1ms" doc:"CPU time that the extraction from a PDF may use without giving more text. It ends one that would never end."`
	MemoryBytes      int64         `key:"memory_bytes" default:"512MiB" min:"1MiB" doc:"Memory limit of the process that extracts from one file."`
	Workers          int           `key:"workers" default:"4" min:"1" max:"256" doc:"Files whose text one process extracts at a time."`
	QuickTimeout     time.Duration `key:"quick_timeout" default:"3s" min:"1ms" doc:"Time that a new file gets on one of the workers. A slower one begins again in a line that has a single worker, so that slow files cannot hold up the others."`
	RetryInterval    time.Duration `key:"retry_interval" default:"15m" min:"1ms" doc:"Wait before an extraction is tried again that failed through no fault of the file."`
	SearchedBytes    int64         `key:"searched_bytes" default:"4MiB" min:"1" max:"64MiB" doc:"Most text of the files of one message that search covers. Beyond it, the longest texts lose their end."`
}
