-- name: Consumer :many
SELECT acked_seq, sync_epoch FROM agent_consumers WHERE agent_id = $1 AND name = $2;

-- name: Acknowledge :exec
INSERT INTO agent_consumers AS c (agent_id, name, acked_seq, sync_epoch) VALUES ($1, $2, $3, $4)
ON CONFLICT (agent_id, name) DO UPDATE SET sync_epoch = excluded.sync_epoch,
    acked_seq = CASE WHEN c.sync_epoch = excluded.sync_epoch THEN greatest(c.acked_seq, excluded.acked_seq) ELSE excluded.acked_seq END;
