package config

import "time"

// File configures uploads.
type File struct {
	MaxUploadBytes         int64         `key:"max_upload_bytes" default:"100MiB" min:"1" max:"1TiB" doc:"Largest file."`
	UploadPartBytes        int64         `key:"upload_part_bytes" default:"8MiB" min:"1" max:"5GiB" doc:"Size of each part of an upload but the last."`
	UploadSessionTTL       time.Duration `key:"upload_session_ttl" default:"24h" min:"1ms" doc:"Time to complete an upload."`
	UploadMaxOpenSessions  int           `key:"upload_max_open_sessions" default:"20" min:"1" doc:"Most unfinished uploads of one principal."`
	QuotaBytesPerPrincipal int64         `key:"quota_bytes_per_principal" default:"0" doc:"Total size of the files of one principal. 0: no quota."`
	NameMaxBytes           int64         `key:"name_max_bytes" default:"255" min:"4" max:"4KiB" doc:"Longest file name, in UTF-8. A longer one is shortened and keeps its extension."`
	DeniedMIMETypes        []string      `key:"denied_mime_types" format:"media type" doc:"Media types that may not be uploaded, such as 'application/zip'."`
	InvocationHoldMax      time.Duration `key:"invocation_hold_max" default:"120s" min:"1ms" doc:"Longest time that a run waits for the check of its attachments."`
	Storage                Storage       `key:"storage"`
	FS                     FS            `key:"fs"`
	Scan                   Scan          `key:"scan"`
}

// Storage selects the object store.
type Storage struct {
	Driver string `key:"driver" default:"fs" oneof:"fs" doc:"Kind of object store."`
}

// FS configures the object store on the file system.
type FS struct {
	Root         string `key:"root" format:"path" doc:"Folder of stored files. Empty: 'files' under 'data_dir'."`
	MinFreeBytes int64  `key:"min_free_bytes" default:"2GiB" doc:"Disk space that uploads must leave free."`
}

// Scan configures the malware check.
type Scan struct {
	Mode         string        `key:"mode" default:"required" oneof:"required off" doc:"With 'off', files are served without a malware check."`
	ClamdAddress string        `key:"clamd_address" format:"clamd" doc:"An outside clamd, as 'unix:///run/clamav/clamd.ctl' or 'tcp://clamd.example.com:3310'. Empty: the server runs a private one."`
	SignatureDir string        `key:"signature_dir" format:"path" doc:"Folder of the signatures for the private clamd. Empty: that of the system."`
	Timeout      time.Duration `key:"timeout" default:"120s" min:"1ms" doc:"Time limit of the scan of one file."`
}

// Values of [Scan.Mode].
const (
	ScanRequired = "required"
	ScanOff      = "off"
)
