-- +goose Up

-- ANALYZE keeps samples of each column, which would outlast an erasure or a deletion. So names and the other texts
-- that 00037 has left out lose their statistics in the same way. A lookup by one of them has a unique index.
ALTER TABLE principals
    ALTER handle TYPE text, ALTER handle SET STATISTICS 0,
    ALTER display_name TYPE text, ALTER display_name SET STATISTICS 0,
    ALTER imported_email TYPE text, ALTER imported_email SET STATISTICS 0;
ALTER TABLE identities
    ALTER subject TYPE text, ALTER subject SET STATISTICS 0,
    ALTER label TYPE text, ALTER label SET STATISTICS 0;
ALTER TABLE logins
    ALTER user_agent TYPE text, ALTER user_agent SET STATISTICS 0;
ALTER TABLE sign_in_notices
    ALTER user_agent TYPE text, ALTER user_agent SET STATISTICS 0;
ALTER TABLE tokens
    ALTER name TYPE text, ALTER name SET STATISTICS 0;
ALTER TABLE invitations
    ALTER name TYPE text, ALTER name SET STATISTICS 0;
ALTER TABLE groups
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0;
ALTER TABLE grants
    ALTER reason TYPE text, ALTER reason SET STATISTICS 0;
ALTER TABLE spaces
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0;
ALTER TABLE channels
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0,
    ALTER topic TYPE text, ALTER topic SET STATISTICS 0,
    ALTER prompt TYPE text, ALTER prompt SET STATISTICS 0;
ALTER TABLE forum_tags
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0;
ALTER TABLE saved_texts
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0,
    ALTER content_md TYPE text, ALTER content_md SET STATISTICS 0;
ALTER TABLE files
    ALTER declared_mime_type TYPE text, ALTER declared_mime_type SET STATISTICS 0;
ALTER TABLE automations
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER instructions TYPE text, ALTER instructions SET STATISTICS 0;
ALTER TABLE hooks
    ALTER secret TYPE text, ALTER secret SET STATISTICS 0,
    ALTER events TYPE text[], ALTER events SET STATISTICS 0;
ALTER TABLE hook_deliveries
    ALTER event TYPE text, ALTER event SET STATISTICS 0;
ALTER TABLE agent_commands
    ALTER commands TYPE jsonb, ALTER commands SET STATISTICS 0;
ALTER TABLE runs
    ALTER setup TYPE jsonb, ALTER setup SET STATISTICS 0,
    ALTER usage TYPE jsonb, ALTER usage SET STATISTICS 0;
ALTER TABLE push_subscriptions
    ALTER name TYPE text, ALTER name SET STATISTICS 0,
    ALTER endpoint TYPE text, ALTER endpoint SET STATISTICS 0;
ALTER TABLE messages
    ALTER automation_name TYPE text, ALTER automation_name SET STATISTICS 0;

-- The type of a column cannot be set while another is generated from it.
ALTER TABLE audit_log DROP COLUMN involved_ids;
ALTER TABLE audit_log
    ALTER details TYPE jsonb, ALTER details SET STATISTICS 0;
ALTER TABLE audit_log
    ADD COLUMN involved_ids uuid[] NOT NULL GENERATED ALWAYS AS (audit_involved_ids(actor_id, target_id, details)) STORED;
CREATE INDEX audit_log_involved_idx ON audit_log USING gin (involved_ids) WITH (fastupdate = off);
ANALYZE audit_log;
