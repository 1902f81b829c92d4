package eventlog

import "context"

// NewEpoch makes every cursor invalid. After a restore or a failover the log gives
// out seqs again that clients have already seen with other events.
func (l *Log) NewEpoch(ctx context.Context) error { return l.queries.NewEpoch(ctx) }
